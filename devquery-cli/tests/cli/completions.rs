use std::process::Command;

use crate::harness::{DEVQUERY, Run};

fn script(shell: &str) -> Run {
    Run::of(Command::new(DEVQUERY).args(["completions", shell]))
}

/// What bash offers at the end of `line`, from the function that the script registers.
fn offers(line: &str) -> Vec<String> {
    const COMPLETE: &str = r#"
        eval "$("$0" completions bash)"
        [[ $(complete -p devquery) =~ -F\ ([^ ]+) ]] || exit 1
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        "${BASH_REMATCH[1]}" "$1" "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo "${COMPREPLY[@]}""#;
    let bash = Run::of(Command::new("bash").args(["-c", COMPLETE, DEVQUERY]).args(line.split(' ')));
    let mut offers = Vec::from_iter(bash.exits(0).stdout.split_whitespace().map(str::to_owned));
    offers.sort();
    offers
}

#[test]
fn bash_completes_commands_flags_and_values() {
    for (line, expected) in [
        ("devquery w", &["watch", "workers"][..]),
        ("devquery --type ", &["cpu", "gpu", "tpu"]),
        ("devquery pick --min", &["--min-compute-capability", "--min-free"]),
        ("devquery --demo show --js", &["--json"]),
        ("devquery watch --format ", &["csv", "jsonl", "table"]),
        ("devquery completions z", &["zsh"]),
    ] {
        assert_eq!(offers(line), expected, "{line:?}");
    }
}

#[test]
fn each_shell_has_a_script_and_another_is_refused() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        script(shell).exits(0).prints("min-compute-capability");
    }
    script("csh").exits(2).says("bash, elvish, fish, powershell, zsh");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(Command::new(DEVQUERY).args(["completions", "bash"]).stdout(writer));
    assert_eq!(run.exits(0).stderr, "");
}
