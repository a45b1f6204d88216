//! Commitments and the daily briefing.
