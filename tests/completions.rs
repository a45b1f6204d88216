//! `scrubjay completions`.

use tokio::process::Command;

use crate::harness::{Home, Outcome};

#[tokio::test]
async fn bash_completes_a_command_and_a_clients_name() {
    let script = Home::new().run(&["completions", "bash"]).await.ok();
    for (typed, offer) in [("doc", "doctor\n"), ("connect claude-d", "claude-desktop\n")] {
        let press_tab = format!(
            "COMP_WORDS=(scrubjay {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _scrubjay scrubjay ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}
             echo ${{COMPREPLY[@]}}"
        );
        let outcome = Outcome::of(&mut Command::new("bash"), &(script.clone() + &press_tab)).await;
        assert_eq!(outcome.ok(), offer);
    }
}

#[tokio::test]
async fn every_other_shell_has_a_script() {
    let home = Home::new();
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(home.run(&["completions", shell]).await.ok().contains("doctor"), "{shell}");
    }
    assert_eq!(home.run(&["completions", "csh"]).await.failed("possible values"), 2);
}
