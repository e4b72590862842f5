//! Files, folders and links, described in memory.

use std::{collections::BTreeMap, fmt};

use anyhow::{Result, bail, ensure};

/// The entries of a folder, by name.
#[derive(Default, PartialEq)]
pub(super) struct Tree(pub BTreeMap<String, Entry>);

#[derive(PartialEq)]
pub(super) enum Entry {
    Folder(Tree),
    File(Vec<u8>),
    /// A file that may be a hard link to an equal one, which is quicker to make.
    Shared(String),
    Link(String),
    /// An empty file that all can read and write, as they can the driver's device nodes.
    Node,
}

impl Tree {
    pub(super) fn folder(&mut self, path: &str) -> Result<()> {
        self.descend(path.split('/')).map(drop)
    }

    /// Adds a file with `text` and a final newline.
    pub(super) fn file(&mut self, path: &str, text: impl fmt::Display) -> Result<()> {
        self.insert(path, Entry::File(format!("{text}\n").into()))
    }

    /// As [`file`](Self::file), for an [`Entry::Shared`].
    pub(super) fn shared(&mut self, path: &str, text: impl fmt::Display) -> Result<()> {
        self.insert(path, Entry::Shared(format!("{text}\n")))
    }

    /// Adds a file with exactly `text`, in place of any that was there. The path may cross links.
    pub(super) fn replace(&mut self, path: &str, text: &str) -> Result<()> {
        self.insert(&self.resolve(path), Entry::File(text.into()))
    }

    pub(super) fn link(&mut self, path: &str, target: &str) -> Result<()> {
        ensure!(self.get(path.split('/')).is_none(), "{path:?} is used twice");
        self.insert(path, Entry::Link(target.to_owned()))
    }

    /// An empty plain file stands for a device node, which only root could create.
    pub(super) fn node(&mut self, name: &str) -> Result<()> {
        self.insert(&format!("dev/{name}"), Entry::Node)
    }

    /// Adds `entry`, and the folders above it.
    pub(super) fn insert(&mut self, path: &str, entry: Entry) -> Result<()> {
        let mut names = path.split('/');
        let name = names.next_back().unwrap_or_default();
        ensure!(!matches!(name, "" | "."), "{path:?} names no file");
        let replaced = self.descend(names)?.0.insert(name.to_owned(), entry);
        ensure!(!matches!(replaced, Some(Entry::Folder(_))), "{path:?} is a folder");
        Ok(())
    }

    fn descend<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Result<&mut Self> {
        let mut folder = self;
        for name in names {
            match folder.0.entry(name.to_owned()).or_insert(Entry::Folder(Self::default())) {
                Entry::Folder(inner) => folder = inner,
                _ => bail!("{name:?} is not a folder"),
            }
        }
        Ok(folder)
    }

    fn get<'a>(&self, mut names: impl Iterator<Item = &'a str>) -> Option<&Entry> {
        let first = self.0.get(names.next()?)?;
        names.try_fold(first, |entry, name| match entry {
            Entry::Folder(folder) => folder.0.get(name),
            _ => None,
        })
    }

    /// Follows the links to folders in `path`. All of those start with `..`, as in sysfs.
    fn resolve(&self, path: &str) -> String {
        let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
        let mut names = Vec::new();
        for name in folders.split('/').filter(|name| !matches!(*name, "" | ".")) {
            names.push(name);
            if let Some(Entry::Link(target)) = self.get(names.iter().copied())
                && target.starts_with("..")
            {
                names.pop();
                for step in target.split('/') {
                    if step == ".." {
                        names.pop();
                    } else {
                        names.push(step);
                    }
                }
            }
        }
        names.push(file);
        names.join("/")
    }
}

/// Leaves out the contents, which include whole libraries.
impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
