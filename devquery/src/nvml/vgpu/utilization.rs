//! How busy each vGPU, and each process in a guest, has kept the GPU.

use std::time::SystemTime;

use super::{USUAL_COUNT, VgpuInstance};
use crate::base::error::OrOlder;
use crate::base::{ErrorKind, Result};
use crate::ffi::text;
use crate::nvml::shapes::Out;
use crate::nvml::value::{micros_from_time, time_from_micros};
use crate::nvml::{Device, TypedValue, list, sys};

/// Shares of a sample period. One that the driver does not give is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EngineShares {
    /// Running kernels or drawing.
    pub gpu_percent: Option<u32>,
    /// Reading or writing the frame buffer.
    pub memory_percent: Option<u32>,
    /// Encoding video.
    pub encoder_percent: Option<u32>,
    /// Decoding video.
    pub decoder_percent: Option<u32>,
    /// Decoding JPEG.
    pub jpeg_percent: Option<u32>,
    /// Computing optical flow.
    pub optical_flow_percent: Option<u32>,
}

/// One sample of a vGPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VgpuUtilization {
    /// The vGPU.
    pub vgpu: VgpuInstance,
    /// When the sample was taken.
    pub time: SystemTime,
    /// How busy the vGPU was.
    pub shares: EngineShares,
}

/// One sample of a process in a guest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GuestProcessUtilization {
    /// The vGPU that it uses.
    pub vgpu: VgpuInstance,
    /// Its id in the guest.
    pub pid: u32,
    /// Its name, which the guest chose.
    pub name: String,
    /// When the sample was taken.
    pub time: SystemTime,
    /// How busy the process was.
    pub shares: EngineShares,
}

impl Device {
    /// A sample of each vGPU, over the time after `since`. Pass the time of the last sample to go on
    /// from there, or the Unix epoch for all that the driver remembers.
    ///
    /// Calls [`nvmlDeviceGetVgpuInstancesUtilizationInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUtil.html).
    #[doc(
        alias = "nvmlDeviceGetVgpuInstancesUtilizationInfo",
        alias = "nvmlDeviceGetVgpuUtilization"
    )]
    pub fn vgpu_utilization(&self, since: SystemTime) -> Result<Vec<VgpuUtilization>> {
        let since = micros_from_time(since);
        or_empty(self.vgpu_samples(since).or_older(|| self.older_vgpu_samples(since)))
    }

    /// A sample of each process in a guest that was busy after `since`, from Maxwell on.
    ///
    /// Calls [`nvmlDeviceGetVgpuProcessesUtilizationInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUtil.html).
    #[doc(
        alias = "nvmlDeviceGetVgpuProcessesUtilizationInfo",
        alias = "nvmlDeviceGetVgpuProcessUtilization"
    )]
    pub fn vgpu_process_utilization(
        &self,
        since: SystemTime,
    ) -> Result<Vec<GuestProcessUtilization>> {
        let since = micros_from_time(since);
        or_empty(self.guest_samples(since).or_older(|| self.older_guest_samples(since)))
    }

    fn vgpu_samples(&self, since: u64) -> Result<Vec<VgpuUtilization>> {
        let mut info = sys::nvmlVgpuInstancesUtilizationInfo_t {
            version: sys::nvmlVgpuInstancesUtilizationInfo_v1,
            ..Default::default()
        };
        let samples = list::read(USUAL_COUNT, &mut |count, samples| {
            info.lastSeenTimeStamp = since;
            (info.vgpuInstanceCount, info.vgpuUtilArray) = (*count, samples);
            // SAFETY: the handle is live, and the call writes at most `vgpuInstanceCount` samples.
            let result = unsafe {
                call!(
                    self.nvml().raw(),
                    nvmlDeviceGetVgpuInstancesUtilizationInfo(self.raw(), &mut info)
                )
            };
            *count = info.vgpuInstanceCount;
            result
        })?;
        let samples = samples.iter().map(|raw| {
            let values =
                [raw.smUtil, raw.memUtil, raw.encUtil, raw.decUtil, raw.jpgUtil, raw.ofaUtil];
            Ok(VgpuUtilization {
                vgpu: self.nvml().vgpu_instance(raw.vgpuInstance),
                time: time_from_micros(raw.timeStamp)?,
                shares: EngineShares::from_values(info.sampleValType, &values)?,
            })
        });
        samples.collect()
    }

    fn older_vgpu_samples(&self, since: u64) -> Result<Vec<VgpuUtilization>> {
        let mut label = Default::default();
        let samples =
            get_list!(self, nvmlDeviceGetVgpuUtilization(since, Out(&mut label)), USUAL_COUNT)?;
        let samples = samples.iter().map(|raw| {
            let values = [raw.smUtil, raw.memUtil, raw.encUtil, raw.decUtil];
            Ok(VgpuUtilization {
                vgpu: self.nvml().vgpu_instance(raw.vgpuInstance),
                time: time_from_micros(raw.timeStamp)?,
                shares: EngineShares::from_values(label, &values)?,
            })
        });
        samples.collect()
    }

    fn guest_samples(&self, since: u64) -> Result<Vec<GuestProcessUtilization>> {
        let samples = list::read(USUAL_COUNT, &mut |count, samples| {
            let mut info = sys::nvmlVgpuProcessesUtilizationInfo_t {
                version: sys::nvmlVgpuProcessesUtilizationInfo_v1,
                vgpuProcessCount: *count,
                lastSeenTimeStamp: since,
                vgpuProcUtilArray: samples,
            };
            // SAFETY: the handle is live, and the call writes at most `vgpuProcessCount` samples.
            let result = unsafe {
                call!(
                    self.nvml().raw(),
                    nvmlDeviceGetVgpuProcessesUtilizationInfo(self.raw(), &mut info)
                )
            };
            *count = info.vgpuProcessCount;
            result
        })?;
        let samples = samples.iter().map(|raw| {
            let numbers =
                [raw.smUtil, raw.memUtil, raw.encUtil, raw.decUtil, raw.jpgUtil, raw.ofaUtil];
            Ok(GuestProcessUtilization {
                vgpu: self.nvml().vgpu_instance(raw.vgpuInstance),
                pid: raw.pid,
                name: text(&raw.processName),
                time: time_from_micros(raw.timeStamp)?,
                shares: EngineShares::new(&numbers),
            })
        });
        samples.collect()
    }

    fn older_guest_samples(&self, since: u64) -> Result<Vec<GuestProcessUtilization>> {
        let samples = get_list!(self, nvmlDeviceGetVgpuProcessUtilization(since), USUAL_COUNT)?;
        let samples = samples.iter().map(|raw| {
            Ok(GuestProcessUtilization {
                vgpu: self.nvml().vgpu_instance(raw.vgpuInstance),
                pid: raw.pid,
                name: text(&raw.processName),
                time: time_from_micros(raw.timeStamp)?,
                shares: EngineShares::new(&[raw.smUtil, raw.memUtil, raw.encUtil, raw.decUtil]),
            })
        });
        samples.collect()
    }
}

impl EngineShares {
    /// Takes the numbers in the order of the fields. The older calls have only the first four.
    fn new(numbers: &[u32]) -> Self {
        let percent = |index: usize| numbers.get(index).copied().filter(|&number| number <= 100);
        Self {
            gpu_percent: percent(0),
            memory_percent: percent(1),
            encoder_percent: percent(2),
            decoder_percent: percent(3),
            jpeg_percent: percent(4),
            optical_flow_percent: percent(5),
        }
    }

    fn from_values(label: sys::nvmlValueType_t, values: &[sys::nvmlValue_t]) -> Result<Self> {
        let numbers = values.iter().map(|&value| {
            let number = TypedValue::from_raw(label, value)?.as_u64();
            Ok(number.and_then(|number| number.try_into().ok()).unwrap_or(u32::MAX))
        });
        Ok(Self::new(&numbers.collect::<Result<Vec<_>>>()?))
    }
}

/// "Not found" is how the driver says that it has no samples.
fn or_empty<T>(samples: Result<Vec<T>>) -> Result<Vec<T>> {
    match samples {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        samples => samples,
    }
}
