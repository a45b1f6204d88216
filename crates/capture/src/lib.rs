//! Watches the window in front on a desktop.
