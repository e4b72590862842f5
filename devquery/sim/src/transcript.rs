//! The record of NVML's calls on a patterned host: a file with a line for each, shared by every
//! process.

use std::{
    fmt,
    fs::File,
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::Path,
    str::FromStr,
    sync::{Mutex, PoisonError},
};

use anyhow::{Context, Error, Result};
use nvml_sys::nvmlReturn_t;

pub(crate) const FILE: &str = "transcript";

/// One finished call of NVML.
///
/// It is displayed as one line, which can be parsed again:
///
/// ```
/// let line = r#"nvmlDeviceGetName(device=gpu0, #length=96) -> SUCCESS {name="Tesla T4"}"#;
/// let call: devquery_sim::Call = line.parse().unwrap();
/// assert_eq!(call.sent[0], ("device".to_owned(), "gpu0".to_owned()));
/// assert_eq!(call.to_string(), line);
/// ```
///
/// A value is a number, a handle's name, quoted text, or several numbers or names as `[1 2]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The exported symbol.
    pub function: String,
    /// The arguments, and the fields of requests that were not zero, by name. A name that starts
    /// with `#` gives the room in a buffer.
    pub sent: Vec<(String, String)>,
    /// The result code.
    pub code: u32,
    /// The outputs, by name.
    pub written: Vec<(String, String)>,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({}) -> {}", self.function, join(&self.sent), code_name(self.code))?;
        if self.written.is_empty() { Ok(()) } else { write!(f, " {{{}}}", join(&self.written)) }
    }
}

impl FromStr for Call {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        parse(line).with_context(|| format!("{line:?} is not a call"))
    }
}

fn code_name(code: u32) -> String {
    match nvmlReturn_t(code).name() {
        Some(name) => name.trim_start_matches("NVML_").trim_start_matches("ERROR_").to_owned(),
        None => code.to_string(),
    }
}

fn join(values: &[(String, String)]) -> String {
    let values: Vec<_> = values.iter().map(|(name, value)| format!("{name}={value}")).collect();
    values.join(", ")
}

fn parse(line: &str) -> Option<Call> {
    let (function, rest) = line.split_once('(')?;
    let (sent, rest) = parse_values(rest, ')')?;
    let rest = rest.strip_prefix(" -> ")?;
    let (code, rest) = rest.split_once(" {").unwrap_or((rest, "}"));
    let mut known = nvmlReturn_t::ALL.iter().map(|code| code.0);
    let code = known.find(|&known| code_name(known) == code).or_else(|| code.parse().ok())?;
    let (written, rest) = parse_values(rest, '}')?;
    rest.is_empty().then(|| Call { function: function.to_owned(), sent, code, written })
}

/// Reads `name=value, …` up to `end`, and also returns what follows that.
fn parse_values(mut text: &str, end: char) -> Option<(Vec<(String, String)>, &str)> {
    let mut values = Vec::new();
    while !text.starts_with(end) {
        let (name, rest) = text.strip_prefix(", ").unwrap_or(text).split_once('=')?;
        let length = match rest.strip_prefix('"') {
            // A quote within text is written as `\x22`.
            Some(quoted) => quoted.find('"')? + 2,
            None => rest.find([',', end])?,
        };
        values.push((name.to_owned(), rest[..length].to_owned()));
        text = &rest[length..];
    }
    Some((values, &text[1..]))
}

/// One write to the end of the file, so that the lines of several threads do not mix.
pub(crate) fn append(folder: &Path, call: &Call) -> io::Result<()> {
    let mut file = File::options().append(true).create(true).open(folder.join(FILE))?;
    file.write_all(format!("{call}\n").as_bytes())
}

/// Remembers how many bytes have been taken.
#[derive(Debug, Default)]
pub(crate) struct Reader(Mutex<u64>);

impl Reader {
    pub(crate) fn take(&self, folder: &Path) -> Result<Vec<Call>> {
        let mut taken = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut file = match File::open(folder.join(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            file => file?,
        };
        let mut text = String::new();
        file.seek(SeekFrom::Start(*taken))?;
        file.read_to_string(&mut text)?;
        // A line that is still being written is left for the next time.
        text.truncate(text.rfind('\n').map_or(0, |end| end + 1));
        *taken += text.len() as u64;
        text.lines().map(str::parse).collect()
    }
}
