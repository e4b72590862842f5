//! Repeats each call in the tour's snapshots through nvml-wrapper, on a patterned host.
//!
//! It must send the same arguments as devquery's wrapper did. Each number and text that it returns
//! must be one that was written, and under the same name where it keeps the header's.

mod calls;
mod device;
mod system;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use devquery_sim::{Call, Host};
use nvml_wrapper::Nvml;

const SNAPSHOTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../xtask/verify/tests/tour/snapshots");

/// The arguments of a call, without the room in buffers, which is each client's own choice.
fn arguments(call: &Call) -> Vec<(String, String)> {
    call.sent.iter().filter(|(name, _)| !name.starts_with('#')).cloned().collect()
}

/// Each call that one of devquery's wrappers made with success, once.
fn calls_of_the_tour() -> Vec<Call> {
    let mut calls = BTreeMap::new();
    for entry in fs::read_dir(SNAPSHOTS).unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        let lines = text.lines().filter_map(|line| line.trim_start().parse::<Call>().ok());
        let successes = lines.filter(|call| call.code == 0);
        calls.extend(successes.map(|call| ((call.function.clone(), arguments(&call)), call)));
    }
    calls.into_values().collect()
}

/// The numbers and texts that `Debug` shows, each with the field that it follows.
fn values_in(debug: &str) -> Vec<(String, String)> {
    let (mut values, mut field) = (Vec::new(), "");
    for (index, part) in debug.split('"').enumerate() {
        if index % 2 == 1 {
            values.push((field.to_owned(), format!("\"{part}\"")));
            continue;
        }
        for word in part.split([' ', ',', '(', ')', '[', ']']) {
            match word.strip_suffix(':') {
                Some(name) => field = name,
                None if word.parse::<i128>().is_ok() => values.push((field.into(), word.into())),
                None => {}
            }
        }
    }
    values
}

/// Whether `value` was written, under the name `field` if any output has that name.
fn was_written(field: &str, value: &str, calls: &[Call]) -> bool {
    let is_named = |path: &str| {
        path.rsplit('.').next().is_some_and(|it| it.eq_ignore_ascii_case(&field.replace('_', "")))
    };
    let all = calls.iter().flat_map(|call| call.written.iter().chain(&call.sent));
    let has_namesake = all.clone().any(|(path, _)| is_named(path));
    all.filter(|(path, _)| !has_namesake || is_named(path)).any(|(_, written)| {
        written == value || written.trim_matches(['[', ']']).split(' ').any(|it| it == value)
    })
}

#[test]
fn nvml_wrapper_makes_the_calls_of_the_tour() {
    let sim = Host::patterned().stage();
    let nvml = Nvml::builder().lib_path(sim.nvml_path().as_os_str()).init().unwrap();
    let (mut compared, mut values, mut differences) = (BTreeSet::new(), 0, Vec::new());
    let mut visited = BTreeSet::new();
    for ours in calls_of_the_tour() {
        let function = ours.function.clone();
        let result = calls::repeat(&nvml, &ours);
        let made = sim.take_transcript();
        let Some(result) = result.transpose() else { continue };
        visited.insert(function.clone());
        // It has no name for some arguments, and some calls needed another host.
        let Ok(result) = result.inspect_err(|error| eprintln!("{ours}: {error}")) else { continue };
        let theirs = made.iter().rfind(|call| call.function == function).map(arguments);
        if theirs != Some(arguments(&ours)) {
            differences.push(format!("{ours}: it sent {theirs:?}"));
        }
        let own = Vec::from_iter(made.into_iter().filter(|call| call.function == function));
        let returned = values_in(&result);
        for (field, value) in returned.iter().filter(|it| !was_written(&it.0, &it.1, &own)) {
            differences.push(format!("{function}: it returned {field} {value} in {result}"));
        }
        values += arguments(&ours).len() + returned.len();
        compared.insert(function);
    }
    differences.extend(visited.difference(&compared).map(|it| format!("{it}: never repeated")));
    eprintln!("compared: {compared:?}");
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    eprintln!("nvml-wrapper on the tour: {} functions, {values} values", compared.len());
    assert!(compared.len() >= 1, "only {} functions were compared", compared.len());
}
