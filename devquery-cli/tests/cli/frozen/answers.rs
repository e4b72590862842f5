//! Every recorded command, on every recorded host.

use std::fs;

use devquery_sim::Host;
use serde_json::{Value, json};

use super::compare::losses;
use super::corrections::CORRECTIONS;
use super::{recordings, replay, snapshot};
use crate::harness::Run;

/// Stands for what the snapshot has at the same path.
const SAME: &str = "=";

fn hosts() -> Vec<String> {
    let names = fs::read_dir(recordings()).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter_map(|name| Some(name.to_str()?.strip_suffix(".json")?.to_owned())).collect()
}

/// The arguments of each command, with the answer that it has to give.
fn expected_answers(host: &str) -> Vec<(String, Value)> {
    let saved = serde_json::from_slice(&fs::read(snapshot(host)).unwrap()).unwrap();
    let text = fs::read_to_string(recordings().join(format!("{host}.answers.jsonl"))).unwrap();
    let mut answers = Vec::new();
    // The first line marks the file as generated.
    for line in text.lines().skip(1) {
        let mut answer: Value = serde_json::from_str(line).unwrap();
        let arguments = answer["arguments"].as_str().unwrap().to_owned();
        if let Some(document) = answer.get_mut("json") {
            expand(document, &saved);
        }
        for correction in CORRECTIONS {
            if correction.covers(host, &arguments) {
                correction.apply(&mut answer);
            }
        }
        answers.push((arguments, answer));
    }
    answers
}

fn expand(value: &mut Value, saved: &Value) {
    match value {
        Value::String(text) if text == SAME => *value = saved.clone(),
        Value::Object(object) => object.iter_mut().for_each(|(key, v)| expand(v, &saved[key])),
        Value::Array(items) => items.iter_mut().zip(0..).for_each(|(v, at)| expand(v, &saved[at])),
        _ => {}
    }
}

#[test]
fn no_command_loses_a_key_a_value_or_an_exit_code() {
    let sim = Host::named("no-driver").stage();
    let (mut failures, mut compared) = (Vec::new(), Vec::new());
    for host in hosts() {
        for (arguments, expected) in expected_answers(&host) {
            let run = Run::of(&mut replay(&sim, &host, &arguments));
            let answer = json!({
                "arguments": arguments,
                "exit": run.code,
                "json": serde_json::from_str::<Value>(&run.stdout).ok(),
                "lines": Vec::from_iter(run.stdout.split('\n')),
            });
            for loss in losses("", &expected, &answer) {
                failures.push(format!("{host}, `{arguments}`: {loss}"));
            }
            compared.push((host.clone(), arguments));
        }
    }
    assert!(failures.is_empty(), "see frozen/README.md\n{}", failures.join("\n"));
    assert_eq!(compared.len(), 15 * 34, "a recording is missing");
    for correction in CORRECTIONS {
        let corrected = compared.iter().filter(|(host, command)| correction.covers(host, command));
        assert_eq!(corrected.count(), correction.answers(), "{correction:?} names no recording");
    }
}
