//! What a page has around and among its content: navigation, controls and the like.

use scraper::ElementRef;

const TAGS: &[&str] = &[
    "audio", "button", "canvas", "dialog", "footer", "head", "iframe", "nav", "noscript", "object",
    "script", "select", "style", "svg", "template", "textarea", "video",
];
const ROLES: &[&str] =
    &["banner", "complementary", "contentinfo", "dialog", "menu", "navigation", "search"];
const CLASSES: &[&str] = &[
    "breadcrumb",
    "breadcrumbs",
    "feedback",
    "footer",
    "hash-link",
    "headerlink",
    "linenos",
    "md-feedback",
    "navbar",
    "page-feedback",
    "pagination",
    "sphinxsidebar",
    "sr-only",
    "table-of-contents",
    "toc",
    "visually-hidden",
];

pub(super) fn is_furniture(element: ElementRef) -> bool {
    let name = element.value().name();
    let role = element.attr("role").unwrap_or_default();
    // A closed tab or fold is content that the reader has yet to open.
    let is_hidden =
        element.attr("hidden").is_some_and(|how| how != "until-found" && role != "tabpanel");
    TAGS.contains(&name)
        || ROLES.contains(&role)
        || is_hidden
        || element.attr("aria-hidden") == Some("true") && role != "tabpanel"
        || name != "body" && element.value().classes().any(|class| CLASSES.contains(&class))
        || matches!(name, "header" | "aside") && !is_in_content(element)
        || name == "a" && is_permalink(element)
}

/// Within the content, a header holds the title and an aside holds a note.
fn is_in_content(element: ElementRef) -> bool {
    element.ancestors().filter_map(ElementRef::wrap).any(|ancestor| {
        matches!(ancestor.value().name(), "main" | "article" | "section")
            || ancestor.attr("role") == Some("main")
    })
}

fn is_permalink(link: ElementRef) -> bool {
    link.attr("href").is_some_and(|href| href.starts_with('#'))
        && link.text().all(|text| matches!(text.trim(), "" | "#" | "¶" | "§" | "🔗"))
}
