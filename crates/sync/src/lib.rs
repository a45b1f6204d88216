//! Keeps a folder of topic files and a server in step.
