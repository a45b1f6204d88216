//! Words that shape a sentence, or say how far to trust it.

use super::Words;

pub(crate) static DETERMINERS: Words = Words::new(
    "a an the this that these those my our your his her their its every each all any some",
);
pub(crate) static PREPOSITIONS: Words = Words::new(
    "about above across against as at behind below between by down during for from in inside into \
     near of off on onto out over per through to under up via with within without",
);
pub(crate) static COPULAS: Words = Words::new("is are am was were be been being = :");
pub(crate) static AUXILIARIES: Words =
    Words::new("has have had do does did will can cannot must shall should may might could would");
/// The speaker, or the user that an agent writes about.
pub(crate) static SELF: Words = Words::new("i me my mine myself user");
pub(crate) static GROUP: Words = Words::new("we us our ours");
/// They stand for the subject of the clause before.
pub(crate) static PRONOUNS: Words = Words::new("it he she they");
/// They say nothing that two claims could differ in.
pub(crate) static FILLERS: Words = Words::new(
    "and or but there here just still already finally officially actually really very new longer \
     more instead rather than going forward onwards these usually mostly permanently successfully \
     again been",
);
pub(crate) static NEGATIONS: Words = Words::new("not never no cannot nobody");
/// They set the present against an earlier time.
pub(crate) static NOW: Words = Words::new(
    "now nowadays currently presently anymore henceforth instead actually update correction",
);
/// The claim stands beside what was said before.
pub(crate) static ADDING: Words =
    Words::new("also too additionally another alongside added adds extra besides");
/// The claim is a wish, a guess, a condition or hearsay.
pub(crate) static UNSURE: Words = Words::new(
    "might may could would should maybe perhaps possibly probably if unless whether considering \
     thinking planning hoping hopes hope wish wishes proposed proposes suggested suggests rumour \
     rumor rumoured rumored reportedly allegedly apparently supposedly heard evaluating almost \
     nearly tempted",
);
/// The change is for a short while.
pub(crate) static PASSING: Words =
    Words::new("temporarily today tonight tomorrow briefly once sometimes occasionally");
pub(crate) static FORMERLY: Words = Words::new("formerly previously originally initially");
/// What follows explains the claim, and is no part of it.
pub(crate) static REASONS: Words =
    Words::new("because so after since which following although though whereas");
pub(crate) static LINKS: Words = Words::new("and but");
pub(crate) static RELATIVES: Words = Words::new("that who whom whose where when while");
/// They go before a person's name, and their full stop ends no sentence.
pub(crate) static TITLES: Words = Words::new("mr mrs ms mx dr prof");
pub(crate) static ABBREVIATIONS: Words = Words::new("st vs etc e.g i.e approx inc ltd no");
/// They go before a person's name.
pub(crate) static KIN: Words = Words::new(
    "mother father mum mom dad sister brother aunt uncle son daughter wife husband partner friend \
     colleague manager cousin nephew niece grandma grandpa neighbour neighbor",
);
/// They go beside a project's name.
pub(crate) static UNDERTAKINGS: Words = Words::new(
    "project repo repository service app api library crate package codebase backend frontend sdk",
);
/// Common words that begin a sentence, and so have a capital without being names.
pub(crate) static OPENERS: Words = Words::new(
    "yes yeah yep no nope ok okay hi hey hello thanks thank wow oh well great good nice cool \
     awesome sure sorry please congrats glad maybe note yesterday today tomorrow tonight last \
     next first then finally recently lately anyway however meanwhile always never everyone \
     everything nobody nothing someone something anyone anything people things many most much \
     several one two three another every since although though while until without despite heads \
     absolutely definitely totally agreed exactly bye good-bye wish",
);
/// A subject with one of these has one value.
pub(crate) static SETTINGS: Words = Words::new(
    "default favourite favorite preferred primary main level mode status theme name format colour \
     color",
);
