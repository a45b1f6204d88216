//! Damaged backups, full disks and kills leave the live data as it was.

use std::{fs, path::Path};

use tokio::process::Command;

use super::{Operator, tables};
use crate::harness::Outcome;

type Edit = fn(&str) -> String;

#[tokio::test]
async fn damage_is_refused_by_file_and_line() {
    let (_scratch, operator) = Operator::with_sample().await;
    let backup = operator.create().await;
    let before = tables(&backup);
    let cases: [(&str, Edit, &str, i32); 8] = [
        (
            "memories.ndjson",
            |text| text.replace("celadon", "tenmoku"),
            "memories.ndjson, line 2",
            2,
        ),
        ("memories.ndjson", |text| text[..text.len() - 40].into(), "memories.ndjson, line 2", 2),
        ("memories.ndjson", |text| text.lines().skip(1).collect(), "memories.ndjson, line 1", 2),
        ("memories.ndjson", |text| text.lines().take(1).collect(), "line 2: the file ends", 2),
        ("links.ndjson", |text| text.repeat(2), "links.ndjson, line 2", 2),
        ("manifest.json", |text| text[..30].into(), "manifest.json: EOF", 2),
        ("manifest.json", |text| text.replace("\"links\"", "\"lynx\""), "json: its tables", 2),
        ("manifest.json", |text| text.replace("version\": ", "version\": 99"), "json, line 3", 7),
    ];
    for (file, edit, cause, code) in cases {
        let path = backup.join(file);
        let whole = fs::read_to_string(&path).unwrap();
        fs::write(&path, edit(&whole)).unwrap();
        assert_eq!(operator.verify(&backup, &[]).await.failed(cause), code);
        let refusal = operator.restore(&backup, &["--force"]).await;
        assert!(!refusal.stderr.contains("glaze"), "{refusal:?}");
        assert_eq!(refusal.failed(cause), code);
        fs::write(&path, whole).unwrap();
    }
    fs::remove_file(backup.join("vectors.ndjson")).unwrap();
    operator.restore(&backup, &["--force"]).await.failed("vectors.ndjson");
    operator.run(&["rollback"]).await.failed("nothing to roll back");
    assert_eq!(operator.content().await, before);
}

#[tokio::test]
async fn a_backup_saved_on_windows_is_not_damaged() {
    let (_scratch, operator) = Operator::with_sample().await;
    let backup = operator.create().await;
    let before = tables(&backup);
    for path in fs::read_dir(&backup).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&path).unwrap().replace('\n', "\r\n");
        fs::write(path, format!("\u{feff}{text}\r\n")).unwrap();
    }
    operator.restore(&backup, &["--force"]).await.ok();
    assert_eq!(operator.content().await, before);
}

/// Runs a command whose files may not pass `blocks` of 512 bytes. The write that would do so kills
/// the process on the spot, or if it `survives` fails as on a full disk.
async fn cramped(command: &Command, blocks: u32, survives: bool) -> Outcome {
    let (command, mut shell) = (command.as_std(), Command::new("sh"));
    let trap = if survives { "trap '' XFSZ;" } else { "" };
    shell.arg("-c").arg(format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" \"$@\""));
    shell.arg(command.get_program()).args(command.get_args()).env_clear();
    shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Outcome::of(&mut shell, "").await
}

fn unfinished(folder: &Path) -> usize {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with(".unfinished")).count()
}

#[tokio::test]
async fn a_full_disk_or_a_kill_in_a_restore_leaves_the_old_data() {
    let (_scratch, operator) = Operator::with_sample().await;
    let backup = operator.create().await;
    let restore = operator.command(&["restore", "--force", backup.to_str().unwrap()]);
    assert_eq!(cramped(&restore, 128, true).await.failed("cannot write"), 8);
    assert_eq!(unfinished(&operator.data), 0);
    assert_eq!(cramped(&restore, 128, false).await.code, None);
    assert_eq!(unfinished(&operator.data), 1);
    assert_eq!(operator.content().await, tables(&backup));

    let later = operator.with("SCRUBJAY_TEST_CLOCK_AHEAD", "25h");
    later.run(&["prune"]).await.ok();
    assert_eq!(unfinished(&later.data), 0);
}

#[tokio::test]
async fn a_backup_that_fails_leaves_nothing_that_passes_for_one() {
    let (scratch, operator) = Operator::with_sample().await;
    let create = operator.command(&["create"]);
    assert_eq!(cramped(&create, 1, true).await.failed("memories.ndjson"), 8);
    assert_eq!(cramped(&create, 1, false).await.code, None);
    assert_eq!(operator.run(&["list"]).await.ok(), "No backups.\n");
    operator.run(&["create", "--name", "../up"]).await.failed("not a path");
    let mistaken = Operator::at(scratch.path().join("elsewhere"));
    assert_eq!(mistaken.run(&["create"]).await.failed("there is no database"), 5);
}
