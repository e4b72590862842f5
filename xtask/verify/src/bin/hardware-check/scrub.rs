//! Keeping what identifies a host or a person out of the report.
//!
//! [`Inventory::redacted`] covers only an inventory, and does not know who runs the check.

use std::cmp::Reverse;
use std::path::Path;
use std::{env, fs};

use devquery::{Inventory, Metric};
use serde_json::Value;

use crate::unix;

/// Names that identify nobody, and without which the report could not be read.
const COMMON_NAMES: [&str; 3] = ["cuda", "gpu", "nvidia"];

/// Each secret with its stand-in, longest first.
pub(crate) struct Scrubber(Vec<(String, &'static str)>);

impl Scrubber {
    pub(crate) fn new(inventory: Option<&Inventory>) -> Self {
        let mut hosts = Vec::from_iter(fs::read_to_string("/proc/sys/kernel/hostname"));
        hosts.extend(env::var("HOSTNAME"));
        hosts.extend(inventory.and_then(|inventory| inventory.host.name.clone()));
        let short = hosts.iter().filter_map(|name| Some(name.split_once('.')?.0.to_owned()));
        hosts.extend(Vec::from_iter(short));

        let (mut users, mut serials, mut uuids) = (own_names(), Vec::new(), Vec::new());
        for device in inventory.iter().flat_map(|inventory| inventory.devices()) {
            serials.extend(device.metrics.get(Metric::Serial).value().map(ToString::to_string));
            let bytes = device.uuid.get().map(|uuid| devquery::Uuid::gpu(*uuid.as_bytes()));
            uuids.extend(bytes.map(|uuid| uuid.to_string().replace("GPU-", "")));
            users.extend(device.reserved_by.as_ref().and_then(|holder| holder.user.clone()));
            let processes = device.processes.get().into_iter().flatten();
            users.extend(processes.filter_map(|process| process.user.get().cloned()));
        }
        // A user without a name is a number, and some boards have the serial "0".
        users.retain(|user| user.parse::<u32>().is_err());
        serials.retain(|serial| serial.len() > 4);
        Self::of([(hosts, "HOST"), (users, "USER"), (serials, "SERIAL"), (uuids, "UUID")])
    }

    fn of(kinds: impl IntoIterator<Item = (Vec<String>, &'static str)>) -> Self {
        let mut secrets = Vec::new();
        for (names, stand_in) in kinds {
            secrets.extend(names.iter().map(|name| (name.trim().to_owned(), stand_in)));
        }
        secrets.retain(|(name, _)| !name.is_empty() && !COMMON_NAMES.contains(&name.as_str()));
        secrets.sort_by_key(|(name, _)| Reverse(name.len()));
        Self(secrets)
    }

    /// Removes the known secrets, and anything else that has the form of a UUID or its start.
    pub(crate) fn text(&self, text: &str) -> String {
        self.known(&without_uuids(text))
    }

    /// Scrubs the paths and messages of a redacted snapshot. Its single words are stand-ins or
    /// keywords, and it would not load without them.
    pub(crate) fn snapshot(&self, value: &mut Value) {
        match value {
            Value::String(text) if text.contains(['/', ' ', '=']) => *text = self.known(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.snapshot(item)),
            Value::Object(object) => object.values_mut().for_each(|item| self.snapshot(item)),
            _ => {}
        }
    }

    fn known(&self, text: &str) -> String {
        let replace = |text: String, (secret, stand_in): &(String, &str)| {
            let (mut result, mut copied) = (String::new(), 0);
            for (start, _) in text.match_indices(secret.as_str()) {
                let end = start + secret.len();
                if !text[..start].ends_with(char::is_alphanumeric)
                    && !text[end..].starts_with(char::is_alphanumeric)
                {
                    result.extend([&text[copied..start], stand_in]);
                    copied = end;
                }
            }
            result + &text[copied..]
        };
        self.0.iter().fold(text.to_owned(), replace)
    }
}

/// What the person who runs the check is called.
fn own_names() -> Vec<String> {
    let variables = ["USER", "LOGNAME", "SUDO_USER"];
    let mut names = Vec::from_iter(variables.into_iter().flat_map(env::var));
    let home = env::var_os("HOME").unwrap_or_default();
    names.extend(Path::new(&home).file_name().map(|name| name.to_string_lossy().into_owned()));
    let (passwd, id) = (fs::read_to_string("/etc/passwd").unwrap_or_default(), unix::user_id());
    let own = passwd.lines().filter(|line| line.split(':').nth(2) == Some(&id.to_string()));
    names.extend(own.filter_map(|line| line.split(':').next()).map(str::to_owned));
    names
}

fn without_uuids(text: &str) -> String {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '-';
    let is_hex = |group: &&str| !group.is_empty() && group.bytes().all(|b| b.is_ascii_hexdigit());
    let mut result = String::new();
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        let groups = Vec::from_iter(word.split('-'));
        let is_uuid = groups.windows(2).any(|pair| {
            let starts = matches!(pair[0], "GPU" | "MIG") || pair[0].len() == 8 && is_hex(&pair[0]);
            starts && is_hex(&pair[1])
        });
        result.extend([if is_uuid { "UUID" } else { word }, &piece[word.len()..]]);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_other_words_stay() {
        let names = |names: &[&str]| Vec::from_iter(names.iter().map(ToString::to_string));
        let scrubber =
            Scrubber::of([(names(&["n1", "n1.lab"]), "HOST"), (names(&["al", "nvidia"]), "USER")]);
        for (text, scrubbed) in [
            ("/scratch/al/al_env/all on n1.lab, n1", "/scratch/USER/USER_env/all on HOST, HOST"),
            ("nvidia-smi on n10: MIG-capable é", "nvidia-smi on n10: MIG-capable é"),
            ("GPU-a0,MIG-GPU-00112233-4455-6677-8899-aabbccddeeff/1/0", "UUID,UUID/1/0"),
            ("(00112233-4455-6677-8899-AABBCCDDEEFF)", "(UUID)"),
        ] {
            assert_eq!(scrubber.text(text), scrubbed);
        }
    }
}
