//! The driver's own history of power, utilisation and clocks.

use std::time::SystemTime;

use super::sys::{self, nvmlSamplingType_t as Kind};
use super::value::{TypedValue, micros_from_time, time_from_micros};
use super::{Device, list};
use crate::base::Result;

coded_enum! {
    /// Something of which the driver keeps recent samples.
    pub enum SampleKind: Kind {
        /// The GPU's power draw.
        PowerMilliwatts = Kind::NVML_TOTAL_POWER_SAMPLES,
        /// The power draw of the whole module, from Grace Hopper on.
        ModulePowerMilliwatts = Kind::NVML_MODULE_POWER_SAMPLES,
        /// The time in which a kernel ran.
        GpuPercent = Kind::NVML_GPU_UTILIZATION_SAMPLES,
        /// The time in which memory was read or written.
        MemoryPercent = Kind::NVML_MEMORY_UTILIZATION_SAMPLES,
        /// The time in which the video encoder worked.
        EncoderPercent = Kind::NVML_ENC_UTILIZATION_SAMPLES,
        /// The time in which the video decoder worked.
        DecoderPercent = Kind::NVML_DEC_UTILIZATION_SAMPLES,
        /// The time in which the JPEG decoder worked.
        JpegPercent = Kind::NVML_JPG_UTILIZATION_SAMPLES,
        /// The time in which the optical flow accelerator worked.
        OfaPercent = Kind::NVML_OFA_UTILIZATION_SAMPLES,
        /// The processor's clock, for which NVML names no unit.
        ProcessorClock = Kind::NVML_PROCESSOR_CLK_SAMPLES,
        /// The memory's clock, for which NVML names no unit.
        MemoryClock = Kind::NVML_MEMORY_CLK_SAMPLES,
    }
}

/// One value that the driver recorded.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimedSample {
    /// When it was recorded.
    pub time: SystemTime,
    /// The value, in the unit of what was asked for.
    pub value: TypedValue,
}

impl Default for TimedSample {
    fn default() -> Self {
        Self { time: SystemTime::UNIX_EPOCH, value: TypedValue::U32(0) }
    }
}

impl TimedSample {
    pub(crate) fn from_raw(label: sys::nvmlValueType_t, raw: &sys::nvmlSample_t) -> Result<Self> {
        Ok(Self {
            time: time_from_micros(raw.timeStamp)?,
            value: TypedValue::from_raw(label, raw.sampleValue)?,
        })
    }
}

impl Device {
    /// What the driver has recorded after `since`, from Kepler on. Pass the newest time that you have
    /// seen, or `UNIX_EPOCH` for all that it has. There is no utilisation while MIG is on.
    ///
    /// Calls [`nvmlDeviceGetSamples`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetSamples")]
    pub fn samples(&self, kind: SampleKind, since: SystemTime) -> Result<Vec<TimedSample>> {
        let (kind, since) = (kind.raw(), micros_from_time(since));
        let mut label = sys::nvmlValueType_t::NVML_VALUE_TYPE_UNSIGNED_INT;
        // SAFETY: the handle is live, and the call writes one label and at most `count` samples.
        let samples = list::read_samples(&mut |count, samples| unsafe {
            call!(
                self.nvml().raw(),
                nvmlDeviceGetSamples(self.raw(), kind, since, &mut label, count, samples)
            )
        })?;
        samples.iter().map(|sample| TimedSample::from_raw(label, sample)).collect()
    }
}
