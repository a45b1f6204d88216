//! What must not be taken for an edit or a deletion.

use std::fs;

use scrubjay_sync::{Deletions, EMPTY_FOLDER, Options};

use crate::{Machine, server::Mock};

fn deletions(deletions: Deletions) -> Options {
    Options { deletions, ..Options::default() }
}

#[test]
fn an_edit_beats_a_deletion() {
    let (machine, server) = Machine::synced(&["a.md", "b.md"]);
    machine.remove("a.md");
    server.write("a.md", "theirs\n");
    machine.write("b.md", "mine\n");
    server.delete("b.md");
    assert_eq!(machine.sync(&server), ["a.md: received", "b.md: sent"]);
}

#[test]
fn an_edit_during_a_sync_is_kept() {
    for archives in [false, true] {
        let (machine, server) = Machine::synced(&["a.md", "b.md", "c.md"]);
        server.write("a.md", "first\n");
        if archives {
            server.delete("b.md")
        } else {
            server.write("b.md", "theirs\n")
        }
        let path = machine.path("b.md");
        server.after_calls(2, move |_| fs::write(path, "typed just now\n").unwrap());
        machine.sync(&server);
        let kept = if archives { "b.md" } else { "b_conflict_1.md" };
        assert_eq!(machine.read(kept), "typed just now\n");
        assert_eq!(machine.files(), server.files());
    }
}

#[test]
fn an_empty_folder_is_refused_whatever_is_allowed() {
    let (machine, server) = Machine::synced(&["a.md"]);
    machine.remove("a.md");
    machine.remove("MEMORY.md");
    let refusal = machine.sync_with(&server, &deletions(Deletions::Allowed)).unwrap_err();
    assert_eq!(refusal.reason, EMPTY_FOLDER);
    machine.sync_with(&server, &deletions(Deletions::Undone)).unwrap();
    assert_eq!(machine.read("a.md"), "a.md\n");
}

#[test]
fn a_mass_deletion_on_either_side_waits_to_be_allowed() {
    let names: Vec<_> = (0..30).map(|number| format!("{number}.md")).collect();
    let (machine, server) = Machine::synced(&Vec::from_iter(names.iter().map(String::as_str)));
    names[..11].iter().for_each(|name| machine.remove(name));
    names[11..22].iter().for_each(|name| server.delete(name));
    machine.write("29.md", "edited\n");
    assert_eq!(
        machine.sync(&server).iter().filter(|line| line.contains("not deleted")).count(),
        22
    );
    assert_eq!((machine.files().len(), server.files().len()), (19, 19));
    assert_eq!(server.files()["29.md"], "edited\n");

    machine.sync_with(&server, &deletions(Deletions::Allowed)).unwrap();
    assert_eq!((machine.files().len(), machine.files()), (8, server.files()));
}

#[test]
fn a_wiped_server_is_filled_again() {
    let (machine, _) = Machine::synced(&["a.md", "b.md"]);
    machine.write("MEMORY.md", machine.read("MEMORY.md") + "Ask Odile.\n");
    let (files, other) = (machine.files(), Mock::default());
    machine.sync_with(&other, &deletions(Deletions::Allowed)).unwrap();
    assert_eq!((machine.files(), other.files()), (files.clone(), files));
    assert!(other.index().contains("Ask Odile."));
}

#[test]
fn a_server_restored_from_a_backup_takes_nothing_back() {
    let (machine, server) = Machine::synced(&["a.md"]);
    let backup = server.backup();
    machine.write("a.md", "newer\n");
    machine.write("b.md", "new\n");
    machine.sync(&server);
    machine.sync(&backup);
    assert!(backup.files().values().eq(["a.md\n", "newer\n", "new\n"]));
}

#[test]
fn an_old_clone_is_brought_up_to_date_without_copies() {
    let (_, server) = Machine::synced(&["a.md"]);
    server.write("a.md", "newer\n");
    let clone = Machine::new();
    clone.write("a.md", "a.md\n");
    assert_eq!(clone.sync(&server), ["a.md: received"]);
}

#[test]
fn a_damaged_ledger_costs_nothing() {
    let (machine, server) = Machine::synced(&["a.md"]);
    for entry in fs::read_dir(machine.0.path().join("ledgers")).unwrap() {
        fs::write(entry.unwrap().path(), "{\"topics").unwrap();
    }
    assert!(machine.is_in_step(&server));
}

#[test]
fn a_redacted_file_is_neither_sent_twice_nor_lost() {
    let (machine, server) = Machine::synced(&["other.md"]);
    machine.write("a.md", "The key is SECRET.\n");
    assert!(machine.sync(&server)[1].contains("redacted"));
    assert!(machine.is_in_step(&server));
    server.write("a.md", "Ask Wim for the key.\n");
    machine.sync(&server);
    assert_eq!(machine.read("a.md"), "Ask Wim for the key.\n");
    assert_eq!(machine.read("a.md.kept"), "The key is SECRET.\n");
}

#[test]
fn a_dry_run_foretells_the_sync_and_changes_nothing() {
    let (machine, server) = Machine::synced(&["a.md", "b.md", "c.md", "d.md"]);
    fs::rename(machine.path("a.md"), machine.path("e.md")).unwrap();
    machine.write("b.md", "mine\n");
    server.write("b.md", "theirs\n");
    machine.remove("c.md");
    server.delete("d.md");
    let look = || (machine.files(), machine.read("MEMORY.md"), server.files());
    let before = look();
    let options = Options { dry_run: true, ..Options::default() };
    let foretold = machine.sync_with(&server, &options).unwrap().events;
    assert_eq!(look(), before);
    assert_eq!(foretold, machine.sync_with(&server, &Options::default()).unwrap().events);
}

#[test]
fn another_branch_does_not_take_the_server_back() {
    let (machine, server) = Machine::synced(&["a.md", "b.md", "c.md", "d.md"]);
    machine.write("a.md", "newer\n");
    machine.sync(&server);
    machine.write("a.md", "a.md\n");
    machine.remove("b.md");
    fs::rename(machine.path("c.md"), machine.path("old.md")).unwrap();
    machine.write("d.md", "edited\n");
    machine.sync_with(&server, &Options { branch: "old".into(), ..Options::default() }).unwrap();
    assert!(server.files().values().eq(["newer\n", "b.md\n", "c.md\n", "edited\n"]));
    assert_eq!(machine.files(), server.files());
}
