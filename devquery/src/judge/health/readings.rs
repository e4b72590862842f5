//! The conditions that a device's readings show.

use super::Condition;
use super::ConditionKind::{self, *};
use crate::cuda::ComputeMode;
use crate::model::{Gpu, Metric, Value};
use crate::nvml::FabricState;

/// The metrics by which a device is judged. [`Query::health`](crate::Query::health) asks for them.
pub const METRICS: &[Metric] = &[
    Metric::EccUncorrectedErrors,
    Metric::RemappedRowsPending,
    Metric::RemappedRowsFailed,
    Metric::RetiredPagesPending,
    Metric::FabricState,
    Metric::PersistenceMode,
    Metric::PcieWidth,
    Metric::PcieMaxWidth,
    Metric::ClockEventSoftwareThermal,
    Metric::ClockEventHardwareThermal,
    Metric::ClockEventPowerBrake,
    Metric::ComputeMode,
];

/// Each flag, the value that is wrong, the condition that this shows, and the evidence for it.
const FLAGS: [(Metric, bool, ConditionKind, &str); 7] = [
    (Metric::RemappedRowsPending, true, RemapPending, "a row waits to be remapped"),
    (Metric::RetiredPagesPending, true, RetirementPending, "a page waits to be retired"),
    (Metric::RemappedRowsFailed, true, RemapFailed, "a remapping has failed"),
    (Metric::PersistenceMode, false, PersistenceOff, "the driver lets go of it when idle"),
    (Metric::ClockEventSoftwareThermal, true, ThermalSlowdown, "the driver has cut its clocks"),
    (Metric::ClockEventHardwareThermal, true, ThermalSlowdown, "the hardware has cut its clocks"),
    (Metric::ClockEventPowerBrake, true, PowerBrake, "the power supply has asked for less draw"),
];

pub(super) fn check(device: &Gpu) -> Vec<Condition> {
    let metrics = &device.metrics;
    let mut found = Vec::new();
    let mut add = |kind, evidence: &str| found.push(Condition::new(kind, device, evidence));

    for (metric, wrong, kind, evidence) in FLAGS {
        if metrics.get(metric).value() == Some(&Value::Flag(wrong)) {
            add(kind, evidence);
        }
    }
    if let Some(count @ 1..) = metrics.integer(Metric::EccUncorrectedErrors).value() {
        add(EccErrors, &format!("{count} since the driver was loaded"));
    }
    if metrics.has_fabric_state(FabricState::Failed) {
        add(FabricFailed, "it has failed to join the fabric");
    }
    if metrics.has_compute_mode(ComputeMode::Prohibited) {
        add(ComputeProhibited, "the compute mode is prohibited");
    }
    if let Some(width @ 1..) = metrics.integer(Metric::PcieWidth).value()
        && let Some(most) = metrics.integer(Metric::PcieMaxWidth).value()
        && width < most
    {
        add(PcieNarrow, &format!("x{width} of x{most}"));
    }
    found
}
