//! How a command's outcome becomes a message and an exit code.

use std::process::ExitCode;

use scrubjay_backup::{CANNOT_WRITE, OTHER_SCHEMA};
use scrubjay_core::{Error, ErrorKind};

use crate::output;

pub(crate) const HELP: &str = "\
Exit codes:
  0  success
  1  any other failure
  2  bad usage or invalid input
  3  no such memory or task
  4  not authenticated, or not allowed
  5  the server is unreachable or unavailable
  6  conflict with what is stored
  7  a backup or a database is of another schema version
  8  a backup or a restored database could not be written
  9  past a rate limit or a quota";

pub(crate) fn report(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error.is::<output::ReaderLeft>() {
        return ExitCode::SUCCESS;
    }
    output::note(format_args!("error: {error:#}"));
    ExitCode::from(error.downcast_ref().map_or(1, code))
}

fn code(error: &Error) -> u8 {
    match error.kind {
        _ if error.reason == OTHER_SCHEMA => 7,
        _ if error.reason == CANNOT_WRITE => 8,
        ErrorKind::Internal => 1,
        ErrorKind::InvalidArgument | ErrorKind::TooLarge => 2,
        ErrorKind::NotFound => 3,
        ErrorKind::Unauthenticated | ErrorKind::PermissionDenied => 4,
        ErrorKind::Unavailable | ErrorKind::DeadlineExceeded => 5,
        ErrorKind::Conflict => 6,
        ErrorKind::Exhausted => 9,
    }
}
