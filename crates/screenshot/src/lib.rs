//! Checks and hashes screenshots.
