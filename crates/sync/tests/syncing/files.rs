//! Files as people save them, and files that cannot be taken.

use std::fs;

use crate::{Machine, server::Mock};

const CLEAN: &str = "---\nname: \"Frames\"\ndescription: \"Café: wiring\"\n---\n\nWire them.\n";

#[test]
fn a_change_of_form_alone_is_neither_sent_nor_undone() {
    let utf_16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let reordered = "---\ndescription: Café: wiring\nname: Frames\n---\nWire them.";
    let forms = [CLEAN.replace('\n', "\r\n"), format!("\u{feff}{CLEAN}"), reordered.to_owned()];
    for bytes in forms.map(String::into_bytes).into_iter().chain([utf_16]) {
        let (known, fresh, server) = (Machine::new(), Machine::new(), Mock::default());
        server.write("a.md", CLEAN);
        known.sync(&server);
        for machine in [known, fresh] {
            machine.write("a.md", &bytes);
            assert_eq!(machine.sync(&server), [""; 0]);
            assert_eq!(fs::read(machine.path("a.md")).unwrap(), bytes);
        }
    }
}

#[test]
fn a_received_edit_keeps_the_files_line_ends() {
    let (machine, server) = Machine::synced(&["a.md"]);
    machine.write("a.md", "a.md\r\n");
    server.write("a.md", "one\ntwo\n");
    machine.sync(&server);
    assert_eq!(machine.read("a.md"), "one\r\ntwo\r\n");
}

#[test]
fn a_bad_file_is_reported_and_its_topic_left_alone() {
    let cases: [(Vec<u8>, &str); 4] = [
        (vec![b'a'; 2 << 20], "larger than 1 MiB"),
        (b"caf\xe9 au lait".into(), "neither UTF-8 nor UTF-16"),
        (b"<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n".into(), "conflict markers"),
        (Vec::new(), "it is empty"),
    ];
    for (bytes, cause) in cases {
        let (machine, server) = Machine::synced(&["a.md"]);
        machine.write("a.md", &bytes);
        machine.write("b.md", "fine\n");
        server.write("a.md", "theirs\n");
        let said = machine.sync(&server);
        assert!(said[0].contains(cause) && said[1..] == ["b.md: sent"], "{said:?}");
        assert_eq!(fs::read(machine.path("a.md")).unwrap(), bytes);
        assert_eq!(server.files()["a.md"], "theirs\n");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_another_disk_could_not_hold_are_reported() {
    let (machine, server) = Machine::synced(&["a.md"]);
    machine.write("A.md", "other\n");
    machine.write("two\nlines.md", "text\n");
    let said = machine.sync(&server);
    assert!(said[0].contains("differ only in case") && said[1].contains("skipped"), "{said:?}");
    assert!(server.files().into_iter().eq([("a.md".into(), "a.md\n".into())]));

    machine.remove("a.md");
    machine.remove("two\nlines.md");
    machine.sync(&server);
    assert!(server.files().into_iter().eq([("A.md".into(), "other\n".into())]));
}

#[cfg(unix)]
#[test]
fn no_link_or_name_leads_out_of_the_folder() {
    let (machine, server) = Machine::synced(&["a.md"]);
    let outside = machine.0.path().join("diary.md");
    fs::write(&outside, "private\n").unwrap();
    machine.remove("MEMORY.md");
    for name in ["link.md", "MEMORY.md"] {
        std::os::unix::fs::symlink(&outside, machine.path(name)).unwrap();
    }
    for name in ["link.md", "../diary.md", "../new.md", outside.to_str().unwrap()] {
        server.write(name, "overwritten\n");
    }
    let said = machine.sync(&server);
    assert!(said.len() == 4 && said.iter().all(|line| line.contains("skipped")), "{said:?}");
    assert_eq!(fs::read_to_string(&outside).unwrap(), "private\n");
    assert!(!machine.0.path().join("new.md").exists());
    assert!(!server.index().contains("private"));
}
