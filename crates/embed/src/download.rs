//! Fetching a published model into the user's cache.

use std::{
    env,
    io::Write as _,
    path::{Path, PathBuf},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use scrubjay_core::{Error, Result};
use scrubjay_provider::describe;
use sha2::{Digest as _, Sha256};

use crate::catalog::{File, Published};

const DEFAULT_HUB: &str = "https://huggingface.co";

/// The folder that holds `model`, after downloading whatever is missing or damaged.
pub(crate) async fn fetch(model: &Published) -> Result<PathBuf> {
    let folder = cache()?.join(model.name);
    let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| DEFAULT_HUB.to_owned());
    for file in model.companions.iter().chain([&model.weights]) {
        let destination = folder.join(file.path);
        if sha256_of(destination.clone()).await.is_ok_and(|sha256| sha256 == file.sha256) {
            continue;
        }
        let Published { name, repository, revision, .. } = model;
        tracing::info!(model = name, file = file.path, bytes = file.bytes, "downloading");
        let url =
            format!("{}/{repository}/resolve/{revision}/{}", hub.trim_end_matches('/'), file.path);
        download(&url, file, &destination).await.map_err(|cause| {
            Error::unavailable(format!("could not download {} of {name}: {cause}", file.path))
        })?;
    }
    Ok(folder)
}

pub(crate) async fn sha256_of(path: PathBuf) -> std::io::Result<String> {
    let hash = move || {
        let (mut file, mut hasher) = (std::fs::File::open(path)?, Sha256::new());
        let mut buffer = vec![0; 1 << 16];
        loop {
            match std::io::Read::read(&mut file, &mut buffer)? {
                0 => return Ok(hex::encode(hasher.finalize())),
                count => hasher.update(&buffer[..count]),
            }
        }
    };
    tokio::task::spawn_blocking(hash).await?
}

fn cache() -> Result<PathBuf> {
    let chosen = env::var_os("SCRUBJAY_MODELS").map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("scrubjay/models"))).ok_or_else(|| {
        Error::unavailable("there is no cache folder for models: set SCRUBJAY_MODELS")
    })
}

/// Writes beside the destination and renames, so that nobody ever reads half a file.
async fn download(url: &str, file: &File, destination: &Path) -> Result<(), String> {
    let folder = destination.parent().unwrap_or(destination);
    let in_folder = |error: std::io::Error| format!("{}: {error}", folder.display());
    std::fs::create_dir_all(folder).map_err(in_folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder).map_err(in_folder)?;

    let client = reqwest::Client::builder()
        .connect_timeout(Duration::from_secs(10))
        .read_timeout(Duration::from_secs(120))
        .build()
        .map_err(describe)?;
    let response = client.get(url).send().await.and_then(reqwest::Response::error_for_status);
    let mut response = response.map_err(describe)?;
    let (progress, mut hasher) = (progress_bar(file), Sha256::new());
    while let Some(chunk) = response.chunk().await.map_err(describe)? {
        progress.inc(chunk.len() as u64);
        if progress.position() > file.bytes {
            return Err("it is larger than the pinned file".to_owned());
        }
        hasher.update(&chunk);
        partial.write_all(&chunk).map_err(in_folder)?;
    }
    progress.finish_and_clear();
    if hex::encode(hasher.finalize()) != file.sha256 {
        return Err("its checksum is not the pinned one".to_owned());
    }
    partial.persist(destination).map(drop).map_err(|error| in_folder(error.error))
}

/// Drawn on standard error, and only if that is a terminal.
fn progress_bar(file: &File) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {eta}");
    ProgressBar::new(file.bytes)
        .with_message(file.path)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
