//! Which windows stay on this machine.

use scrubjay_capture::Window;
use scrubjay_core::activity::DenyRules;
use scrubjay_privacy::{denies, usual_rules};
use scrubjay_proto::v1::ActivitySettings;

pub(super) struct Rules {
    /// The usual ones and the command line's, which no server can lift.
    local: [DenyRules; 2],
    /// The operator's and the user's, once the server has told them.
    remote: Option<[DenyRules; 2]>,
}

impl Rules {
    pub(super) fn new(given: DenyRules) -> Self {
        Self { local: [usual_rules(), given], remote: None }
    }

    pub(super) fn learn(&mut self, settings: ActivitySettings) {
        let lists = [settings.server_rules, settings.own_rules].map(Option::unwrap_or_default);
        self.remote = Some(lists.map(|list| DenyRules { apps: list.apps, titles: list.titles }));
    }

    pub(super) fn are_complete(&self) -> bool {
        self.remote.is_some()
    }

    pub(super) fn deny(&self, window: &Window) -> bool {
        let mut all = self.local.iter().chain(self.remote.iter().flatten());
        all.any(|rules| denies(rules, &window.app, &window.title))
    }
}

/// Refuses an entry that could never match, which its writer would go on trusting.
pub(super) fn entry(words: &str) -> Result<String, &'static str> {
    let has_word = words.contains(char::is_alphanumeric);
    has_word.then(|| words.to_owned()).ok_or("rules match words, and this has no letter or digit")
}
