//! Reads and writes topic files and their index.
