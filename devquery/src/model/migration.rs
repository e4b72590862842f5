//! Reading the problems of older snapshots, which have their cause and advice in one message.

use serde::Deserialize;

use super::{Problem, Severity};
use crate::base::ErrorKind;

/// A problem as any release has stored it.
#[derive(Deserialize)]
#[serde(expecting = "struct Problem")]
pub(super) struct StoredProblem {
    kind: ErrorKind,
    #[serde(default)]
    severity: Severity,
    message: String,
    cause: Option<String>,
    device: Option<String>,
    function: Option<String>,
    code: Option<u32>,
}

impl From<StoredProblem> for Problem {
    fn from(stored: StoredProblem) -> Self {
        let StoredProblem { kind, severity, message, cause, device, function, code } = stored;
        let cause = cause.or_else(|| cause_of_old_message(&message, code?));
        Self { kind, severity, message, cause, device, function, code }
    }
}

/// Takes the advice out of a message of the form `… (CODE) [FILE]: ADVICE (VERSIONS)`, in which the
/// file and the versions are optional. It goes by that form alone, so today's advice can change.
fn cause_of_old_message(message: &str, code: u32) -> Option<String> {
    let (_, after_code) = message.split_once(&format!("({code})"))?;
    let after_file = after_code.rsplit_once(']').map_or(after_code, |(_, rest)| rest);
    let advice = after_file.strip_prefix(": ")?;
    let versions = advice.find(" (").map_or("", |start| &advice[start..]);
    Some(format!("{}{versions}", message.strip_suffix(after_file)?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::base::{Api, Error};

    #[test]
    fn an_old_message_loses_only_its_advice() {
        for (code, message, cause) in [
            (15, "nvml:2: f returned LOST (15): look, then reset", "nvml:2: f returned LOST (15)"),
            (3, "f returned E (3) [/a]: (3)/b.so]: spawn", "f returned E (3) [/a]: (3)/b.so]"),
            (
                18,
                "f returned E (18) [/a.so]: reboot (kernel module 550.1, library 560.2)",
                "f returned E (18) [/a.so] (kernel module 550.1, library 560.2)",
            ),
            (999, "nvml:0: f returned E (999) [/a: b]", "nvml:0: f returned E (999) [/a: b]"),
            (35, "f returned the unknown code 35", "f returned the unknown code 35"),
        ] {
            let stored = json!({ "kind": "internal", "message": message, "code": code });
            let problem: Problem = serde_json::from_value(stored).unwrap();
            assert_eq!((&*problem.message, problem.cause()), (message, cause));
        }
    }

    #[test]
    fn every_code_survives_a_round_trip_with_or_without_its_stored_cause() {
        for api in [Api::Cuda, Api::Cudart, Api::Nvml] {
            for error in (1..1000).filter_map(|code| Error::from_code(api, "Init", code)) {
                let problem = Problem::from_error(Severity::Unusable, &error.with_detail("/a.so"))
                    .with_context("nvml:1: ")
                    .with_versions("library 560.2");
                let mut stored = serde_json::to_value(&problem).unwrap();
                assert_eq!(Problem::deserialize(&stored).unwrap(), problem);
                stored.as_object_mut().unwrap().remove("cause");
                assert_eq!(Problem::deserialize(&stored).unwrap(), problem);
            }
        }
    }
}
