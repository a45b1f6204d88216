//! Reading text: passages, search terms and token counts.

pub mod bm25;
mod codes;
mod english;
mod passages;
mod recalled;
mod terms;
mod tokens;
mod words;

pub use codes::{Code, codes};
pub use english::{is_irregular_form, is_stop_word};
pub use passages::passages;
pub use recalled::{CAUTION, without_recalled};
pub use terms::{Term, TermCounts, query_terms};
pub use tokens::{estimate_tokens, fit_to_budget};
pub use words::{Word, fold, words, year};

/// The first `max_chars` characters, with an ellipsis if there were more.
pub fn preview(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// Where a chunk is from. Its `page` is a number within the document `uri`, or an address itself.
pub fn cite(uri: &str, page: &str) -> String {
    match page {
        "" => uri.to_owned(),
        _ if page.starts_with(uri) => page.to_owned(),
        _ => format!("{uri}, page {page}"),
    }
}
