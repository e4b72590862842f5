//! The indented text of `nvidia-smi -q`.

use anyhow::{Context, Result, ensure};

use super::Node;

pub(super) fn parse(text: &str) -> Result<Node> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    lines.find(|(_, line)| line.contains("NVSMI LOG")).context("it has no NVSMI LOG banner")?;

    let mut root = Node::default();
    let mut open: Vec<(usize, Node)> = Vec::new();
    let mut heading = None;
    for (number, line) in lines {
        let indent = line.len() - line.trim_start().len();
        if let Some((above, number)) = heading.take() {
            ensure!(indent > above, "line {number} has neither a value nor lines under it");
        }
        // Once the GPUs have begun, only they start in the first column. The rest is a prompt.
        let in_gpu = open.first().is_some_and(|(_, top)| top.name == "gpu");
        if in_gpu && indent == 0 && !line.starts_with("GPU ") {
            break;
        }
        ensure!(!line.trim_end().contains(char::is_control), "line {number} is garbled");
        close(&mut root, &mut open, indent);
        let line = line.trim();
        let node = match line.split_once(": ").or(line.strip_suffix(':').zip(Some(""))) {
            Some((label, value)) => Node::new(label, value),
            None => {
                heading = Some((indent, number));
                match line.strip_prefix("GPU ").filter(|_| indent == 0) {
                    Some(address) => Node::new("gpu", address),
                    None => Node::new(line, ""),
                }
            }
        };
        open.push((indent, node));
    }
    ensure!(heading.is_none(), "it is cut off after a heading");
    close(&mut root, &mut open, 0);
    Ok(root)
}

/// Hands each open node that is indented at least this far to its parent.
fn close(root: &mut Node, open: &mut Vec<(usize, Node)>, indent: usize) {
    while let Some((_, node)) = open.pop_if(|(depth, _)| *depth >= indent) {
        open.last_mut().map_or(&mut *root, |(_, parent)| parent).children.push(node);
    }
}
