//! macOS and Windows, through the systems' own frameworks.

use image::DynamicImage;
use scrubjay_core::{Error, Result};

use super::{Glance, Window};

pub(super) struct Session;

impl Session {
    pub(super) fn open() -> Result<Self> {
        xcap::Window::all().map(|_| Self).map_err(Error::internal)
    }

    pub(super) fn blind_spots(&self) -> Vec<&'static str> {
        let permission = "titles are empty unless this terminal may record the screen";
        Vec::from_iter(cfg!(target_os = "macos").then_some(permission))
    }

    pub(super) fn glance(&self) -> Result<Glance> {
        let idle = system_idle_time::get_idle_time().unwrap_or_default();
        Ok(Glance { window: front(), idle })
    }

    pub(super) fn pixels(&self, id: u32) -> Result<DynamicImage> {
        let window = topmost(|window| window.id().is_ok_and(|own| own == id));
        let window = window.ok_or_else(|| Error::internal("the window has closed"))?;
        window.capture_image().map(DynamicImage::from).map_err(Error::internal)
    }
}

fn front() -> Option<Window> {
    // On macOS every window of the active application counts as focused.
    let window = topmost(|window| window.is_focused().unwrap_or(false))?;
    Some(Window::named(window.id().ok()?, &window.app_name().ok()?, &window.title().ok()?))
}

fn topmost(wanted: impl Fn(&xcap::Window) -> bool) -> Option<xcap::Window> {
    xcap::Window::all().ok()?.into_iter().find(wanted)
}
