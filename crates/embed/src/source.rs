//! Where a model comes from.

use std::{path::PathBuf, str::FromStr};

use scrubjay_core::{Error, Result};
use url::Url;

use crate::catalog::{self, EMBEDDERS, Published, RERANKERS};

/// Parses as the embedder's source, which is the first published one unless given.
#[derive(Debug, Clone)]
pub enum Source {
    None,
    /// A model that is downloaded on first use.
    Published(&'static Published),
    /// A folder with `tokenizer.json` and weights.
    Folder(PathBuf),
    /// The base URL of an API.
    Url(Url),
}

/// The reranker's source, which is none unless given.
#[derive(Debug, Clone)]
pub struct RerankerSource(pub(crate) Source);

impl AsRef<Source> for RerankerSource {
    fn as_ref(&self) -> &Source {
        &self.0
    }
}

impl Default for Source {
    fn default() -> Self {
        Self::Published(&EMBEDDERS[0])
    }
}

impl Default for RerankerSource {
    fn default() -> Self {
        Self(Source::None)
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(parse(text, EMBEDDERS)?.unwrap_or_default())
    }
}

impl FromStr for RerankerSource {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(parse(text, RERANKERS)?.map(Self).unwrap_or_default())
    }
}

/// Gives nothing for a blank, which leaves the choice to the default.
fn parse(text: &str, models: &'static [Published]) -> Result<Option<Source>> {
    let text = text.trim();
    if text.is_empty() {
        return Ok(None);
    }
    if text.eq_ignore_ascii_case("none") {
        return Ok(Some(Source::None));
    }
    if let Some(model) = catalog::by_name(models, text) {
        return Ok(Some(Source::Published(model)));
    }
    if text.starts_with("http://") || text.starts_with("https://") {
        let url = text.parse().map_err(|error| Error::invalid(format!("not a URL: {error}")))?;
        return Ok(Some(Source::Url(url)));
    }
    if text.contains("://") {
        return Err(Error::invalid("a URL must begin with http:// or https://"));
    }
    let path = PathBuf::from(text);
    let of_other_kind =
        [EMBEDDERS, RERANKERS].iter().any(|models| catalog::by_name(models, text).is_some());
    // A folder that is not there yet may be a volume that is mounted late.
    if path.is_dir() || (text.contains(std::path::is_separator) && !of_other_kind) {
        return Ok(Some(Source::Folder(path)));
    }
    let names: Vec<_> = models.iter().map(|model| model.name).collect();
    Err(Error::invalid(format!("expected a folder, a URL, `none` or one of: {}", names.join(", "))))
}
