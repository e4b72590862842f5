//! Power and energy.

use super::{counters, prelude::*};
use crate::Power;

pub(super) fn of(device: &Device) -> Status<&'static Power> {
    supported(device.gpu.power.as_ref())
}

pub(super) fn energy(sim: &Machine, device: &Device) -> Status<u64> {
    let power = of(device)?;
    Ok(counters::risen(sim, supported(power.energy_mj)?, power.usage_mw().unwrap_or(0).into()))
}

exports! {
    fn nvmlDeviceGetPowerUsage(sim, handle: Handle, mw: Out<c_uint>) -> Status {
        mw.write(supported(of(handle.device(sim)?)?.usage_mw())?)
    }

    fn nvmlDeviceGetPowerManagementLimit(sim, handle: Handle, mw: Out<c_uint>) -> Status {
        mw.write(supported(of(handle.device(sim)?)?.limit_mw)?)
    }

    fn nvmlDeviceGetPowerManagementDefaultLimit(sim, handle: Handle, mw: Out<c_uint>) -> Status {
        mw.write(supported(of(handle.device(sim)?)?.default_limit_mw)?)
    }

    fn nvmlDeviceGetPowerManagementLimitConstraints(
        sim, handle: Handle, min: Out<c_uint>, max: Out<c_uint>,
    ) -> Status {
        let power = of(handle.device(sim)?)?;
        max.check()?;
        min.write(supported(power.min_limit_mw)?)?;
        max.write(supported(power.max_limit_mw)?)
    }

    fn nvmlDeviceGetEnforcedPowerLimit(sim, handle: Handle, mw: Out<c_uint>) -> Status {
        mw.write(supported(of(handle.device(sim)?)?.enforced_mw())?)
    }

    fn nvmlDeviceGetTotalEnergyConsumption(sim, handle: Handle, mj: Out<u64>) -> Status {
        mj.write(energy(sim, handle.device(sim)?)?)
    }

    fn nvmlDeviceSetPowerManagementLimit(sim, handle: Handle, mw: c_uint) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            let power = supported(gpu.power.as_mut())?;
            if !(supported(power.min_limit_mw)?..=supported(power.max_limit_mw)?).contains(&mw) {
                return Err(Refusal::Invalid);
            }
            power.limit_mw = Some(mw);
            Ok(())
        })
    }

    #[since(535)]
    fn nvmlDeviceSetPowerManagementLimit_v2(
        sim, handle: Handle, limit: Versioned<nvmlPowerValue_v2_t>,
    ) -> Status {
        handle.device(sim)?;
        let limit = limit.read(nvmlPowerValue_v2)?;
        match limit.powerScope.into() {
            NVML_POWER_SCOPE_GPU => {
                nvmlDeviceSetPowerManagementLimit(sim, handle, limit.powerValueMw)
            }
            NVML_POWER_SCOPE_MODULE..NVML_POWER_SCOPE_COUNT => supported(None),
            _ => Err(Refusal::Invalid),
        }
    }
}
