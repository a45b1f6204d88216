//! A client's file comes through unharmed.

use std::{
    fs,
    os::unix::fs::{MetadataExt as _, symlink},
};

use serde_json::json;

use super::{CODEX, CURSOR, REMOTE, connect, document};
use crate::harness::Home;

const JSON: &str = r#"// Ilse's servers
{
	"zoom": 1.50, /* naïve */
	"mcpServers": {
		// The kiln's sensors.
		"kiln": {"command": "kiln-mcp"}, // flaky
	},
	"a": "\u00e9"
}
"#;

const TOML: &str = r#"model = 'o3'   # for now
since = 2026-05-01

[mcp_servers.kiln]
command = "kiln-mcp"

[[hooks]]
note = """
two lines"""

[tui]
# theme = "dark"
"#;

#[tokio::test]
async fn every_line_survives_however_the_file_was_saved() {
    for (client, file, clean) in [("cursor", CURSOR, JSON), ("codex", CODEX, TOML)] {
        for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let (home, before) = (Home::new(), format!("{mark}{}", clean.replace('\n', line_end)));
            home.write(file, &before);
            connect(&home, client, &REMOTE).await.ok();

            let after = home.read(file);
            let mut lines = after.split_inclusive('\n');
            assert!(before.split_inclusive('\n').all(|old| lines.any(|new| new == old)), "{after}");
            assert_eq!(after.matches('\n').count(), after.matches(line_end).count(), "{after:?}");
            assert!(after.contains("acorn"), "{after}");
            assert!(!after.contains("\n "), "tabs became spaces: {after}");

            connect(&home, client, &["--remove"]).await.ok();
            assert_eq!(home.read(file), before);
        }
    }
}

#[tokio::test]
async fn a_second_run_leaves_the_very_file_in_place() {
    let home = Home::new();
    for (client, file) in [("cursor", CURSOR), ("codex", CODEX)] {
        connect(&home, client, &REMOTE).await.ok();
        let inode = home.path(file).metadata().unwrap().ino();
        assert!(connect(&home, client, &REMOTE).await.ok().contains("already connected"));
        assert_eq!(home.path(file).metadata().unwrap().ino(), inode);
    }
}

#[tokio::test]
async fn what_the_user_added_to_our_entry_stays() {
    let home = Home::new();
    let entry = json!({"command": "old", "timeout": 5, "env": {"SCRUBJAY_LOG": "warn"}});
    home.write(CURSOR, json!({"mcpServers": {"scrubjay": entry}}).to_string());
    connect(&home, "cursor", &["--token", "acorn"]).await.ok();
    let entry = &document(&home, CURSOR)["mcpServers"]["scrubjay"];
    assert_eq!(entry["timeout"], 5);
    assert_eq!(entry["env"], json!({"SCRUBJAY_LOG": "warn", "SCRUBJAY_TOKEN": "acorn"}));

    let table = |url, token| {
        format!(
            "[a]\n# b = 1\n\n[mcp_servers.scrubjay]\nurl = \"{url}\"  # ours\ntool_timeout_sec = 9\n\n\
             [mcp_servers.scrubjay.http_headers]\nAuthorization = \"Bearer {token}\"\n\n[z]\n"
        )
    };
    home.write(CODEX, table("https://old.example/mcp", "stale"));
    connect(&home, "codex", &REMOTE).await.ok();
    assert_eq!(home.read(CODEX), table("https://memory.example/mcp", "acorn"));
    connect(&home, "codex", &["--remove"]).await.ok();
    assert_eq!(home.read(CODEX), "[a]\n# b = 1\n\n[z]\n");
}

#[tokio::test]
async fn files_of_any_shape_take_an_entry_and_give_it_up() {
    let home = Home::new();
    for (client, file, before, kept) in [
        ("cursor", CURSOR, " \n", ""),
        ("cursor", CURSOR, "// none yet", "// none yet"),
        ("cursor", CURSOR, r#"{"a":1}"#, r#""a":1"#),
        ("codex", CODEX, "# none yet", "# none yet"),
        ("codex", CODEX, "mcp_servers = { kiln = { command = 'k' } }", "{ command = 'k' }"),
        ("codex", CODEX, "mcp_servers.kiln.command = 'k'\n", "mcp_servers.kiln.command = 'k'"),
        ("codex", CODEX, "[mcp_servers]\nscrubjay.command = 'old'\n", "[mcp_servers]"),
    ] {
        home.write(file, before);
        connect(&home, client, &REMOTE).await.ok();
        assert!(connect(&home, client, &REMOTE).await.ok().contains("already"), "{before}");
        connect(&home, client, &["--remove"]).await.ok();
        let after = home.read(file);
        assert!(after.contains(kept) && !after.contains("scrubjay"), "{after}");
    }
}

#[tokio::test]
async fn a_broken_file_is_left_alone_and_not_quoted() {
    let home = Home::new();
    let cases: [(_, _, &[u8], _); 8] = [
        ("cursor", CURSOR, b"{\n\"key\": \"marmalade\"\n\"b\": 2}", "not valid JSON"),
        ("cursor", CURSOR, b"{\"mcpServers\": {", "line 1"),
        ("cursor", CURSOR, b"[]", "does not hold an object"),
        ("cursor", CURSOR, b"{\"mcpServers\": []}", "`mcpServers`"),
        ("cursor", CURSOR, b"{\"mcpServers\": {}, \"mcpServers\": {}}", "given twice"),
        ("cursor", CURSOR, b"\xff\xfe{\0}\0", "UTF-16"),
        ("codex", CODEX, b"a = 1\nkey = \"marmalade", "line 2"),
        ("codex", CODEX, b"[[mcp_servers]]", "`mcp_servers`"),
    ];
    for (client, file, bytes, cause) in cases {
        home.write(file, bytes);
        let outcome = connect(&home, client, &[]).await;
        assert!(outcome.stderr.contains(file), "{outcome:?}");
        assert!(!outcome.stderr.contains("marmalade"), "{outcome:?}");
        assert_eq!(outcome.failed(cause), 2);
        assert_eq!(fs::read(home.path(file)).unwrap(), bytes);
    }
}

#[tokio::test]
async fn permissions_stay_until_the_file_holds_a_token() {
    let home = Home::new();
    home.write(CURSOR, "{}");
    home.set_mode(CURSOR, 0o444);
    connect(&home, "cursor", &[]).await.failed("read-only");
    assert_eq!(home.read(CURSOR), "{}");
    for (flags, mode) in [(&[][..], 0o664), (&REMOTE[..], 0o600), (&REMOTE[..], 0o600)] {
        home.set_mode(CURSOR, 0o664);
        connect(&home, "cursor", flags).await.ok();
        assert_eq!(home.mode(CURSOR), mode);
    }
    connect(&home, "codex", &REMOTE).await.ok();
    assert_eq!(home.mode(CODEX), 0o600);
    assert_eq!(home.path(".cursor").read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn a_link_stays_a_link_even_if_its_file_is_yet_to_be_made() {
    let home = Home::new();
    fs::create_dir(home.path(".cursor")).unwrap();
    symlink("../dotfiles/cursor.json", home.path(CURSOR)).unwrap();
    for (flags, sign) in [(&[][..], "--data"), (&REMOTE[..], "acorn")] {
        connect(&home, "cursor", flags).await.ok();
        assert!(home.path(CURSOR).is_symlink());
        assert!(home.read("dotfiles/cursor.json").contains(sign));
    }
}
