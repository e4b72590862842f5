//! The tree that both forms of `nvidia-smi -q` are read into.

/// A heading, a value, or both.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    /// The label or the tag in lower case, with `_` for all but letters and digits.
    pub name: String,
    /// The text after the label, trimmed.
    pub value: String,
    /// What is nested in it.
    pub children: Vec<Node>,
}

impl Node {
    pub(super) fn new(label: &str, value: &str) -> Self {
        let words = label.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
        let name = Vec::from_iter(words).join("_").to_ascii_lowercase();
        Self { name, value: value.trim().to_owned(), children: Vec::new() }
    }

    /// Every node at `path`: names joined by `/`, each with its other spellings after a `|`.
    pub fn all(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |nodes, names| {
            let children = nodes.into_iter().flat_map(|node| &node.children);
            children.filter(|child| names.split('|').any(|name| name == child.name)).collect()
        })
    }

    /// The value of the first node at `path`.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.all(path).first().map(|node| node.value.as_str())
    }

    /// As [`text`](Self::text), or else the `N/A` that stands for a whole group on the way there.
    pub(crate) fn text_or_stand_in(&self, path: &str) -> Option<&str> {
        self.text(path).or_else(|| {
            let mut groups = path.match_indices('/').flat_map(|(end, _)| self.all(&path[..end]));
            let group = groups.find(|group| group.children.is_empty() && !group.value.is_empty());
            group.map(|group| group.value.as_str())
        })
    }
}
