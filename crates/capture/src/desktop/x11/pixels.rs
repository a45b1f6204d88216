//! What one X11 window shows.

use std::error::Error;

use image::{Rgb, RgbImage};
use x11rb::{
    connection::Connection,
    image::{Image, PixelLayout},
    protocol::xproto::ConnectionExt as _,
};

/// Asks for the window and not for its part of the screen, so that windows above it are left out.
pub(super) fn of(connection: &impl Connection, window: u32) -> Result<RgbImage, Box<dyn Error>> {
    let own = connection.get_geometry(window)?.reply()?;
    let screen = connection.get_geometry(own.root)?.reply()?;
    let corner = connection.translate_coordinates(window, own.root, 0, 0)?.reply()?;
    let across = on_screen(corner.dst_x, own.width, screen.width);
    let down = on_screen(corner.dst_y, own.height, screen.height);
    let ((x, width), (y, height)) = across.zip(down).ok_or("the window is off the screen")?;

    let (image, visual) = Image::get(connection, window, x, y, width, height)?;
    let depths = connection.setup().roots.iter().flat_map(|screen| &screen.allowed_depths);
    let visual = depths.flat_map(|depth| &depth.visuals).find(|known| known.visual_id == visual);
    let layout = visual.and_then(|&visual| PixelLayout::from_visual_type(visual).ok());
    let layout = layout.ok_or("the window is not in true colour")?;
    Ok(RgbImage::from_fn(width.into(), height.into(), |x, y| {
        let (red, green, blue) = layout.decode(image.get_pixel(x as u16, y as u16));
        Rgb([red, green, blue].map(|intensity| intensity.to_be_bytes()[0]))
    }))
}

/// The offset and length of the part of a side that is on the screen. X refuses to read any more.
fn on_screen(position: i16, length: u16, screen: u16) -> Option<(i16, u16)> {
    let position = i32::from(position);
    let (start, end) = (0.max(-position), i32::from(length).min(i32::from(screen) - position));
    let length = u16::try_from(end - start).ok().filter(|&length| length > 0)?;
    Some((start.try_into().ok()?, length))
}
