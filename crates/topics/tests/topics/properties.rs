//! What holds for any input.

use jiff::Timestamp;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use scrubjay_core::{Body, Memory, MemoryId, TenantId, UserId};
use scrubjay_topics::{
    FileName, Scope, TopicFile,
    index::{self, Line},
};

const PIECES: &[&str] = &[
    "---",
    "\n---\n",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "\n  ",
    "\n- ",
    " ",
    "\t",
    "\"",
    "'",
    "\\",
    "\\n",
    "\\u00e9",
    ":",
    "\nname: ",
    "\ntype:",
    "\n description: ",
    "\nupdated: ",
    "\nmetadata:",
    "\ntags: ",
    ">",
    "|",
    "#",
    "\u{feff}",
    "\u{85}",
    "\u{a0}",
    "kiln",
    "窯",
    "\n- [",
    "](",
    "a.md",
    ")",
    " - ",
    "# Memory",
    "%20",
];

fn texts() -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..24).prop_map(|pieces| pieces.concat())
}

fn files() -> impl Strategy<Value = String> {
    prop_oneof![
        texts(),
        (texts(), texts()).prop_map(|(keys, body)| format!("---\n{keys}\n---\n{body}"))
    ]
}

fn kiln() -> FileName {
    FileName::of_topic("", "kiln")
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2_000)
    })]

    #[test]
    fn what_was_read_is_the_same_after_writing_it(text in files()) {
        let file = TopicFile::read(&kiln(), &text);
        prop_assert_eq!(TopicFile::read(&kiln(), &file.write(Scope::User)), file);
    }

    #[test]
    fn no_value_spills_into_another([name, description, origin, body] in [texts(), texts(), texts(), texts()]) {
        let file = TopicFile { name: format!("x{name}"), description, origin, body, ..TopicFile::default() };
        prop_assert_eq!(TopicFile::read(&kiln(), &file.write(Scope::Project)), file.tidied());
    }

    #[test]
    fn a_memory_holds_all_of_a_file(text in files()) {
        let (file, now) = (TopicFile::read(&kiln(), &text), Timestamp::UNIX_EPOCH);
        let mut body = Body::new("", now);
        file.clone().store_in(&kiln(), &mut body)?;
        body.validate()?;
        let memory = Memory::new(MemoryId::generate(), TenantId::default(), UserId::local(), body, now);
        prop_assert_eq!(TopicFile::of(&kiln(), &memory), file);
    }

    #[test]
    fn a_made_name_is_a_topics(r#type in ".{0,12}", name in "(?s).{0,300}|(?i)memory") {
        let made = FileName::of_topic(&r#type, &name);
        for made in [made.marked_for(&name), made].into_iter().chain(FileName::suggested(&name)) {
            prop_assert!(!made.is_index() && made.as_str().parse() == Ok(made.clone()));
        }
    }

    #[test]
    fn an_index_gives_back_just_its_hand_written_lines(
        text in texts(),
        topics in vec(("[a-c(][a-c %()#0-2\\[\\]]{0,6}", texts(), texts()), 0..4),
    ) {
        let mut lines = Vec::new();
        for (stem, name, description) in topics {
            lines.push(Line { file_name: format!("{stem}.md").parse()?, name, description });
        }
        let notes = index::hand_written(&text);
        prop_assert_eq!(index::hand_written(&index::write(&notes, &lines)), notes);

        let linked = index::topic_lines(&index::write("", &lines)).into_iter().map(|(name, _)| name);
        prop_assert!(linked.eq(lines.into_iter().map(|line| line.file_name)));
    }
}
