//! Taking what identifies a host or a person out of an inventory.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use crate::base::Reading;
use crate::model::Inventory;

impl Inventory {
    /// A copy for a bug report. The host's name, users, commands, container ids, serials and UUIDs
    /// are replaced, each by the same stand-in wherever it occurs, so masks still select the same
    /// devices. Paths lose user and host names, and are otherwise kept.
    ///
    /// ```
    /// let host = devquery::Inventory::demo();
    /// let redacted = host.redacted();
    /// assert_ne!(redacted.gpus[0].uuid, host.gpus[0].uuid);
    /// assert_eq!(redacted.gpus[0].name, host.gpus[0].name);
    /// ```
    #[must_use]
    pub fn redacted(&self) -> Self {
        let mut redactor = Redactor::of(self);
        let mut copy = self.clone();
        copy.host.name = copy.host.name.map(|name| redactor.stand_in("host", &name));
        copy.for_each_device(|device| {
            let serial = device
                .metrics
                .get(crate::model::Metric::Serial)
                .map(|serial| redactor.stand_in("serial", &serial.to_string()));
            device.metrics.set(crate::model::Metric::Serial, serial.map(Into::into));
            if let Some(holder) = &mut device.reserved_by {
                holder.user = holder.user.take().map(|user| redactor.stand_in("user", &user));
                holder.command =
                    holder.command.take().map(|command| redactor.stand_in("command", &command));
            }
            let Reading::Value(processes) = &mut device.processes else { return };
            for process in processes {
                let fields = [
                    ("user", &mut process.user),
                    ("program", &mut process.name),
                    ("command", &mut process.command),
                    ("container", &mut process.container),
                ];
                for (kind, field) in fields {
                    *field = field.as_ref().map(|text| redactor.stand_in(kind, text));
                }
            }
        });

        // UUIDs and names also turn up in messages, masks and paths, wherever those are.
        let mut json = serde_json::to_value(copy).expect("an inventory is plain data");
        // The first pass learns users from home folders, and the second replaces them everywhere.
        redactor.walk(&mut json.clone());
        redactor.walk(&mut json);
        serde_json::from_value(json).expect("each text keeps its form")
    }
}

struct Redactor {
    /// Made from the real UUIDs, so that one host always gets the same stand-ins, and nobody who
    /// lacks them can undo it.
    key: DefaultHasher,
    stand_ins: HashMap<(&'static str, String), String>,
    counts: HashMap<&'static str, usize>,
}

impl Redactor {
    fn of(inventory: &Inventory) -> Self {
        let mut key = DefaultHasher::new();
        inventory.devices().for_each(|device| device.uuid.get().hash(&mut key));
        (&inventory.environment.mask, &inventory.host.name).hash(&mut key);
        Self { key, stand_ins: HashMap::new(), counts: HashMap::new() }
    }

    /// `user1`, `user2` and so on.
    fn stand_in(&mut self, kind: &'static str, original: &str) -> String {
        let next = || {
            let count = self.counts.entry(kind).or_default();
            *count += 1;
            format!("{kind}{count}")
        };
        self.stand_ins.entry((kind, original.to_owned())).or_insert_with(next).clone()
    }

    fn walk(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.paths(&self.uuids(text)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(item)),
            Value::Object(object) => object.values_mut().for_each(|item| self.walk(item)),
            _ => {}
        }
    }

    /// Replaces each UUID in `text`, and each start of one that has its `GPU-` or `MIG-`.
    fn uuids(&self, text: &str) -> String {
        let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '-';
        let mut result = String::with_capacity(text.len());
        for piece in text.split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator);
            let prefixes = ["MIG-GPU-", "MIG-", "GPU-"];
            let hex = prefixes
                .iter()
                .find_map(|prefix| crate::base::text::strip_prefix_ignore_case(word, prefix));
            let hex = hex.or(word.parse::<crate::base::Uuid>().is_ok().then_some(word));
            match hex.filter(|hex| hex.chars().all(|c| c.is_ascii_hexdigit() || c == '-')) {
                Some(hex) => result.extend([
                    &word[..word.len() - hex.len()],
                    &self.scramble(hex),
                    &piece[word.len()..],
                ]),
                None => result += piece,
            }
        }
        result
    }

    /// Each digit is shifted by a hash of those before it, so a prefix stays a prefix.
    fn scramble(&self, hex: &str) -> String {
        let mut hasher = self.key.clone();
        let replace = |c: char| {
            let Some(digit) = c.to_digit(16) else { return c };
            let shifted =
                char::from_digit((digit + hasher.finish() as u32 % 16) % 16, 16).unwrap_or(c);
            hasher.write_u32(digit);
            if c.is_ascii_uppercase() { shifted.to_ascii_uppercase() } else { shifted }
        };
        hex.chars().map(replace).collect()
    }

    /// Replaces the folders in a path that are named after a user or the host.
    fn paths(&mut self, text: &str) -> String {
        let mut result = String::with_capacity(text.len());
        let mut previous = "";
        for piece in text.split_inclusive(['/', '\\']) {
            let name = piece.split(['/', '\\', ' ', ':', ',', ')', ']']).next().unwrap_or(piece);
            let is_home = ["home", "homes", "users"]
                .iter()
                .any(|home| previous.trim_end_matches(['/', '\\']).eq_ignore_ascii_case(home));
            let known = ["user", "host"]
                .into_iter()
                .find_map(|kind| self.stand_ins.get(&(kind, name.to_owned())))
                .cloned();
            let replacement = match known {
                _ if previous.is_empty() || name.is_empty() => None,
                None if is_home => Some(self.stand_in("user", name)),
                known => known,
            };
            result.extend([replacement.as_deref().unwrap_or(name), &piece[name.len()..]]);
            previous = piece;
        }
        result
    }
}
