//! What a window's application and title say of the work in it.

use std::sync::LazyLock;

use itertools::Itertools as _;
use regex::Regex;
use scrubjay_core::text::{fold, words};

use super::line::Line;

/// Programs and sites, by a whole part of a title or the application's name. The first that fits wins.
const MEDIA: [(Medium, &str); 10] = [
    (Medium::Web, "google search, duckduckgo, bing, youtube, wikipedia"),
    (
        Medium::Meeting,
        "zoom, zoom.us, zoom workplace, meet, google meet, webex, cisco webex meetings, facetime, jitsi meet, whereby",
    ),
    (
        Medium::Email,
        "mail, gmail, outlook, microsoft outlook, thunderbird, mozilla thunderbird, superhuman, spark, proton mail, fastmail, evolution, inbox",
    ),
    (
        Medium::Chat,
        "slack, teams, microsoft teams, discord, messages, whatsapp, telegram, signal, mattermost, element, zulip, chat, google chat",
    ),
    (Medium::Calendar, "calendar, google calendar, fantastical"),
    (Medium::Ticket, "jira, linear, github, gitlab, asana, trello, zendesk"),
    (Medium::Sheet, "excel, microsoft excel, numbers, google sheets, libreoffice calc, airtable"),
    (
        Medium::Doc,
        "word, microsoft word, pages, google docs, notion, obsidian, confluence, notes, preview, textedit, libreoffice writer, acrobat, adobe acrobat, keynote, powerpoint, google slides",
    ),
    (
        Medium::Ide,
        "code, visual studio code, visual studio, cursor, xcode, intellij idea, pycharm, rustrover, zed, sublime text, vim, nvim, emacs, terminal, iterm2, konsole, xterm, alacritty, kitty",
    ),
    (
        Medium::Web,
        "safari, chrome, google chrome, google-chrome, chromium, firefox, mozilla firefox, arc, brave, brave browser, microsoft edge, opera",
    ),
];
/// In a chat program, a title with one of these is a call's.
const CALLS: [&str; 4] = ["meeting", "call", "huddle", "webinar"];
/// Titles that name nothing in particular.
const BLANKS: [&str; 9] = [
    "untitled",
    "new tab",
    "home",
    "settings",
    "new message",
    "compose",
    "zoom meeting",
    "meeting",
    "unknown",
];

static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r" [-–—|·•] "));
/// Marks of replies and of unsaved work, counts of unread messages, and kinds of conversation.
static CLUTTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:[*●•!] ?|\([0-9]+\) |(?i-u:re|fwd?|aw): ?)+| \((?i-u:[0-9,]+|dm|channel|edited)\)$|^[0-9]+ new items?$|^[^ ]+@[^ ]+$",
    )
});

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Medium {
    Web,
    Doc,
    Email,
    Ticket,
    Chat,
    Sheet,
    Ide,
    /// A call that is under way.
    Meeting,
    Calendar,
    #[default]
    Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Setting {
    pub medium: Medium,
    /// What is open, without the program's name. It may be empty.
    pub title: String,
    pub people: Vec<String>,
    pub topic: Option<String>,
}

impl Setting {
    pub fn read(app: &str, window: &str) -> Self {
        let parts = SEPARATOR
            .split(window)
            .map(|part| CLUTTER.replace_all(part.trim(), "").trim().to_owned());
        let parts = parts.filter(|part| !part.is_empty()).collect_vec();
        let telling = parts
            .iter()
            .filter(|part| medium_of(part).is_none() && !part.eq_ignore_ascii_case(app.trim()))
            .collect_vec();
        let is_channel = window.contains("(Channel)")
            || telling.first().is_some_and(|part| part.starts_with('#'));
        let medium = refined(medium_of_window(app, &parts), &telling, is_channel);
        let named =
            telling.into_iter().filter(|part| !BLANKS.contains(&fold(part).as_str())).collect_vec();
        let title = named.first().map(|part| part.to_string()).unwrap_or_default();
        let mut people = correspondents(&title);
        let topic = match medium {
            Medium::Chat if is_channel => Some(title.trim_start_matches('#').trim()),
            Medium::Chat => {
                people.extend(whole_name(&title));
                None
            }
            Medium::Ide => named.get(1).map(|project| project.as_str()),
            Medium::Email | Medium::Meeting => {
                people.extend(
                    named
                        .iter()
                        .skip(1)
                        .filter(|part| part.contains(' '))
                        .filter_map(|part| whole_name(part)),
                );
                let subject = title
                    .split(" with ")
                    .next()
                    .filter(|subject| !CALLS.contains(&fold(subject).as_str()));
                subject.filter(|subject| *subject != "1:1")
            }
            Medium::Unknown | Medium::Calendar => None,
            _ => Some(title.as_str()),
        };
        let topic = topic.filter(|topic| !topic.is_empty()).map(str::to_owned);
        Self { medium, people: people.into_iter().unique().collect(), topic, title }
    }

    /// The window's fuller form of a first name.
    pub(super) fn full_name(&self, name: &str) -> String {
        let fuller = self.people.iter().find(|person| {
            person.split(' ').next().is_some_and(|first| first.eq_ignore_ascii_case(name))
        });
        fuller.map_or(name, String::as_str).to_owned()
    }
}

/// A browser takes its medium from the site in it.
fn medium_of_window(app: &str, parts: &[String]) -> Medium {
    let site = MEDIA.iter().find(|(_, names)| parts.iter().any(|part| lists(names, part)));
    let (site, own) = (site.map(|(medium, _)| *medium), medium_of(app));
    own.filter(|medium| *medium != Medium::Web).or(site).or(own).unwrap_or_default()
}

/// Only the title shows whether a call is under way.
fn refined(medium: Medium, telling: &[&String], is_channel: bool) -> Medium {
    let is_call = |part: &&String| words(part).any(|word| CALLS.contains(&word.folded().as_str()));
    let is_idle = |part: &&String| ["home", "settings"].contains(&fold(part).as_str());
    match medium {
        Medium::Chat if !is_channel && telling.first().is_some_and(is_call) => Medium::Meeting,
        Medium::Meeting if telling.iter().all(is_idle) => Medium::Unknown,
        other => other,
    }
}

fn medium_of(name: &str) -> Option<Medium> {
    MEDIA.iter().find(|(_, names)| lists(names, name)).map(|(medium, _)| *medium)
}

fn lists(names: &str, name: &str) -> bool {
    names.split(", ").any(|listed| listed.eq_ignore_ascii_case(name.trim()))
}

/// Those whom a title says that it is with or from.
fn correspondents(title: &str) -> Vec<String> {
    let named = |line: &Line<'_>| {
        Some(Vec::from_iter(
            line.names_at(line.find(&["with", "from"])?.end).into_iter().map(str::to_owned),
        ))
    };
    Line::all(title).iter().find_map(named).unwrap_or_default()
}

fn whole_name(part: &str) -> Option<String> {
    let line = Line::all(part).into_iter().exactly_one().ok()?;
    line.name_at(0)
        .filter(|name| name.end == line.tokens.len())
        .map(|name| line.name(name).to_owned())
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
