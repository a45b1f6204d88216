//! Activity events and what is drawn from them.
