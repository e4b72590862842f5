//! The child's side: each piece of work that calls a driver.

use std::time::Duration;
use std::{env, fs, process};

use serde::{Deserialize, Serialize};

use crate::checks::{fork, getters, masks, properties, smi, snapshot};
use crate::outcome::Attempt;
use crate::questions::{access, layouts, mig, no_attach, timings};

/// The first argument of a probe. The probe in JSON and the file for its answer follow.
pub(crate) const FLAG: &str = "--internal-probe";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Probe {
    Snapshot { call_limit: Duration },
    Readings,
    Properties,
    Getters,
    Fork(fork::Before),
    WithoutCuda,
    CudaList,
    NoAttach,
    NvmlStart,
    HoldNvml,
    Temperature,
    MigUuids,
    Layouts,
    Access,
}

/// Answers and exits, if this process was started as a probe.
pub(crate) fn run_if_asked() {
    let arguments = Vec::from_iter(env::args_os().skip(1));
    let [flag, probe, file] = &arguments[..] else { return };
    let probe = serde_json::from_slice::<Probe>(probe.as_encoded_bytes());
    if let (true, Ok(probe)) = (flag == FLAG, probe) {
        process::exit(fs::write(file, probe.answer()).map_or(2, |()| 0));
    }
}

impl Probe {
    fn answer(self) -> Vec<u8> {
        match self {
            Self::Snapshot { call_limit } => json(Ok(snapshot::probe(call_limit))),
            Self::Readings => json(Ok(smi::probe())),
            Self::Properties => json(properties::probe()),
            Self::Getters => json(getters::probe()),
            Self::Fork(before) => json(fork::probe(before)),
            Self::WithoutCuda => json(Ok(masks::probe_without_cuda())),
            Self::CudaList => json(masks::probe()),
            Self::NoAttach => json(no_attach::probe()),
            Self::NvmlStart => json(timings::probe_start()),
            Self::HoldNvml => json(timings::hold()),
            Self::Temperature => json(timings::probe_temperature()),
            Self::MigUuids => json(mig::probe()),
            Self::Layouts => json(layouts::probe()),
            Self::Access => json(access::probe()),
        }
    }
}

pub(crate) fn json(answer: Attempt<impl Serialize>) -> Vec<u8> {
    serde_json::to_vec(&answer).unwrap_or_default()
}
