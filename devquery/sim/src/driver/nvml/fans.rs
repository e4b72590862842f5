//! Fans, and setting their speeds.

use std::ops::RangeInclusive;

use super::prelude::*;
use crate::{Gpu, ManualFan};

/// The speed that a fan is held at, if it is. It refuses a fan that does not exist.
fn manual_speed(gpu: &Gpu, fan: c_uint) -> Status<Option<c_uint>> {
    supported(gpu.fans_percent.first())?;
    gpu.fans_percent.get(fan as usize).ok_or(Refusal::Invalid)?;
    Ok(gpu.tuning.manual_fans.iter().find(|held| held.fan == fan).map(|held| held.percent))
}

fn speed(gpu: &Gpu, fan: c_uint) -> Status<c_uint> {
    Ok(manual_speed(gpu, fan)?.unwrap_or_else(|| gpu.fans_percent[fan as usize]))
}

fn range(gpu: &Gpu) -> Status<RangeInclusive<c_uint>> {
    supported(gpu.fans_percent.first())?;
    let (min, max) = gpu.tuning.fan_range_percent.unwrap_or((0, 100));
    Ok(min..=max)
}

fn check_maxwell(gpu: &Gpu) -> Status {
    supported((gpu.compute_capability.0 >= 5).then_some(()))
}

/// Holds a fan at a speed, or with `None` gives it back to the driver.
fn hold(gpu: &mut Gpu, fan: c_uint, percent: Option<c_uint>) -> Status {
    manual_speed(gpu, fan)?;
    gpu.tuning.manual_fans.retain(|held| held.fan != fan);
    gpu.tuning.manual_fans.extend(percent.map(|percent| ManualFan { fan, percent }));
    Ok(())
}

exports! {
    fn nvmlDeviceGetFanSpeed(sim, handle: Handle, percent: Out<c_uint>) -> Status {
        nvmlDeviceGetFanSpeed_v2(sim, handle, 0, percent)
    }

    fn nvmlDeviceGetFanSpeed_v2(sim, handle: Handle, fan: c_uint, percent: Out<c_uint>) -> Status {
        percent.write(speed(handle.get(sim)?, fan)?)
    }

    #[since(510)]
    fn nvmlDeviceGetNumFans(sim, handle: Handle, count: Out<c_uint>) -> Status {
        let fans = &handle.get(sim)?.fans_percent;
        count.write(supported(fans.first().and(Some(fans.len() as c_uint)))?)
    }

    /// A fan reaches its target at once.
    #[since(520)]
    fn nvmlDeviceGetTargetFanSpeed(
        sim, handle: Handle, fan: c_uint, percent: Out<c_uint>,
    ) -> Status {
        nvmlDeviceGetFanSpeed_v2(sim, handle, fan, percent)
    }

    #[since(520)]
    fn nvmlDeviceGetMinMaxFanSpeed(
        sim, handle: Handle, min: Out<c_uint>, max: Out<c_uint>,
    ) -> Status {
        let range = range(handle.get(sim)?)?;
        max.check()?;
        min.write(*range.start())?;
        max.write(*range.end())
    }

    #[since(525)]
    fn nvmlDeviceGetFanControlPolicy_v2(
        sim, handle: Handle, fan: c_uint, policy: Out<c_uint>,
    ) -> Status {
        let gpu = handle.get(sim)?;
        check_maxwell(gpu)?;
        policy.write(match manual_speed(gpu, fan)? {
            Some(_) => NVML_FAN_POLICY_MANUAL,
            None => NVML_FAN_POLICY_TEMPERATURE_CONTINOUS_SW,
        })
    }

    #[since(520)]
    fn nvmlDeviceSetFanSpeed_v2(sim, handle: Handle, fan: c_uint, percent: c_uint) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            check_maxwell(gpu)?;
            if !range(gpu)?.contains(&percent) {
                return Err(Refusal::Invalid);
            }
            hold(gpu, fan, Some(percent))
        })
    }

    #[since(520)]
    fn nvmlDeviceSetDefaultFanSpeed_v2(sim, handle: Handle, fan: c_uint) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| hold(gpu, fan, None))
    }

    #[since(525)]
    fn nvmlDeviceSetFanControlPolicy(sim, handle: Handle, fan: c_uint, policy: c_uint) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            check_maxwell(gpu)?;
            match policy {
                NVML_FAN_POLICY_TEMPERATURE_CONTINOUS_SW => hold(gpu, fan, None),
                NVML_FAN_POLICY_MANUAL => hold(gpu, fan, Some(speed(gpu, fan)?)),
                _ => Err(Refusal::Invalid),
            }
        })
    }
}
