//! The index on disk: an append-only file of checksummed records.
//!
//! ```text
//! header  magic (8) | committed length (8) | length after the last compaction (8)
//! frame   payload length (4) | CRC-32 of the rest (4) | key (16) | payload (postcard)
//! ```
//!
//! Only the last frame of each key matters. Frames that stop short of the committed length mean
//! damage. Past it, a broken frame is a write that was cut off before it was acknowledged.

mod frame;

use std::{
    fs::{self, File},
    io::{self, BufReader, BufWriter, Read as _, Seek as _, SeekFrom, Write as _},
    path::{Path, PathBuf},
};

use foldhash::{HashMap, HashMapExt as _};
use scrubjay_core::index::Change;

use self::frame::Frame;
pub(super) use self::frame::Record;

/// Its last byte is the format's version. A file of another version is rebuilt, not migrated.
const MAGIC: [u8; 8] = *b"sjindex2";
const HEADER_BYTES: u64 = 24;
/// Growth that is always allowed, so that a small index is not rewritten often.
const SLACK_BYTES: u64 = 4 << 20;

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    length: u64,
    compacted_length: u64,
}

impl Journal {
    /// Replays the records that still matter. A damaged file is emptied, and replays nothing.
    pub(super) fn open(folder: &Path, mut replay: impl FnMut(Record)) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let path = folder.join("journal");
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
        let mut journal = Self { path, file, length: HEADER_BYTES, compacted_length: 0 };
        match journal.survey()? {
            Some(survey) => {
                journal.each_live_frame(&survey, |frame| {
                    replay(frame.record()?);
                    Ok(())
                })?;
                (journal.length, journal.compacted_length) =
                    (survey.length, survey.compacted_length);
            }
            None if journal.file.metadata()?.len() > 0 => {
                tracing::warn!("the index is damaged or of another version, and will be rebuilt");
            }
            None => {}
        }
        journal.file.set_len(journal.length)?;
        journal.write_header()?;
        Ok(journal)
    }

    /// Returns once the records are on the disk.
    pub(super) fn append(&mut self, records: &[Record]) -> io::Result<()> {
        let mut bytes = Vec::new();
        for record in records {
            record.write_frame(&mut bytes)?;
        }
        self.file.seek(SeekFrom::Start(self.length))?;
        if let Err(error) = self.file.write_all(&bytes).and_then(|()| self.file.sync_data()) {
            // Whole frames of a failed write must not outlast a shorter write over them.
            self.file.set_len(self.length)?;
            return Err(error);
        }
        self.length += bytes.len() as u64;
        // The header reaches the disk with the next sync. Until then it errs low, which is safe.
        _ = self.write_header();
        Ok(())
    }

    /// Compacts the file each time it has doubled.
    pub(super) fn compact_if_due(&mut self) -> io::Result<()> {
        if self.length < 2 * self.compacted_length + SLACK_BYTES {
            return Ok(());
        }
        // After a failure, as on a full disk, the next try waits for the next doubling.
        self.compacted_length = self.length;
        self.compact()
    }

    /// Rewrites the file without its outdated frames.
    pub(super) fn compact(&mut self) -> io::Result<()> {
        let survey = self.survey()?.ok_or_else(|| io::Error::other("the journal is damaged"))?;
        let partial = self.path.with_extension("partial");
        let compacted = self.copy_live_frames(&survey, &partial).and_then(|journal| {
            fs::rename(&partial, &self.path)?;
            Ok(journal)
        });
        *self = compacted.inspect_err(|_| _ = fs::remove_file(&partial))?;
        // Only Unix can open a folder to make a rename durable.
        self.path
            .parent()
            .filter(|_| cfg!(unix))
            .map_or(Ok(()), |folder| File::open(folder)?.sync_all())
    }

    fn copy_live_frames(&self, survey: &Survey, destination: &Path) -> io::Result<Self> {
        let file =
            File::options().read(true).write(true).create(true).truncate(true).open(destination)?;
        let mut output = BufWriter::new(file);
        output.seek(SeekFrom::Start(HEADER_BYTES))?;
        self.each_live_frame(survey, |frame| match frame.record()? {
            Record::Change(_, Change::Remove(_)) => Ok(()),
            _ => output.write_all(frame.bytes()),
        })?;
        let length = output.stream_position()?;
        let file = output.into_inner().map_err(io::IntoInnerError::into_error)?;
        let mut journal = Self { path: self.path.clone(), file, length, compacted_length: length };
        journal.write_header()?;
        journal.file.sync_all()?;
        Ok(journal)
    }

    fn write_header(&mut self) -> io::Result<()> {
        self.file.rewind()?;
        self.file.write_all(
            [MAGIC, self.length.to_le_bytes(), self.compacted_length.to_le_bytes()].as_flattened(),
        )
    }

    /// Checks every frame and finds each key's last. Nothing, if the file is damaged.
    fn survey(&self) -> io::Result<Option<Survey>> {
        let size = self.file.metadata()?.len();
        if size < HEADER_BYTES {
            return Ok(None);
        }
        let mut input = self.reader(0)?;
        let mut header = [[0; 8]; 3];
        input.read_exact(header.as_flattened_mut())?;
        let [magic, committed, compacted_length] = header;
        if magic != MAGIC {
            return Ok(None);
        }
        let (mut length, mut last_frames, mut frame) =
            (HEADER_BYTES, HashMap::new(), Frame::default());
        while frame.read(&mut input, size - length)? && frame.is_intact() {
            last_frames.insert(frame.key(), length);
            length += frame.bytes().len() as u64;
        }
        let mut live_offsets: Vec<u64> = last_frames.into_values().collect();
        live_offsets.sort_unstable();
        let compacted_length = u64::from_le_bytes(compacted_length).min(length);
        Ok((length >= u64::from_le_bytes(committed)).then_some(Survey {
            length,
            compacted_length,
            live_offsets,
        }))
    }

    fn each_live_frame(
        &self,
        survey: &Survey,
        mut visit: impl FnMut(&Frame) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut input, mut position, mut frame) =
            (self.reader(HEADER_BYTES)?, HEADER_BYTES, Frame::default());
        for &offset in &survey.live_offsets {
            input.seek_relative((offset - position).cast_signed())?;
            frame.read(&mut input, survey.length - offset)?;
            position = offset + frame.bytes().len() as u64;
            visit(&frame)?;
        }
        Ok(())
    }

    fn reader(&self, offset: u64) -> io::Result<BufReader<&File>> {
        let mut input = BufReader::with_capacity(1 << 18, &self.file);
        input.seek(SeekFrom::Start(offset))?;
        Ok(input)
    }
}

struct Survey {
    /// Where the last intact frame ends.
    length: u64,
    compacted_length: u64,
    live_offsets: Vec<u64>,
}
