//! The XML of `nvidia-smi -q -x`.

use anyhow::{Context, Result, ensure};
use roxmltree::{Document, ParsingOptions};

use super::Node;

/// The document without the lines that were pasted around it, if the output is XML.
pub(super) fn find(output: &str) -> Option<&str> {
    const END: &str = "</nvidia_smi_log>";
    let start = ["<?xml", "<!DOCTYPE", "<nvidia_smi_log"].iter().find_map(|tag| output.find(tag));
    let document = &output[start.or(output.starts_with('<').then_some(0))?..];
    Some(document.rfind(END).map_or(document, |end| &document[..end + END.len()]))
}

pub(super) fn parse(text: &str) -> Result<Node> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).context("its XML is broken")?;
    let root = document.root_element();
    ensure!(root.has_tag_name("nvidia_smi_log"), "its root element is not nvidia_smi_log");
    Ok(convert(root))
}

fn convert(element: roxmltree::Node<'_, '_>) -> Node {
    let value = element.attribute("id").or(element.text()).unwrap_or("");
    let children = element.children().filter(roxmltree::Node::is_element).map(convert).collect();
    Node { children, ..Node::new(element.tag_name().name(), value) }
}
