//! Topic files, their names and their index.

#![cfg(test)]

mod files;
mod index;
mod names;
mod properties;
mod search;
