//! Checks and hashes screenshots.

use std::{fmt::Display, io::Cursor};

use base64::{Engine as _, prelude::BASE64_STANDARD_NO_PAD as BASE64};
use image::{GrayImage, ImageDecoder as _, ImageError, ImageFormat, ImageReader, Limits, imageops};
use scrubjay_core::{Error, Result, activity::SCREENSHOT_CHARS, language_model::Image, limits};

/// An 8K display has 33 million.
pub const MOST_PIXELS: u64 = 40_000_000;
/// Four channels of eight bits. A PNG may have sixteen, and is then allowed fewer pixels.
const MOST_DECODED_BYTES: u64 = 4 * MOST_PIXELS;
const LONGEST_SIDE: u32 = 16_384;
/// The size at which differences are taken: a row of nine pixels gives eight bits.
const GRID: (u32, u32) = (9, 8);

/// A JPEG or PNG that has been decoded once, and found whole.
pub struct Shot {
    /// Its difference hash. The top row is the highest byte, whose lowest bit is the leftmost.
    pub hash: u64,
    pub image: Image,
}

impl Shot {
    /// Reads standard base64. An image that is too large is refused by its header.
    pub fn read(base64: &str) -> Result<Self> {
        limits::check("screenshot_base64", base64.len(), SCREENSHOT_CHARS, "characters")?;
        // Encoders for mail break their lines.
        let base64 = String::from_iter(base64.split_ascii_whitespace());
        let bytes = BASE64
            .decode(base64.trim_end_matches('='))
            .map_err(|_| refuse("is not in standard base64"))?;
        let format = image::guess_format(&bytes)
            .ok()
            .filter(|format| [ImageFormat::Png, ImageFormat::Jpeg].contains(format));
        let format = format.ok_or_else(|| refuse("is neither a JPEG nor a PNG"))?;
        let image = Image { media_type: format.to_mime_type(), base64: base64.into() };
        Ok(Self { hash: difference_hash(&decode(&bytes, format)?), image })
    }
}

/// How many bits of two hashes differ.
pub fn distance(left: u64, right: u64) -> u32 {
    (left ^ right).count_ones()
}

fn decode(bytes: &[u8], format: ImageFormat) -> Result<GrayImage> {
    let too_large = || {
        refuse(format_args!("is past the limit of {MOST_PIXELS} pixels, or {LONGEST_SIDE} a side"))
    };
    let fault = |error| match error {
        ImageError::Limits(_) => too_large(),
        _ => refuse("is damaged or cut off"),
    };
    // The JPEG decoder would paint the missing part grey.
    if format == ImageFormat::Jpeg && !has_end_of_scan(bytes) {
        return Err(refuse("is damaged or cut off"));
    }
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(fault)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        return Err(too_large());
    }
    if decoder.total_bytes() > MOST_DECODED_BYTES {
        return Err(refuse(format_args!(
            "is past the limit of {MOST_DECODED_BYTES} bytes decoded"
        )));
    }
    Ok(image::DynamicImage::from_decoder(decoder).map_err(fault)?.into_luma8())
}

/// Whether the end marker follows the last scan. A thumbnail before that has markers of its own.
fn has_end_of_scan(jpeg: &[u8]) -> bool {
    let last = jpeg.array_windows().rfind(|marker| matches!(marker, [0xff, 0xd9 | 0xda]));
    last == Some(&[0xff, 0xd9])
}

fn difference_hash(grey: &GrayImage) -> u64 {
    let small = imageops::thumbnail(grey, GRID.0, GRID.1);
    let row = |y: usize| {
        let brightness = |x| small.get_pixel(x, y as u32)[0];
        (0..GRID.0 - 1).map(|x| u8::from(brightness(x) > brightness(x + 1)) << x).sum()
    };
    u64::from_be_bytes(std::array::from_fn(row))
}

fn refuse(cause: impl Display) -> Error {
    Error::invalid(format!("the screenshot {cause}")).because("invalid_image")
}
