//! Fuzzing: good inputs are damaged at random, and each must be read or refused without a panic.

use std::{fs, panic};

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use hmac::{Hmac, KeyInit as _, Mac as _};
use rand::{RngExt as _, rngs::StdRng, seq::IndexedRandom as _};
use scrubjay_core::{Body, ErrorKind, Result, TokenId, page::Page, time, token::Signer};
use scrubjay_import::{Options, Source};
use scrubjay_topics::{FileName, Scope, TopicFile};
use sha2::Sha256;

use super::{chance, scaled};
use crate::harness::SECRET;

const CASES: usize = 1_000;
const PIECES: &[&str] = &[
    "\0",
    "\n",
    "\r\n",
    "\u{feff}",
    "é",
    "钥",
    "🐦",
    "İ",
    "\"",
    "'",
    "\\",
    ",",
    ";",
    ":",
    "-",
    "+",
    ".",
    " ",
    "---\n",
    "[",
    "]",
    "{",
    "}",
    "null",
    "0",
    "-1",
    "60",
    "9999",
    "1e999",
    "-9223372036854775808",
    "99999999999999999999",
    "\\ud800",
];

/// Some of the damaged inputs must still be read, or the parser's depths were not reached.
fn fuzz(samples: &[&str], parse: impl Fn(&[u8]) -> Result<()> + panic::RefUnwindSafe) {
    let (mut chance, mut read) = (chance(), 0);
    for _ in 0..scaled(CASES) {
        let mut input = samples.choose(&mut chance).unwrap().as_bytes().to_vec();
        (0..chance.random_range(1..4)).for_each(|_| damage(&mut input, &mut chance));
        let shown = || String::from_utf8_lossy(&input);
        match panic::catch_unwind(|| parse(&input)).unwrap_or_else(|_| panic!("on {:?}", shown())) {
            Ok(()) => read += 1,
            Err(error) => assert_ne!(error.kind, ErrorKind::Internal, "{error} on {:?}", shown()),
        }
    }
    assert!(read > 0);
}

fn damage(input: &mut Vec<u8>, chance: &mut StdRng) {
    let start = chance.random_range(0..=input.len());
    let span = start..input.len().min(start + chance.random_range(0..8));
    let new = match chance.random_range(0..6) {
        0 => Vec::new(),
        1 => vec![chance.random()],
        2 => input[span.clone()].repeat(chance.random_range(2..200)),
        3 => span.clone().map(|_| chance.random_range(b'0'..=b'9')).collect(),
        _ => PIECES.choose(chance).unwrap().as_bytes().to_vec(),
    };
    input.splice(span, new);
}

/// Each is signed after the damage, so that its claims are reached.
#[test]
fn tokens() {
    let claims = r#"{"user_id":"ilse","tenant":"heron","role":"admin","exp":99999999999,"project":"p","token_id":"t"}"#;
    fuzz(&[claims], |claims| {
        let payload = BASE64.encode(claims);
        let mac = Hmac::<Sha256>::new_from_slice(SECRET.as_bytes()).unwrap().chain_update(&payload);
        let token = format!("{payload}.{}", BASE64.encode(mac.finalize().into_bytes()));
        _ = TokenId::named_by(&token);
        Signer::new(SECRET)?.verify(&token, time::now()).map(drop)
    });
}

#[test]
fn cursors() {
    let page = Page::new(1, "", &()).unwrap();
    let token = page.cut(&mut vec![0, 1], |_| (1_u32, "key".to_owned()), |_| 1).unwrap();
    fuzz(&[&token], |token| {
        Page::<(u32, String)>::new(1, &String::from_utf8_lossy(token), &()).map(drop)
    });
}

#[test]
fn dates() {
    let times =
        ["2026-05-01T16:00:00.5+02:00", "2026-05-01 16:00", "9999-12-30", "0001-01-02T00:00:00Z"];
    fuzz(&times, |text| time::parse(&String::from_utf8_lossy(text)).map(drop));
}

#[test]
fn dates_in_prose() {
    let texts = [
        "I moved 3 weeks ago, on the 31st of May 2021",
        "We ship in 12 months, by next Friday",
        "Osk left 10 years ago",
        "Since 2020-02-29 it has run, and 5 days from now it stops",
    ];
    fuzz(&texts, |text| {
        let event_at = scrubjay_prose::event_at(&String::from_utf8_lossy(text), time::now());
        event_at.map(time::checked).transpose().map(drop)
    });
}

#[test]
fn front_matter() {
    let text = "---\nname: Kiln\ndescription: >\n  Two\n  lines\ntype: 'project'\nupdated: 2026-05-01\n\
                tags: [a, \"b\"]\nother:\n  - x\n---\nThe body\n";
    fuzz(&[text], |text| {
        let name = FileName::of_topic("", "kiln");
        let file = TopicFile::read(&name, &String::from_utf8_lossy(text));
        assert_eq!(TopicFile::read(&name, &file.write(Scope::User)), file);
        file.store_in(&name, &mut Body::new("", time::now()))
    });
}

#[test]
fn importers() {
    let samples = [
        "text,date,tags\n\"A note, quoted\",01/13/2024 3:04 PM,a;b\nAnother,1714570000,\n",
        "Content\tCreated\nA note\t3 May 2021\nOther\t45000.5\n",
        r#"[{"content":"A note","occurred_at":1714570000123,"importance":0.5,"metadata":{"a":[1]}}]"#,
        r#"{"results":[{"id":"1","memory":"A note","created_at":"2024-05-01T10:00:00-07:00","categories":["a"]}]}"#,
        include_str!("../fixtures/mcp-memory.jsonl"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved");
    fuzz(&samples, |bytes| {
        fs::write(&path, bytes).unwrap();
        Source::open(path.clone(), Options::default())?.read(|row| {
            assert!(row.item.err().is_none_or(|error| error.kind != ErrorKind::Internal));
            Ok(())
        })
    });
}
