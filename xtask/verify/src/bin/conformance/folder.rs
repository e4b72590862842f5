//! Sorts the files of a folder into captures and the rest.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::records::decode;

/// The words with which `SOURCES.md` marks a file as not raw.
const MARKS: [&str; 4] = ["EDITED", "SYNTHETIC", "REDUCED", "DERIVED"];

pub(crate) struct Entry {
    /// The path below the folder.
    pub(crate) name: String,
    pub(crate) kind: Kind,
}

pub(crate) enum Kind {
    /// One machine, of which at least one record exists.
    Capture {
        smi: Option<PathBuf>,
        device_query: Option<PathBuf>,
    },
    Edited,
    Other,
}

/// Every file, by name. A deviceQuery that has a `-q` beside it is part of that one's entry.
pub(crate) fn survey(folder: &Path) -> Result<Vec<Entry>> {
    ensure!(folder.is_dir(), "{folder:?} is not a folder");
    let sources = folder.join("SOURCES.md");
    let sources = if sources.exists() { read(&sources)? } else { String::new() };

    let (mut entries, mut device_queries) = (Vec::new(), Vec::new());
    let is_shown = |file: &DirEntry| !file.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
    for file in walk.into_iter().filter_entry(is_shown) {
        let path = file?.into_path();
        if !path.is_file() {
            continue;
        }
        let name = path.strip_prefix(folder)?.to_string_lossy().into_owned();
        let (lower, text) = (file_name(&path).to_lowercase(), read(&path)?);
        let kind = if is_edited(&sources, &name) {
            Kind::Edited
        } else if lower.ends_with(".md") {
            Kind::Other
        } else if is_smi(&lower, &text) {
            Kind::Capture { smi: Some(path), device_query: None }
        } else if lower.contains("devicequery") || text.contains("CUDA Device Query") {
            device_queries.push((name, path));
            continue;
        } else {
            Kind::Other
        };
        entries.push(Entry { name, kind });
    }

    for (name, path) in device_queries {
        let partner = entries.iter_mut().find_map(|entry| match &mut entry.kind {
            Kind::Capture { smi: Some(smi), device_query: slot @ None } => {
                (machine(smi) == machine(&path)).then_some(slot)
            }
            _ => None,
        });
        match partner {
            Some(slot) => *slot = Some(path),
            None => {
                let kind = Kind::Capture { smi: None, device_query: Some(path) };
                entries.push(Entry { name, kind });
            }
        }
    }
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {path:?}"))?;
    Ok(decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned()))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the file's own line, which starts with its path, has one of the marks.
fn is_edited(sources: &str, name: &str) -> bool {
    let start = format!("- `{name}`");
    let mut remarks = sources.lines().filter_map(|line| line.strip_prefix(&start));
    remarks.any(|remark| remark.split(|c: char| !c.is_alphabetic()).any(|w| MARKS.contains(&w)))
}

/// Any one sign is enough, so that a damaged capture fails and is not passed over.
fn is_smi(file_name: &str, text: &str) -> bool {
    let signs =
        ["NVSMI LOG", "Attached GPUs", "FB Memory Usage", "nvidia_smi_log", "<fb_memory_usage>"];
    signs.iter().any(|sign| text.contains(sign))
        || text.trim().is_empty()
        || text.contains(['\0', char::REPLACEMENT_CHARACTER]) && file_name.ends_with(".txt")
        || text.starts_with("####") && file_name.ends_with(".txt")
        || file_name.contains("smi-q")
        || file_name.ends_with(".xml") && !text.contains("</")
}

/// What `A.smi-q.txt`, `A_nvidia-smi.log`, `A.xml` and `A-deviceQuery.txt` have in common.
fn machine(path: &Path) -> (Option<&Path>, Vec<String>) {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_tag =
        |word: &&str| ["nvidia", "smi", "q", "x", "devicequery", "devicequerydrv"].contains(word);
    let words = stem.split(['.', '_', '-', ' ']).filter(|word| !is_tag(word));
    (path.parent(), words.map(str::to_owned).collect())
}
