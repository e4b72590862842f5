//! Repeats each call in the tour's snapshots through nvml-wrapper, on a patterned host.
//!
//! It must send the same arguments as devquery's wrapper did. Each number and text that it returns
//! must be one that was written, and under the same name where it keeps the header's.
//!
//! These functions of nvml-wrapper 0.13 are not in the tables:
//!
//! - It leaves the struct's version at zero, which NVML refuses: `nvmlVgpuTypeGetBAR1Info`,
//!   `nvmlVgpuInstanceGetPlacementId` and `nvmlVgpuInstanceGetRuntimeStateSize`.
//! - It has no name for the tour's argument: `nvmlDeviceGetTemperature` and
//!   `nvmlDeviceSetVgpuCapabilities`.
//! - It has them only on Windows, or with its feature `legacy-functions`: `nvmlDeviceGetDriverModel`,
//!   `nvmlDeviceSetDriverModel`, `nvmlVgpuInstanceGetLicenseInfo` and the two `_v2` process lists.
//! - It does not return their outputs as they are: `nvmlDeviceGetRetiredPages`,
//!   `nvmlDeviceGetPerformanceModes`, `nvmlSystemGetConfComputeState` and
//!   `nvmlSystemGetConfComputeSettings`.
//! - They start, end or use an object with a life of its own: init and shutdown, event sets and GPM
//!   samples.
//! - They take or give a large struct, which only the comparison with nvidia-ml-py builds: field
//!   values, drain state, removal and discovery, the attestation report, the NVLink utilisation
//!   control's setter, and the vGPU scheduler's log and setter.
//! - The tour does not call `nvmlDeviceGetPowerState` and `nvmlDeviceGetDetailedEccErrors`.

mod calls;
mod device;
mod system;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use devquery_sim::{Call, Host, Sim};
use nvml_wrapper::Nvml;

const SNAPSHOTS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../xtask/verify/tests/tour/snapshots");

/// It refuses codes that it has no name for, and so the pattern's numbers in these fields.
const CODES: [(&str, u32); 12] = [
    ("nvmlDeviceGetArchitecture.arch", 9),
    ("nvmlDeviceGetBusType.type", 2),
    ("nvmlDeviceGetEncoderSessions.codecType", 1),
    ("nvmlDeviceGetFBCSessions.sessionFlags", 1),
    ("nvmlDeviceGetPcieLinkMaxSpeed.maxSpeed", 5),
    ("nvmlDeviceGetPowerMizerMode_v1.currentMode", 3),
    ("nvmlDeviceGetPowerMizerMode_v1.supportedPowerMizerModes", 13),
    ("nvmlDeviceGetPowerSource.powerSource", 1),
    ("nvmlSystemGetConfComputeCapabilities.cpuCaps", 2),
    ("nvmlSystemGetConfComputeCapabilities.gpusCaps", 1),
    ("nvmlVgpuInstanceGetEncoderSessions.codecType", 1),
    ("nvmlVgpuInstanceGetFBCSessions.sessionFlags", 1),
];

fn host() -> Host {
    let mut host = Host::patterned();
    // The tour asks for the name of this process.
    host.gpus[0].processes[0].pid = 1;
    CODES.into_iter().fold(host, |host, (field, code)| host.answer(field, code))
}

/// The arguments of a call, without the room in buffers, which is each client's own choice.
fn arguments(call: &Call) -> Vec<(String, String)> {
    call.sent.iter().filter(|(name, _)| !name.starts_with('#')).cloned().collect()
}

/// The calls of one snapshot that succeeded.
fn calls_in(snapshot: &Path) -> Vec<Call> {
    let text = fs::read_to_string(snapshot).unwrap();
    let calls = text.lines().filter_map(|line| line.trim_start().parse::<Call>().ok());
    calls.filter(|call| call.code == 0).collect()
}

/// The numbers and texts that `Debug` shows, each with the field that it follows.
fn values_in(debug: &str) -> Vec<(String, String)> {
    let (mut values, mut field) = (Vec::new(), "");
    for (index, part) in debug.split('"').enumerate() {
        if index % 2 == 1 {
            values.push((field.to_owned(), format!("\"{part}\"")));
            continue;
        }
        for word in part.split([' ', ',', '(', ')', '[', ']']) {
            match word.strip_suffix(':') {
                Some(name) => field = name,
                None if word.parse::<i128>().is_ok() => values.push((field.into(), word.into())),
                None => {}
            }
        }
    }
    values
}

/// Whether `value` was written, under the name `field` if any output has that name.
fn was_written(field: &str, value: &str, calls: &[Call]) -> bool {
    let is_named = |path: &str| {
        path.rsplit('.').next().is_some_and(|it| it.eq_ignore_ascii_case(&field.replace('_', "")))
    };
    let all = calls.iter().flat_map(|call| call.written.iter().chain(&call.sent));
    let has_namesake = all.clone().any(|(path, _)| is_named(path));
    all.filter(|(path, _)| !has_namesake || is_named(path)).any(|(_, written)| {
        // It returns the unused end of some arrays.
        let is_padding = value == "0" && written.starts_with('[');
        is_padding
            || written == value
            || written.trim_matches(['[', ']']).split(' ').any(|it| it == value)
    })
}

#[derive(Default)]
struct Comparison {
    /// The functions that both the tour and the tables have.
    shared: BTreeSet<String>,
    /// The number of values compared, by function and arguments.
    values: BTreeMap<(String, Vec<(String, String)>), usize>,
    differences: Vec<String>,
}

impl Comparison {
    fn repeat(&mut self, sim: &Sim, nvml: &Nvml, ours: &Call) {
        let function = &ours.function;
        let result = calls::repeat(nvml, ours);
        let mut theirs = sim.take_transcript();
        theirs.retain(|call| call.function == *function);
        let Some(result) = result.transpose() else { return };
        self.shared.insert(function.clone());
        // It has no name for some arguments and results, and some calls needed another host.
        let Ok(result) = result.inspect_err(|error| println!("{ours}: {error}")) else { return };

        let sent = theirs.last().map(arguments);
        if sent != Some(arguments(ours)) {
            self.differences.push(format!("{ours}: it sent {sent:?}"));
        }
        let returned = values_in(&result);
        for (field, value) in returned.iter().filter(|it| !was_written(&it.0, &it.1, &theirs)) {
            self.differences.push(format!("{function}: it returned {field} {value} in {result}"));
        }
        let count = arguments(ours).len() + returned.len();
        self.values.insert((function.clone(), arguments(ours)), count);
    }
}

#[test]
fn nvml_wrapper_makes_the_calls_of_the_tour() {
    let mut comparison = Comparison::default();
    for entry in fs::read_dir(SNAPSHOTS).unwrap() {
        let snapshot = entry.unwrap().path();
        let mut host = host();
        // The tour of MIG puts the GPU in that mode first.
        if snapshot.ends_with("mig.snap") {
            host.gpus.swap(0, 2);
        }
        let sim = host.stage();
        let nvml = Nvml::builder().lib_path(sim.nvml_path().as_os_str()).init().unwrap();
        calls_in(&snapshot).iter().for_each(|call| comparison.repeat(&sim, &nvml, call));
    }
    let Comparison { shared, values, mut differences } = comparison;
    let compared = BTreeSet::from_iter(values.keys().map(|(function, _)| function.clone()));
    differences.extend(shared.difference(&compared).map(|it| format!("{it}: never repeated")));
    println!("{} functions, {} values", compared.len(), values.values().sum::<usize>());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(compared.len() >= 228, "only {} functions were compared", compared.len());
}
