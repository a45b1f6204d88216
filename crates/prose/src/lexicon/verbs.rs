//! Verbs, by what they say about the claims that they make.

use super::Words;

/// A subject has one value for these at a time.
pub(crate) static SINGLE: Words = Words::stemmed(
    "live reside base locate headquarter work run build host deploy store report cost charge \
     weigh start begin end finish open close expire listen write call name title set cap limit \
     pin schedule meet renew default point last earn assign power retain bank rent price commute \
     due",
);
/// A subject may have many values for these.
pub(crate) static MULTIPLE: Words = Words::stemmed(
    "own like love enjoy hate dislike speak support know include play maintain offer accept visit \
     read study subscribe follow sell stock advertise grow contain depend collect teach review \
     manage lead eat allergic interested",
);
/// One subject at a time does these to a thing.
pub(crate) static SOLE_HOLDERS: Words = Words::stemmed("own lead manage head chair maintain");
/// They give a new value, after "to".
pub(crate) static CHANGES: Words = Words::stemmed(
    "move switch change migrate upgrade downgrade update rename reschedule raise lower bump \
     increase decrease reduce cut push postpone relocate transfer shift port extend shorten \
     promote reassign drop rise go bring convert revert",
);
/// They give a new home.
pub(crate) static MOVES: Words = Words::stemmed("move relocate");
pub(crate) static DWELLS: Words = Words::stemmed("live reside base locate headquarter");
/// What follows them no longer holds.
pub(crate) static ENDS: Words = Words::stemmed(
    "stop quit cease drop cancel leave abandon discontinue remove retire sell ditch deprecate \
     decommission resign",
);
pub(crate) static REPLACES: Words = Words::stemmed("replace supersede succeed swap");
/// Their subject is a person.
pub(crate) static HUMAN: Words = Words::stemmed(
    "live work speak like love enjoy prefer hate drink eat say tell ask meet marry study teach \
     attend own lead manage join think want drive play wear visit keep sing row cook",
);
/// Their subject is a project.
pub(crate) static TECHNICAL: Words =
    Words::stemmed("build deploy compile ship listen depend host migrate release");
pub(crate) static OTHERS: Words = Words::stemmed(
    "use need require prefer want take make give get keep have send receive pay buy ship release \
     publish handle serve process return allow block check test log track monitor cache sync back \
     drive ride wear drink cook attend join hire lose win find fix break fail pass choose pick \
     decide agree adopt install enable disable require connect talk say tell ask answer show see \
     watch hold carry belong come arrive travel fly walk swim row sing smoke sleep train practise \
     practice volunteer launch merge lint format generate create delete encrypt authenticate sign \
     rotate retry time scale cool heat target expose provide cover mean stay sit turn become \
     remain spend owe supply deliver bill measure estimate plan",
);
