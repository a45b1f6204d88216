//! Keeps a folder of topic files and a server in step.
//!
//! A sync compares each side with what it held at the last one, which a [`Ledger`] remembers. Every
//! write names what it expects to replace, so an edit made meanwhile is never overwritten. A lost
//! ledger costs at most a second copy of a topic. Everything here blocks.

mod engine;
mod folder;
mod form;
mod import;
mod index;
mod ledger;
mod report;
mod server;

pub use crate::{
    engine::{Deletions, EMPTY_FOLDER, Options, sync},
    folder::Folder,
    import::{Import, Imported},
    ledger::Ledger,
    report::{Change, Event, Report},
    server::{Server, Topic},
};
