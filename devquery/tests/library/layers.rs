//! The library's layers, read from its source.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The top-level modules of each layer, from the bottom up.
const LAYERS: [&[&str]; 9] = [
    &["base"],
    &["ffi", "locate", "cuda", "cudart", "nvml"],
    &["model"],
    &["host"],
    &["judge"],
    &["collect"],
    &["helper"],
    &["engine"],
    &["facade"],
];

/// The modules that only compute, and the words that would show them doing more.
const PURE: [&str; 3] = ["base", "model", "judge"];
const EFFECTS: [&str; 14] = [
    "fs",
    "env",
    "io",
    "net",
    "thread",
    "libc",
    "Command",
    "Instant",
    "Sysroot",
    "Locations",
    "Nvml::",
    "crate::host",
    "now()",
    "println",
];

struct Source {
    path: PathBuf,
    module: String,
    layer: usize,
    /// Without comments, string contents and unit tests.
    code: String,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        let module = path.split(['/', '.']).next().unwrap().to_owned();
        let layer = layer_of(&module).unwrap_or_else(|| panic!("{path} is in no layer"));
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines: Vec<_> =
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let code = lines.join("\n").replace("\\\"", "").replace("'\"'", "");
        Self { path: path.into(), module, layer, code: code.split('"').step_by(2).collect() }
    }

    /// Whether `word` occurs, and not as part of a longer name.
    fn has(&self, word: &str) -> bool {
        self.code.match_indices(word).any(|(at, _)| {
            let (before, after) = (&self.code[..at], &self.code[at + word.len()..]);
            let goes_on = word.ends_with(is_in_name) && after.starts_with(is_in_name);
            !before.ends_with(is_in_name) && !goes_on
        })
    }

    /// The name after each `prefix`.
    fn names_after<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.code.split(prefix).skip(1).map(first_name)
    }

    fn imports_against_the_layers(&self) -> Vec<String> {
        let is_allowed = |name: &&str| layer_of(name).is_some_and(|layer| layer <= self.layer);
        let mut found: Vec<_> = (self.names_after("crate::").filter(|name| !is_allowed(name)))
            .map(|name| format!("{}: crate::{name}", self.path.display()))
            .collect();
        let depth = self.path.components().count() - usize::from(self.path.ends_with("mod.rs"));
        if self.code.contains(&"super::".repeat(depth)) {
            found.push(format!("{}: super:: reaches lib.rs", self.path.display()));
        }
        found
    }

    /// The type and the name of each method in an `impl` block that is not of a trait.
    fn methods(&self) -> Vec<(&str, &str)> {
        let blocks = self.code.split("\nimpl ").skip(1);
        let blocks = blocks.filter_map(|rest| rest.split("\n}").next()?.split_once('{'));
        (blocks.filter(|(head, _)| !head.contains(" for ")))
            .flat_map(|(head, body)| {
                body.split("fn ").skip(1).map(|rest| (first_name(head), first_name(rest)))
            })
            .collect()
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn first_name(text: &str) -> &str {
    text.split(|c| !is_in_name(c)).next().unwrap()
}

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

fn library() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut sources, mut pending) = (Vec::new(), vec![root.clone()]);
    while let Some(path) = pending.pop() {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
        if path.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if name.ends_with(".rs") && name != "lib.rs" && !name.ends_with("tests.rs") {
            sources.push(Source::new(name, &fs::read_to_string(&path).unwrap()));
        }
    }
    assert!(sources.len() > 100);
    sources
}

/// A later layer can add a method to an earlier one's type, and calling that needs no import.
fn calls_against_the_layers(sources: &[Source]) -> Vec<String> {
    // These are the standard library's names too.
    const COMMON: [&str; 2] = ["find", "source"];
    let mut found = Vec::new();
    for layer in 0..LAYERS.len() {
        let known = || sources.iter().filter(move |source| source.layer <= layer);
        let functions: BTreeSet<_> = known().flat_map(|source| source.names_after("fn ")).collect();
        let declarations = ["struct ", "enum ", "whole "];
        let types: BTreeSet<_> = known()
            .flat_map(|source| declarations.iter().flat_map(|it| source.names_after(it)))
            .collect();
        let later = sources.iter().filter(|source| source.layer > layer);
        for (owner, method) in later.flat_map(Source::methods) {
            if types.contains(owner) && !functions.contains(method) && !COMMON.contains(&method) {
                let spellings = [format!(".{method}("), format!("{owner}::{method}")];
                let callers = known().filter(|source| source.layer == layer);
                let callers =
                    callers.filter(|source| spellings.iter().any(|it| source.code.contains(it)));
                found.extend(
                    callers.map(|source| format!("{}: {owner}::{method}", source.path.display())),
                );
            }
        }
    }
    found
}

#[test]
fn each_layer_imports_only_from_those_below_it_and_by_the_real_path() {
    let found: Vec<_> = library().iter().flat_map(Source::imports_against_the_layers).collect();
    assert_eq!(found, [""; 0]);
}

#[test]
fn no_layer_calls_a_method_that_a_later_one_adds() {
    assert_eq!(calls_against_the_layers(&library()), [""; 0]);
}

#[test]
fn plain_data_and_the_judges_do_no_input_or_output() {
    for source in library().iter().filter(|source| PURE.contains(&source.module.as_str())) {
        let effects = EFFECTS.iter().filter(|word| source.has(word));
        assert_eq!(effects.collect::<Vec<_>>(), [&""; 0], "{}", source.path.display());
    }
}

#[test]
fn each_way_round_the_layers_is_caught() {
    for (path, code, is_caught) in [
        ("model/gpu.rs", "use crate::base::Uuid; use super::Link;", false),
        ("model/gpu.rs", "/// [`Query`](crate::Query)", false),
        ("model/gpu.rs", "use crate::engine::Mode;", true),
        ("model/gpu.rs", "use crate::Uuid;", true),
        ("model/gpu.rs", "use crate::{base::Uuid, host};", true),
        ("model/gpu.rs", "let it = crate::host::tpu::list(root);", true),
        ("model/gpu.rs", "use super::super::Query;", true),
        ("model/mod.rs", "use super::Query;", true),
    ] {
        let found = Source::new(path, code).imports_against_the_layers();
        assert_eq!(!found.is_empty(), is_caught, "{code}");
    }
    let sources = [
        Source::new("model/gpu.rs", "pub struct Gpu; fn name(gpu: Gpu) { gpu.pin(); }"),
        Source::new("facade/pinning.rs", "\nimpl Gpu {\n    fn pin(&self) {}\n}"),
    ];
    assert_eq!(calls_against_the_layers(&sources), ["model/gpu.rs: Gpu::pin"]);
}
