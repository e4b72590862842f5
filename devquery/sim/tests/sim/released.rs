//! The host files of release 0.1.0 keep loading. Their copies are never edited.

use std::{fs, path::PathBuf};

use devquery_sim::Host;
use toml::{Table, Value};

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released-0.1.0");

fn hosts() -> Vec<PathBuf> {
    let entries = fs::read_dir(format!("{RELEASED}/hosts")).unwrap();
    let hosts: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(hosts.len(), 19);
    hosts
}

/// Writes the keys of a released model, and of those that it builds on, into `gpu`.
fn spell_out(gpu: &mut Table, model: &Value) {
    let path = format!("{RELEASED}/models/{}.toml", model.as_str().unwrap());
    let model: Table = fs::read_to_string(path).unwrap().parse().unwrap();
    for (key, value) in &model {
        gpu.entry(key).or_insert_with(|| value.clone());
    }
    if let Some(base) = model.get("model") {
        spell_out(gpu, base);
    }
}

#[test]
fn released_hosts_load_and_stage_and_are_still_built_in() {
    for path in hosts() {
        let host = Host::load(&path).unwrap();
        assert_eq!(host.stage().host().name, path.file_stem().unwrap().to_str().unwrap());
        assert!(Host::names().any(|name| name == host.name), "{path:?}");
    }
}

#[test]
fn a_host_file_can_set_the_keys_of_released_models() {
    for path in hosts() {
        let mut file: Table = fs::read_to_string(&path).unwrap().parse().unwrap();
        let Some(Value::Array(gpus)) = file.get_mut("gpus") else { continue };
        let count = gpus.len();
        for gpu in gpus {
            let model = gpu["model"].clone();
            spell_out(gpu.as_table_mut().unwrap(), &model);
        }
        let host = Host::parse(&file.to_string());
        assert_eq!(host.unwrap_or_else(|error| panic!("{path:?}: {error:#}")).gpus.len(), count);
    }
}
