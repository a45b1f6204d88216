//! Hashing screenshots, and refusing what is not one.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::io::Cursor;

use base64::{Engine as _, prelude::BASE64_STANDARD as BASE64};
use image::{GrayImage, ImageFormat, Luma};
use proptest::{prelude::*, test_runner::RngSeed};
use scrubjay_screenshot::{Shot, distance};

/// A grid of nine by eight blocks.
fn picture(format: ImageFormat, shade: impl Fn(u32, u32) -> u32) -> Vec<u8> {
    let image = GrayImage::from_fn(144, 128, |x, y| Luma([shade(x / 16, y / 16) as u8]));
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn hash(bytes: &[u8]) -> u64 {
    Shot::read(&BASE64.encode(bytes)).unwrap().hash
}

#[track_caller]
fn check_refused(bytes: &[u8], cause: &str) {
    let error = Shot::read(&BASE64.encode(bytes)).err().unwrap();
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn a_bit_is_set_where_a_pixel_is_brighter_than_its_right_neighbour() {
    assert_eq!(hash(&picture(ImageFormat::Png, |x, _| 250 - 25 * x)), u64::MAX);
    assert_eq!(hash(&picture(ImageFormat::Png, |x, _| 25 * x)), 0);
    let top_left = picture(ImageFormat::Png, |x, y| u32::from((x, y) == (0, 0)) * 200);
    assert_eq!(format!("{:016x}", hash(&top_left)), "0100000000000000");
}

#[test]
fn the_same_picture_in_another_format_or_wrapping_is_close() {
    let shade = |x, y| (x * 97 + y * 53) % 256;
    let png = picture(ImageFormat::Png, shade);
    assert!(distance(hash(&png), hash(&picture(ImageFormat::Jpeg, shade))) <= 1);
    let mut wrapped = BASE64.encode(&png);
    wrapped.insert_str(76, "\r\n");
    assert_eq!(Shot::read(&wrapped).unwrap().hash, hash(&png));
}

#[test]
fn an_image_of_one_pixel_has_a_hash() {
    let mut bytes = Cursor::new(Vec::new());
    GrayImage::new(1, 1).write_to(&mut bytes, ImageFormat::Png).unwrap();
    assert_eq!(hash(bytes.get_ref()), 0);
}

#[test]
fn what_is_broken_is_refused_with_its_cause() {
    assert!(Shot::read("not base64!").err().unwrap().to_string().contains("base64"));
    check_refused(b"GIF89a, which is no screenshot", "neither");
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        let whole = picture(format, |x, y| x * y * 4);
        check_refused(&whole[..whole.len() * 3 / 4], "cut off");
    }
}

#[test]
fn a_huge_image_is_refused_by_its_header() {
    for side in [10_000_u16, 60_000] {
        let mut jpeg = picture(ImageFormat::Jpeg, |_, _| 0);
        let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
        jpeg[frame + 5..frame + 9].copy_from_slice(&[side.to_be_bytes(); 2].concat());
        check_refused(&jpeg, "limit");
    }
}

#[test]
fn deep_colour_is_allowed_fewer_pixels() {
    // A header for 6,000 by 5,000 pixels of four 16-bit channels, and the start of their data.
    let png = "iVBORw0KGgoAAAANSUhEUgAAF3AAABOIEAYAAAC+SuRnAAAAAElEQVQ1rwYe";
    check_refused(&BASE64.decode(png).unwrap(), "160000000 bytes");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_png_with_a_changed_byte_is_refused_or_reads_the_same(at: prop::sample::Index, flip in 1..=255_u8) {
        let mut png = picture(ImageFormat::Png, |x, y| x * y * 4);
        let (whole, at) = (hash(&png), at.index(png.len()));
        png[at] ^= flip;
        match Shot::read(&BASE64.encode(&png)) {
            Ok(shot) => prop_assert_eq!(shot.hash, whole),
            Err(error) => prop_assert_eq!(&*error.reason, "invalid_image"),
        }
    }
}
