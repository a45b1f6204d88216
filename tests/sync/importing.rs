//! `scrubjay import` of topics.

use serde_json::json;

use super::{Notes, files, put, stored, stored_index, topic};
use crate::harness::one_user;

#[tokio::test]
async fn a_folder_comes_back_as_it_went_in() {
    let (deployment, ilse) = one_user().await;
    let source = Notes::new(&deployment, &ilse, "hive/.neoism/memory");
    source.write("frames.md", topic("frames", "Wire them."));
    source
        .write("queens.md", topic("queens", "Mark them.").replace("origin", "owner: Ilse\norigin"));
    let lines = "\n- [queens](queens.md) - About queens\n- [frames](frames.md) - About frames\n";
    source.write("MEMORY.md", stored_index(&ilse, "hive").await + lines);
    let before = files(&source.path);

    ilse.cli(&["import", source.path.to_str().unwrap()]).await.ok();
    assert_eq!(files(&source.path), before);
    let copy = Notes::new(&deployment, &ilse, "copy");
    copy.changes().await;
    assert_eq!(copy.names(), source.names());
    assert_eq!(copy.read("frames.md"), source.read("frames.md"));
    assert!(copy.read("queens.md").contains("owner: Ilse"));
    assert_eq!(copy.read("MEMORY.md"), source.read("MEMORY.md"));
    assert!(source.changes().await.is_empty());
}

#[tokio::test]
async fn a_vault_drops_what_is_there_and_numbers_what_differs() {
    let (deployment, ilse) = one_user().await;
    put(&ilse, "frames.md", &topic("frames", "Wire them.")).await;
    put(&ilse, "queens.md", &topic("queens", "Mark them.")).await;
    put(&ilse, "MEMORY.md", "Ask Odile.\n").await;
    let vault = Notes::new(&deployment, &ilse, "vault");
    vault.write("Shopping.md", "No topic.");
    vault.write("Memory/Old/deep.md", "No topic.");
    vault.write("Memory/frames.md", topic("frames", "Wire them.").replace('\n', "\r\n"));
    vault.write("Memory/queens.md", topic("queens", "Clip them."));
    vault.write("Memory/MEMORY.md", "Ask Odile.\nAsk Wim.\n- [Gone](gone.md) - It is gone\n");
    vault.write("Memory/Personal/tea.md", "Green.");
    vault.write("Personal/Memory/tea.md", "Black.");
    let import = async |flags: &[&str]| {
        let arguments = ["import", vault.path.to_str().unwrap(), "-p", "hive", "--json"];
        ilse.cli(&[&arguments, flags].concat()).await.json()
    };

    assert_eq!(import(&["--dry-run"]).await["added"]["topics"], 3);
    let report = import(&[]).await;
    assert_eq!((&report["added"]["topics"], &report["already_present"]), (&json!(3), &json!(1)));
    let shared = stored(&ilse, "hive").await;
    assert!(shared.keys().eq(["frames.md", "queens.md", "queens_imported_1.md"]));
    assert!(shared["queens_imported_1.md"].contains("Clip them."));
    let private = stored(&ilse, "").await;
    assert!(
        private["tea.md"].contains("Green.") && private["tea_imported_1.md"].contains("Black.")
    );
    let index = stored_index(&ilse, "hive").await;
    let counts = ["Ask Odile.", "Ask Wim.", "(queens_imported_1.md)", "gone.md"];
    assert_eq!(counts.map(|line| index.matches(line).count()), [1, 1, 1, 0], "{index}");

    let again = import(&[]).await;
    assert_eq!((again["added"].get("topics"), &again["already_present"]), (None, &json!(4)));
}
