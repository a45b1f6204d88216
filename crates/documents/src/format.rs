//! Telling what kind of document some bytes are.

use mime::Mime;

use crate::decode;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Text,
    Html,
    Pdf,
}

impl Format {
    /// Goes by PDF's signature, then the media type, then the name's extension, then the content.
    pub fn detect(name: &str, media_type: Option<&str>, bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(b"%PDF-") {
            return Some(Self::Pdf);
        }
        let extension = extension(name);
        let named = extension.as_deref().and_then(Self::of_extension);
        let media_type = media_type.and_then(|text| text.trim().parse::<Mime>().ok());
        match media_type.as_ref().map(Mime::essence_str) {
            Some("text/html" | "application/xhtml+xml") => Some(Self::Html),
            Some("text/markdown" | "text/x-markdown") => Some(Self::Markdown),
            Some("application/pdf") => Some(Self::Pdf),
            // Servers fall back on these two when they do not know better.
            Some("text/plain") => named.or(Some(Self::Text)),
            Some("application/octet-stream") | None if extension.is_none() => Self::sniff(bytes),
            _ => named,
        }
    }

    fn of_extension(extension: &str) -> Option<Self> {
        match extension {
            "md" | "markdown" | "mdown" | "mdx" => Some(Self::Markdown),
            "txt" | "text" | "rst" | "adoc" => Some(Self::Text),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "pdf" => Some(Self::Pdf),
            _ => None,
        }
    }

    fn sniff(bytes: &[u8]) -> Option<Self> {
        let head = decode::text(Self::Text, &bytes[..bytes.len().min(1024)], None).ok()?;
        let head = head.trim_start().to_ascii_lowercase();
        let is_html = head.starts_with("<!doctype html") || head.starts_with("<html");
        Some(if is_html { Self::Html } else { Self::Text })
    }
}

fn extension(name: &str) -> Option<String> {
    let (_, extension) = name.rsplit(['/', '\\']).next()?.rsplit_once('.')?;
    Some(extension.to_ascii_lowercase())
}
