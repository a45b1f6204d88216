//! HTML: finds a page's main content, and what the page tells crawlers.

mod furniture;
mod parse;
mod render;

use std::collections::HashSet;

use dom_smoothie::Readability;
use scraper::{ElementRef, Html};
use scrubjay_core::Result;
use url::Url;

use crate::{Chunk, Document, chunker::one_line};

const MOST_LINKS: usize = 20_000;
const MOST_LINK_BYTES: usize = 2_048;
/// Readability is slow on deep or large pages.
const MOST_SCORED_NODES: usize = 20_000;
const MOST_SCORED_DEPTH: usize = 64;

pub(crate) fn read(text: &str, address: Option<&Url>) -> Result<Document> {
    let page = parse::bounded(text)?;
    let chunks = content(&page, text)?;
    let title = named(&page, "title")
        .find(|title| {
            !title.ancestors().filter_map(ElementRef::wrap).any(|e| e.value().name() == "svg")
        })
        .map(|title| one_line(&title.text().collect::<String>()))
        .filter(|title| !title.is_empty())
        .or_else(|| chunks.iter().find_map(|chunk| chunk.section.first().cloned()))
        .unwrap_or_default();
    let links = if asks(&page, "nofollow") { Vec::new() } else { links(&page, address) };
    let noindex = asks(&page, "noindex") || forwards_to(&page).is_some();
    Ok(Document { title, chunks, links, noindex })
}

/// Trusts the page's markup first. Readability guesses, and only where the page does not say.
fn content(page: &Html, text: &str) -> Result<Vec<Chunk>> {
    let is_main = |e: &ElementRef| e.value().name() == "main" || e.attr("role") == Some("main");
    let main = elements(page).filter(is_main).find(|main| main.attr("hidden").is_none());
    let only_article = || {
        let mut articles = named(page, "article");
        articles.next().filter(|_| articles.next().is_none())
    };
    let marked = main.or_else(only_article).map(render::chunks).transpose()?;
    if let Some(chunks) = marked.filter(|chunks| !chunks.is_empty()) {
        return Ok(chunks);
    }
    let whole = render::chunks(page.root_element())?;
    // A guess that loses half of the page has more likely dropped content than clutter.
    let size = |chunks: &[Chunk]| chunks.iter().map(|chunk| chunk.text.len()).sum::<usize>();
    let guess = (whole.len() > 1).then(|| readable(page, text)).flatten();
    let headed = |chunks: &[Chunk]| chunks.iter().map(|chunk| chunk.section.len()).max();
    let guess =
        guess.filter(|guess| 2 * size(guess) > size(&whole) && headed(guess) >= headed(&whole));
    Ok(guess.unwrap_or(whole))
}

fn readable(page: &Html, text: &str) -> Option<Vec<Chunk>> {
    if page.tree.nodes().len() > MOST_SCORED_NODES || parse::is_deeper(page, MOST_SCORED_DEPTH) {
        return None;
    }
    let config = dom_smoothie::Config { keep_classes: true, ..Default::default() };
    let article = Readability::new(text, None, Some(config)).ok()?.parse().ok()?;
    render::chunks(parse::bounded(&article.content).ok()?.root_element()).ok()
}

fn links(page: &Html, address: Option<&Url>) -> Vec<Url> {
    let declared = named(page, "base").find_map(|base| base.attr("href"));
    let declared = declared.and_then(|href| Url::options().base_url(address).parse(href).ok());
    let base = declared.as_ref().or(address);
    let mut seen = HashSet::new();
    named(page, "a")
        .filter(|link| !has_word(link.attr("rel"), "nofollow"))
        .filter_map(|link| link.attr("href"))
        // Some sites keep their table of contents in a frame.
        .chain(named(page, "iframe").chain(named(page, "frame")).filter_map(|e| e.attr("src")))
        .chain(forwards_to(page))
        .filter(|href| !href.starts_with('#'))
        .filter_map(|href| Url::options().base_url(base).parse(href.split('#').next()?).ok())
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .filter(|url| url.as_str().len() <= MOST_LINK_BYTES && seen.insert(url.clone()))
        .take(MOST_LINKS)
        .collect()
}

/// Whether a robots tag, for everyone or for us, has this directive.
fn asks(page: &Html, directive: &str) -> bool {
    named(page, "meta")
        .filter(|meta| ["robots", "scrubjay"].iter().any(|name| has_word(meta.attr("name"), name)))
        .map(|meta| meta.attr("content"))
        .any(|content| has_word(content, directive) || has_word(content, "none"))
}

/// Where a page that is only a redirect leads.
fn forwards_to(page: &Html) -> Option<&str> {
    let refresh = named(page, "meta").find(|meta| {
        let for_old_browsers = meta
            .parent()
            .and_then(ElementRef::wrap)
            .is_some_and(|parent| parent.value().name() == "noscript");
        has_word(meta.attr("http-equiv"), "refresh") && !for_old_browsers
    })?;
    let (seconds, target) = refresh.attr("content")?.split_once(';')?;
    let (_, target) = target.split_once('=').filter(|_| seconds.trim() == "0")?;
    Some(target.trim().trim_matches(['"', '\'']))
}

fn has_word(list: Option<&str>, word: &str) -> bool {
    let mut words = list.unwrap_or_default().split(|c: char| c == ',' || c.is_whitespace());
    words.any(|listed| listed.eq_ignore_ascii_case(word))
}

fn elements(page: &Html) -> impl Iterator<Item = ElementRef<'_>> {
    page.root_element().descendent_elements()
}

fn named<'a>(page: &'a Html, name: &'a str) -> impl Iterator<Item = ElementRef<'a>> {
    elements(page).filter(move |element| element.value().name() == name)
}
