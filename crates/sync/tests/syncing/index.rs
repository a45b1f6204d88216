//! `MEMORY.md`.

use std::fs;

use crate::{Machine, server::Mock};

#[test]
fn lines_written_on_two_machines_are_merged_in_place() {
    let (hers, his, server) = (Machine::new(), Machine::new(), Mock::default());
    hers.write("MEMORY.md", "## Build\n```\nmake\n```\n## People\nOdile\nWim\n");
    hers.sync(&server);
    his.sync(&server);
    hers.write(
        "MEMORY.md",
        hers.read("MEMORY.md").replace("make\n```", "make\n```\n```\ntest\n```"),
    );
    his.write("MEMORY.md", his.read("MEMORY.md").replace("Odile\n", "Ada\n"));
    for machine in [&hers, &his, &hers] {
        machine.sync(&server);
    }
    let merged = "## Build\n```\nmake\n```\n```\ntest\n```\n## People\nAda\nWim\n";
    assert_eq!(hers.read("MEMORY.md"), merged);
    assert!(his.read("MEMORY.md").contains(merged), "{}", his.read("MEMORY.md"));
    assert!(hers.is_in_step(&server) && his.is_in_step(&server));
}

#[test]
fn a_line_in_the_users_words_follows_its_topic() {
    let (machine, server) = Machine::synced(&["a.md", "b.md"]);
    machine.write("MEMORY.md", "- [First](a.md) — my words\n- [Second](b.md) — mine too\nEnd\n");
    machine.sync(&server);
    fs::rename(machine.path("a.md"), machine.path("c.md")).unwrap();
    server.delete("b.md");
    machine.sync(&server);
    assert_eq!(machine.read("MEMORY.md"), "- [First](c.md) — my words\nEnd\n");
    assert!(machine.is_in_step(&server));
}

#[test]
fn a_lost_index_comes_back_with_its_notes() {
    let (machine, server) = Machine::synced(&["a.md"]);
    machine.write("MEMORY.md", "Ask Odile.\n");
    machine.sync(&server);
    assert!(machine.read("MEMORY.md").contains("(a.md)"));
    machine.remove("MEMORY.md");
    machine.sync(&server);
    assert!(machine.read("MEMORY.md").contains("Ask Odile."));
}

#[test]
fn a_redacted_line_stays_as_it_was_written() {
    let (machine, server) = Machine::synced(&[]);
    machine.write("MEMORY.md", "The key is SECRET.\n");
    machine.sync(&server);
    assert!(server.index().contains("The key is") && !server.index().contains("SECRET"));
    assert!(machine.is_in_step(&server));
    assert_eq!(machine.read("MEMORY.md"), "The key is SECRET.\n");
}

#[test]
fn a_reworded_note_stays_where_it_stood() {
    let (machine, server) = Machine::synced(&[]);
    machine.write("MEMORY.md", "## People\n\n- Odile\n- Wim\n");
    machine.sync(&server);
    server.write("MEMORY.md", &server.index().replace("Odile", "Ada"));
    machine.sync(&server);
    assert_eq!(machine.read("MEMORY.md"), "## People\n\n- Ada\n- Wim\n");
}
