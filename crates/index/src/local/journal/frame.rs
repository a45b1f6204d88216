//! One record of the journal, and its bytes.

use std::io::{self, Read};

use scrubjay_core::{TenantId, index::Change};
use serde::{Deserialize, Serialize};

const FRAME_HEAD_BYTES: usize = 24;

pub(super) type Key = [u8; 16];

#[derive(Serialize, Deserialize)]
pub(in crate::local) enum Record {
    Stamp(String),
    Change(TenantId, Change),
}

impl Record {
    pub(super) fn write_frame(&self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let payload = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let checked = [&self.key()[..], &payload].concat();
        bytes.extend(u32::try_from(payload.len()).map_err(io::Error::other)?.to_le_bytes());
        bytes.extend(crc32fast::hash(&checked).to_le_bytes());
        bytes.extend(checked);
        Ok(())
    }

    fn key(&self) -> Key {
        match self {
            Self::Stamp(_) => Key::default(),
            Self::Change(_, Change::Put(entry)) => entry.id.0.into_bytes(),
            Self::Change(_, Change::Remove(id)) => id.0.into_bytes(),
        }
    }
}

/// One frame's bytes, head included.
#[derive(Default)]
pub(super) struct Frame(Vec<u8>);

impl Frame {
    /// False if the `remaining` bytes do not hold a whole frame.
    pub(super) fn read(&mut self, input: &mut impl Read, remaining: u64) -> io::Result<bool> {
        if remaining < FRAME_HEAD_BYTES as u64 {
            return Ok(false);
        }
        self.0.resize(FRAME_HEAD_BYTES, 0);
        input.read_exact(&mut self.0)?;
        let length = FRAME_HEAD_BYTES + u32::from_le_bytes(self.field(0)) as usize;
        if length as u64 > remaining {
            return Ok(false);
        }
        self.0.resize(length, 0);
        input.read_exact(&mut self.0[FRAME_HEAD_BYTES..]).map(|()| true)
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(super) fn is_intact(&self) -> bool {
        crc32fast::hash(&self.0[8..]) == u32::from_le_bytes(self.field(4))
    }

    pub(super) fn key(&self) -> Key {
        self.field(8)
    }

    pub(super) fn record(&self) -> io::Result<Record> {
        postcard::from_bytes(&self.0[FRAME_HEAD_BYTES..]).map_err(io::Error::other)
    }

    fn field<const N: usize>(&self, offset: usize) -> [u8; N] {
        std::array::from_fn(|index| self.0[offset + index])
    }
}
