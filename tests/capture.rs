//! `scrubjay capture`, on an X server of each test's own.

mod delivery;
mod desktops;
mod privacy;
mod running;
mod screen;
mod spy;
