//! Labelled values, one to a line.

use std::fmt::Display;

use devquery::Reading;

use super::escape_controls;

/// A label and its value.
pub(crate) type Line = (String, String);

/// The value or the reason that there is none, if the reading was asked for.
pub(crate) fn line(label: &str, reading: Reading<impl Display>) -> Option<Line> {
    reading.is_asked().then(|| (label.to_owned(), reading.to_string()))
}

/// Headings, and below each its lines, with all the values in one column.
#[derive(Default)]
pub(crate) struct Sheet {
    lines: Vec<(String, Option<String>)>,
    indent: usize,
}

impl Sheet {
    pub(crate) fn heading(&mut self, text: impl Display) {
        let text = escape_controls(text);
        self.indent = text.len() - text.trim_start().len() + 2;
        self.lines.push((text, None));
    }

    pub(crate) fn add(&mut self, lines: impl IntoIterator<Item = Line>) {
        let indent = " ".repeat(self.indent);
        self.lines.extend(
            lines
                .into_iter()
                .map(|(label, value)| (format!("{indent}{label}"), Some(escape_controls(value)))),
        );
    }

    pub(crate) fn finish(self) -> String {
        let labels = self.lines.iter().filter(|(_, value)| value.is_some());
        let width = labels.map(|(label, _)| label.len()).max().unwrap_or(0);
        let lines = self.lines.iter().map(|(label, value)| match value {
            Some(value) => format!("{label:width$}  {value}\n"),
            None => format!("{label}\n"),
        });
        lines.collect()
    }
}
