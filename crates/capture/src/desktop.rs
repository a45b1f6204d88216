//! The desktop of this session, the same on every system.

#[cfg(any(target_os = "macos", windows))]
mod native;
#[cfg(not(any(target_os = "macos", windows)))]
mod x11;

use std::time::Duration;

use image::codecs::jpeg::JpegEncoder;
use scrubjay_core::{Error, Result};

#[cfg(any(target_os = "macos", windows))]
use self::native::Session;
#[cfg(not(any(target_os = "macos", windows)))]
use self::x11::Session;

/// Text stays legible, and an image stays far below the server's limit.
const LONGEST_SIDE: u32 = 1_920;
const JPEG_QUALITY: u8 = 80;

pub struct Desktop(Session);

/// The desktop at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Glance {
    /// The window in front, if any is.
    pub window: Option<Window>,
    /// The time since the last input.
    pub idle: Duration,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    pub id: u32,
    pub app: String,
    pub title: String,
}

impl Desktop {
    pub fn open() -> Result<Self> {
        Session::open().map(Self)
    }

    /// What cannot be seen on this desktop, in words for its user.
    pub fn blind_spots(&self) -> Vec<&'static str> {
        self.0.blind_spots()
    }

    /// Fails only when the desktop itself is gone.
    pub fn glance(&self) -> Result<Glance> {
        self.0.glance()
    }

    /// A JPEG of this window alone.
    pub fn screenshot(&self, window: &Window) -> Result<Vec<u8>> {
        let mut image = self.0.pixels(window.id)?;
        if image.width().max(image.height()) > LONGEST_SIDE {
            image = image.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
        }
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)
            .encode_image(&image.into_rgb8())
            .map_err(Error::internal)?;
        Ok(jpeg)
    }
}

impl Window {
    /// Any web page can choose a title, so control characters become spaces.
    fn named(id: u32, app: &str, title: &str) -> Self {
        let one_line = |text: &str| text.replace(char::is_control, " ").trim().to_owned();
        Self { id, app: one_line(app), title: one_line(title) }
    }
}
