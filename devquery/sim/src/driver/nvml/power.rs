//! Power, energy and fans.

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

    fn nvmlDeviceGetFanSpeed(sim, handle: Handle, percent: Out<c_uint>) -> Status {
        nvmlDeviceGetFanSpeed_v2(sim, handle, 0, percent)
    }

    fn nvmlDeviceGetFanSpeed_v2(sim, handle: Handle, fan: c_uint, percent: Out<c_uint>) -> Status {
        let fans = &handle.get(sim)?.fans_percent;
        supported(fans.first())?;
        percent.write(*fans.get(fan as usize).ok_or(Refusal::Invalid)?)
    }

    #[since(510)]
    fn nvmlDeviceGetNumFans(sim, handle: Handle, count: Out<c_uint>) -> Status {
        let fans = &handle.get(sim)?.fans_percent;
        count.write(supported(fans.first().and(Some(fans.len() as c_uint)))?)
    }
}
