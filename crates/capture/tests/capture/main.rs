//! What needs no desktop. The rest is tested end to end, under Xvfb.

mod backlog;
mod cadence;
