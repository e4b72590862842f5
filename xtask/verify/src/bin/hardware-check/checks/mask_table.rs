//! The values of `CUDA_VISIBLE_DEVICES` to try, fitted to a host.

use devquery::{DeviceOrder, Inventory};

pub(super) const LEGEND: &str = "U0 is the UUID of cuda:0 with no mask, P0 its shortest unique \
    prefix, UPPER0 it in upper case, and BARE0 it without its GPU or MIG prefix. AMBIGUOUS starts \
    several UUIDs, and UNKNOWN is no device's.";

/// Each mask for four devices, and then the forms that ask the same of two and of one where those
/// differ. `N` is the first index that is out of range.
const MASKS: &[&[&str]] = &[
    &[""],
    &["2,1", "1,0", "0"],
    &["0,2,-1,1", "0,-1,1", "0,-1"],
    &["-1"],
    &["N"],
    &["1,N+1,0", "1,N+1,0", "N+1,0"],
    &["none"],
    &["all"],
    &["NoDevFiles"],
    &["3,2,two,1", "1,two,0", "0,two"],
    &["0,1,", "0,1,", "0,"],
    &["0,,1", "0,,1", NEEDS_TWO],
    &[",0"],
    &["0, 1, 2", "0, 1", " 0"],
    &["0 ,1", "0 ,1", NEEDS_TWO],
    &["0 1", "0 1", NEEDS_TWO],
    &["0;1", "0;1", NEEDS_TWO],
    &["0-3", "0-3", NEEDS_TWO],
    &["1gpu2,2ampere", "1gpu2,0ampere", "0gpu2"],
    &["01", "01", "00"],
    &["0x1"],
    &["+1", "+1", "+0"],
    &["2,+3,-0", "+1,-0", "-0"],
    &["0,0"],
    &["0,1,2,1", "0,1,0", NEEDS_TWO],
    &["0,00"],
    &["0,-1,0"],
    &["0,N+3,0"],
    &["U2,U0", "U1,U0", "U0"],
    &["P1", "P1", "P0"],
    &["U1,AMBIGUOUS,U3", "U1,AMBIGUOUS,U0", NEEDS_TWO],
    &["U1,UNKNOWN,U3", "U1,UNKNOWN,U0", "U0,UNKNOWN"],
    &["U1,U3,P1", "U1,U0,P1", "U0,P0"],
    &["0,U1", "0,U1", "0,U0"],
    &["U1,2", "U1,0", "U0,0"],
    &["U0, U1", "U0, U1", NEEDS_TWO],
    &["UPPER1", "UPPER1", "UPPER0"],
    &["BARE1", "BARE1", "BARE0"],
];
const NEEDS_TWO: &str = "needs two devices";

/// PyTorch and nvitop give different lists for these, and neither is the likelier.
const DISPUTED: [&str; 2] = ["0,N+3,0", "U0, U1"];

pub(super) struct Case {
    /// The mask without its UUIDs.
    pub shown: String,
    pub order: DeviceOrder,
    pub is_disputed: bool,
    /// The variable's value, or why this host has none for the case.
    pub mask: Result<Option<String>, &'static str>,
}

impl Case {
    fn new(shown: impl Into<String>, mask: Option<String>) -> Self {
        Self {
            shown: shown.into(),
            order: DeviceOrder::FastestFirst,
            is_disputed: false,
            mask: Ok(mask),
        }
    }
}

pub(super) fn cases(host: &Inventory) -> Vec<Case> {
    let visible = host.visible();
    let uuids = Uuids {
        listed: visible.iter().map(|device| device.uuid.to_string()).collect(),
        all: host.devices().filter_map(|device| Some(device.uuid.get()?.to_string())).collect(),
    };
    let column = match visible.len() {
        4.. => 0,
        2..4 => 1,
        _ => 2,
    };
    let mut cases = vec![Case::new("unset", None)];
    cases.extend(MASKS.iter().map(|forms| match *forms.get(column).unwrap_or(&forms[0]) {
        NEEDS_TWO => Case { mask: Err(NEEDS_TWO), ..Case::new(format!("{:?}", forms[0]), None) },
        form => uuids.fill(form),
    }));
    for case in [Case::new("unset", None), uuids.fill(if column == 2 { "0" } else { "1,0" })] {
        let shown = format!("{} in PCI_BUS_ID order", case.shown);
        cases.push(Case { shown, order: DeviceOrder::PciBusId, ..case });
    }

    if let Some(parent) = host.gpus.iter().find(|gpu| !gpu.mig.is_empty()) {
        let slices = host.gpus.iter().flat_map(|gpu| &gpu.mig).map(|slice| slice.uuid.to_string());
        let reversed = Vec::from_iter(slices.rev()).join(",");
        cases.push(Case::new("the UUID of a GPU in MIG mode", Some(parent.uuid.to_string())));
        cases.push(Case::new("each slice's UUID, last first", Some(reversed)));
    }
    cases
}

struct Uuids {
    /// By ordinal, with no mask.
    listed: Vec<String>,
    all: Vec<String>,
}

impl Uuids {
    fn fill(&self, form: &str) -> Case {
        let (mut shown, mut mask) = (Vec::new(), Vec::new());
        for entry in form.split(',') {
            let name = entry.trim_start();
            let past_the_end = ["N", "N+1", "N+2", "N+3"].iter().position(|&other| other == entry);
            let entry =
                past_the_end.map_or(entry.to_owned(), |n| (self.listed.len() + n).to_string());
            mask.push(self.named(name).map_or(entry.clone(), |uuid| entry.replace(name, &uuid)));
            shown.push(entry);
        }
        let case = Case::new(format!("{:?}", shown.join(",")), Some(mask.join(",")));
        Case { is_disputed: DISPUTED.contains(&form), ..case }
    }

    fn named(&self, name: &str) -> Option<String> {
        let (kind, index) =
            name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let uuid = self.listed.get(index.parse().unwrap_or(0))?;
        let shared =
            |prefix: &&str| self.all.iter().filter(|other| other.starts_with(prefix)).count() > 1;
        let text = match kind {
            "U" => uuid,
            "P" => prefixes(uuid).skip(1).find(|prefix| !shared(prefix)).unwrap_or(uuid),
            "AMBIGUOUS" => {
                let prefixes = self.listed.iter().flat_map(|uuid| prefixes(uuid));
                prefixes.filter(shared).max_by_key(|prefix| prefix.len()).unwrap_or("GPU-")
            }
            "UNKNOWN" => "GPU-01234567-89ab-cdef-0123-456789abcdef",
            "UPPER" => return Some(uuid.to_uppercase()),
            "BARE" => uuid.trim_start_matches("MIG-").trim_start_matches("GPU-"),
            _ => return None,
        };
        Some(text.to_owned())
    }
}

/// From `GPU-` to all but the last character.
fn prefixes(uuid: &str) -> impl Iterator<Item = &str> {
    ("GPU-".len()..uuid.len()).filter_map(|length| uuid.get(..length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_uuids_only_in_the_variable() {
        let all = ["GPU-a0f", "GPU-a1f", "GPU-b2f"].map(String::from).to_vec();
        let uuids = Uuids { listed: all.clone(), all };
        for (form, shown, mask) in [
            ("1,N+1,NoDevFiles", "1,4,NoDevFiles", "1,4,NoDevFiles"),
            ("U0, U1,", "U0, U1,", "GPU-a0f, GPU-a1f,"),
            ("P1,P2,AMBIGUOUS", "P1,P2,AMBIGUOUS", "GPU-a1,GPU-b,GPU-a"),
            ("UPPER1,BARE2", "UPPER1,BARE2", "GPU-A1F,b2f"),
        ] {
            let case = uuids.fill(form);
            assert_eq!((case.shown, case.mask), (format!("{shown:?}"), Ok(Some(mask.into()))));
        }
    }
}
