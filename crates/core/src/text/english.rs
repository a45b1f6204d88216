//! What English needs beyond a stemmer.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

/// Too common to tell memories apart.
static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "a about after again all also am an and any are aren't as at be because been before being \
     both but by can can't could did didn't do does doesn't doing don't during each for from had \
     has have having he he's her here hers herself him himself his how i i'd i'll i'm i've if in \
     into is isn't it it's its itself just let's me more most my myself no nor not of on once or \
     other our ours ourselves out over she she's should so some such than that that's the \
     their theirs them themselves then there there's these they they're this those through to too \
     until up very was wasn't we we'll we're we've were what what's when where which while who \
     whom why will with won't would you you'll you're you've your yours yourself"
        .split_whitespace()
        .collect()
});

/// Questions ask "when did she buy", and memories say "bought".
static IRREGULAR_FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    "ate:eat eaten:eat became:become began:begin begun:begin bought:buy brought:bring broke:break \
     broken:break built:build came:come caught:catch chose:choose chosen:choose dealt:deal \
     drank:drink drew:draw drawn:draw drove:drive driven:drive fed:feed fell:fall fallen:fall \
     felt:feel flew:fly flown:fly forgot:forget forgotten:forget fought:fight found:find \
     froze:freeze frozen:freeze gave:give given:give got:get gotten:get grew:grow grown:grow \
     heard:hear held:hold hid:hide hidden:hide hung:hang kept:keep knew:know known:know led:lead \
     learnt:learn lent:lend lost:lose made:make meant:mean met:meet paid:pay ran:run rode:ride \
     ridden:ride said:say sang:sing sung:sing sat:sit saw:see seen:see sent:send shot:shoot \
     shown:show slept:sleep sold:sell sought:seek spent:spend spoke:speak spoken:speak \
     stole:steal stolen:steal stood:stand stuck:stick swam:swim taught:teach thought:think \
     threw:throw thrown:throw told:tell took:take taken:take understood:understand went:go \
     gone:go goes:go woke:wake won:win wore:wear worn:wear wrote:write written:write \
     rebuilt:rebuild rewrote:rewrite rewritten:rewrite children:child feet:foot indices:index \
     men:man mice:mouse people:person teeth:tooth women:woman"
        .split_whitespace()
        .filter_map(|pair| pair.split_once(':'))
        .collect()
});

/// For a word in lower case.
pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.contains(word)
}

pub fn is_irregular_form(word: &str) -> bool {
    IRREGULAR_FORMS.contains_key(word)
}

pub(super) fn regular_form(word: &str) -> &str {
    IRREGULAR_FORMS.get(word).unwrap_or(&word)
}
