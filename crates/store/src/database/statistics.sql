-- With no statistics SQLite takes any equality to match ten rows, and so reads a whole tenant to
-- look up a dozen ids. Measured ones would go stale as a store grows. These fixed ones say, for every
-- index, that a few columns narrow little and all others narrow a lot, so plans never change.
ANALYZE sqlite_schema;
DELETE FROM sqlite_stat1;
INSERT INTO sqlite_stat1 (tbl, idx, stat)
SELECT
    tables.name,
    iif(tables.wr AND indexes.origin = 'pk', tables.name, indexes.name),
    iif(indexes.partial, 100000, 1000000) || ' ' || (
        SELECT group_concat(matching, ' ') FROM (
            SELECT min(CASE
                WHEN name IN ('tenant', 'step', 'parked') THEN iif(indexes.partial, 10000, 500000)
                WHEN name IN ('owner', 'kind', 'role') THEN 10000
                ELSE 1
            END) OVER (ORDER BY seqno) AS matching
            FROM pragma_index_info(indexes.name)
        )
    ) || ' noskipscan'
FROM pragma_table_list AS tables, pragma_index_list(tables.name) AS indexes
WHERE tables.schema = 'main';
ANALYZE sqlite_schema;
