//! X11, spoken directly. It selects no events, so no key ever reaches this process.

mod pixels;

use std::{env, time::Duration};

use image::DynamicImage;
use scrubjay_core::{Error, Result};
use x11rb::{
    NONE,
    connection::{Connection as _, RequestConnection as _},
    errors::ReplyError,
    properties::WmClass,
    protocol::{
        screensaver::{self, ConnectionExt as _},
        xproto::{Atom, AtomEnum, ConnectionExt as _, GetPropertyReply, InputFocus, MapState},
    },
    rust_connection::RustConnection,
};

use super::{Glance, Window};

x11rb::atom_manager! {
    Atoms: AtomsCookie { _NET_ACTIVE_WINDOW, _NET_WM_NAME, UTF8_STRING, }
}

pub(super) struct Session {
    connection: RustConnection,
    root: u32,
    atoms: Atoms,
    knows_idle_time: bool,
    is_xwayland: bool,
}

impl Session {
    pub(super) fn open() -> Result<Self> {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let on_wayland = variable("WAYLAND_DISPLAY").is_some()
            || variable("XDG_SESSION_TYPE").is_some_and(|session| session == "wayland");
        let Some(display) = variable("DISPLAY") else {
            return Err(Error::invalid(if on_wayland {
                "Wayland does not tell programs which window is in front: log in to an X11 session"
            } else {
                "there is no desktop to watch: DISPLAY is not set"
            }));
        };
        let (connection, screen) = RustConnection::connect(Some(&display)).map_err(|error| {
            Error::invalid(format!("cannot open the X display {display}: {error}"))
        })?;
        Self::over(connection, screen, on_wayland).map_err(lost)
    }

    fn over(
        connection: RustConnection,
        screen: usize,
        on_wayland: bool,
    ) -> Result<Self, ReplyError> {
        let has = |name| connection.extension_information(name).map(|found| found.is_some());
        let knows_idle_time = has(screensaver::X11_EXTENSION_NAME)?;
        let is_xwayland = on_wayland || has("XWAYLAND")?;
        let atoms = Atoms::new(&connection)?.reply()?;
        let root = connection.setup().roots[screen].root;
        Ok(Self { connection, root, atoms, knows_idle_time, is_xwayland })
    }

    pub(super) fn blind_spots(&self) -> Vec<&'static str> {
        let wayland = "this is a Wayland session, where only programs that use XWayland are seen";
        let idle = "this display does not say when input stops, so you never count as away";
        let spots = [self.is_xwayland.then_some(wayland), (!self.knows_idle_time).then_some(idle)];
        spots.into_iter().flatten().collect()
    }

    pub(super) fn glance(&self) -> Result<Glance> {
        let (idle, is_blanked) = self.rest().map_err(lost)?;
        let window = match self.front() {
            Ok(window) => window.filter(|_| !is_blanked),
            // It closed between two questions.
            Err(ReplyError::X11Error(_)) => None,
            Err(error) => return Err(lost(error)),
        };
        Ok(Glance { window, idle })
    }

    pub(super) fn pixels(&self, window: u32) -> Result<DynamicImage> {
        pixels::of(&self.connection, window).map(DynamicImage::from).map_err(Error::internal)
    }

    /// The time since the last input, and whether the screen saver is on.
    fn rest(&self) -> Result<(Duration, bool), ReplyError> {
        if !self.knows_idle_time {
            return Ok((Duration::ZERO, false));
        }
        let saver = self.connection.screensaver_query_info(self.root)?.reply()?;
        let idle = Duration::from_millis(saver.ms_since_user_input.into());
        Ok((idle, saver.state == u8::from(screensaver::State::ON)))
    }

    fn front(&self) -> Result<Option<Window>, ReplyError> {
        let mut id = self.focused()?;
        // The focus may be on a part of a window, which has no names of its own.
        while id != NONE && id != self.root {
            if let Some(window) = self.describe(id)? {
                let attributes = self.connection.get_window_attributes(id)?.reply()?;
                return Ok((attributes.map_state == MapState::VIEWABLE).then_some(window));
            }
            id = self.connection.query_tree(id)?.reply()?.parent;
        }
        Ok(None)
    }

    /// The window manager's choice, or without one whichever window gets the input.
    fn focused(&self) -> Result<u32, ReplyError> {
        let active = self.property(self.root, self.atoms._NET_ACTIVE_WINDOW)?;
        if let Some(id) = active.value32().and_then(|mut ids| ids.next()) {
            return Ok(id);
        }
        let focus = self.connection.get_input_focus()?.reply()?.focus;
        if focus == u32::from(InputFocus::POINTER_ROOT) {
            return Ok(self.connection.query_pointer(self.root)?.reply()?.child);
        }
        Ok(focus)
    }

    /// A window with no class is left out, since no rule could name its application.
    fn describe(&self, id: u32) -> Result<Option<Window>, ReplyError> {
        let class = WmClass::from_reply(self.property(id, AtomEnum::WM_CLASS.into())?);
        let Ok(Some(class)) = class else { return Ok(None) };
        let mut name = self.property(id, self.atoms._NET_WM_NAME)?;
        if name.value.is_empty() {
            name = self.property(id, AtomEnum::WM_NAME.into())?;
        }
        let title = if name.type_ == self.atoms.UTF8_STRING {
            String::from_utf8_lossy(&name.value).into_owned()
        } else {
            older_text(&name.value)
        };
        Ok(Some(Window::named(id, &older_text(class.class()), &title)))
    }

    /// Read whole, since what marks a window as private is often at the end of its title.
    fn property(&self, window: u32, name: Atom) -> Result<GetPropertyReply, ReplyError> {
        self.connection.get_property(false, window, name, AtomEnum::ANY, 0, u32::MAX / 4)?.reply()
    }
}

/// The older properties are meant to be Latin-1, but many programs put UTF-8 in them.
fn older_text(bytes: &[u8]) -> String {
    let latin_1 = |_| bytes.iter().copied().map(char::from).collect();
    str::from_utf8(bytes).map_or_else(latin_1, str::to_owned)
}

fn lost(error: ReplyError) -> Error {
    Error::internal(format!("lost the X display: {error}"))
}
