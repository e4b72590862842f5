//! What a JSON value has lost.

use serde_json::{Value, json};

/// Each place where `new` lacks or changes a part of `old`, as a JSON pointer and what happened.
pub(super) fn losses(path: &str, old: &Value, new: &Value) -> Vec<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let of_key = |(key, old)| match new.get(key) {
                Some(new) => losses(&format!("{path}/{key}"), old, new),
                None => vec![format!("{path}/{key} is gone")],
            };
            old.iter().flat_map(of_key).collect()
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let pairs = old.iter().zip(new).enumerate();
            pairs.flat_map(|(at, (old, new))| losses(&format!("{path}/{at}"), old, new)).collect()
        }
        _ if old == new => Vec::new(),
        _ => vec![format!("{path} was {old}, and is {new}")],
    }
}

#[test]
fn only_a_new_key_is_no_loss() {
    let old = json!({"a": [{"b": null}], "c": 1});
    for (new, expected) in [
        (json!({"c": 1, "a": [{"b": null, "new": 1}], "new": 1}), None),
        (json!({"a": [{}], "c": 1}), Some("/a/0/b is gone")),
        (json!({"a": [{"b": 0}], "c": 1}), Some("/a/0/b was null, and is 0")),
        (json!({"a": [{"b": null}], "c": 1.0}), Some("/c was 1, and is 1.0")),
        (json!({"a": [], "c": 1}), Some(r#"/a was [{"b":null}], and is []"#)),
        (
            json!({"a": [{"b": null}, 2], "c": 1}),
            Some(r#"/a was [{"b":null}], and is [{"b":null},2]"#),
        ),
    ] {
        assert_eq!(losses("", &old, &new), Vec::from_iter(expected));
    }
}
