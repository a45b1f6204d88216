CREATE INDEX links_near_duplicate ON links (tenant, source_id, target_id)
    WHERE relation = 'relates_to' AND inferred = 1 AND strength >= 0.85;
