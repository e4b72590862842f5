//! Repeats a recorded call of NVML through nvml-wrapper.

use std::{collections::VecDeque, error::Error, fmt::Debug};

use devquery_sim::Call;
use nvml_wrapper::{
    Device, Nvml, Unit,
    enum_wrappers::{device::*, nv_link::*, unit::LedColor},
    enums::device::{FanControlPolicy, PowerMizerMode},
    error::NvmlError,
};

use super::{arguments, device, system};

pub(super) type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// What nvml-wrapper returns for the call, or `None` if it is not in the tables.
pub(super) fn repeat(nvml: &Nvml, call: &Call) -> Result<Option<String>> {
    let mut sent = Sent { all: arguments(call), rest: arguments(call).into() };
    let has_device = sent.rest.front().is_some_and(|(_, value)| value.starts_with("gpu"));
    let mut gpu = match has_device.then(|| sent.device(nvml)) {
        Some(Ok(gpu)) => gpu,
        Some(Err(_)) => return Ok(None),
        None => nvml.device_by_index(0)?,
    };
    match device::call(&call.function, nvml, &mut gpu, &mut sent)? {
        None => system::call(&call.function, nvml, &gpu, &mut sent),
        result => Ok(result),
    }
}

pub(super) fn show(result: std::result::Result<impl Debug, NvmlError>) -> Result<String> {
    Ok(format!("{:?}", result?))
}

/// The arguments that devquery sent, to be taken in their order or by name.
pub(super) struct Sent {
    all: Vec<(String, String)>,
    rest: VecDeque<(String, String)>,
}

impl Sent {
    pub(super) fn text(&mut self) -> String {
        let (_, value) = self.rest.pop_front().expect("the call has another argument");
        value.trim_matches('"').to_owned()
    }

    pub(super) fn next<T: Argument>(&mut self) -> Result<T> {
        T::parse(&self.text())
    }

    pub(super) fn flag(&mut self) -> Result<bool> {
        Ok(self.next::<u32>()? != 0)
    }

    /// A field of a request, which a transcript leaves out if it is zero.
    pub(super) fn field<T: Argument>(&self, name: &str) -> Result<T> {
        T::parse(self.all.iter().find(|it| it.0 == name).map_or("0", |it| &it.1))
    }

    pub(super) fn device<'a>(&mut self, nvml: &'a Nvml) -> Result<Device<'a>> {
        let name = self.text().replace("gpu", "");
        Ok(match name.split_once("/mig") {
            Some((gpu, slice)) => {
                nvml.device_by_index(gpu.parse()?)?.mig_device_by_index(slice.parse()?)?
            }
            None => nvml.device_by_index(name.parse()?)?,
        })
    }

    pub(super) fn unit<'a>(&mut self, nvml: &'a Nvml) -> Result<Unit<'a>> {
        Ok(nvml.unit_by_index(self.text().replace("unit", "").parse()?)?)
    }
}

/// A type that nvml-wrapper takes for a number.
pub(super) trait Argument: Sized {
    fn parse(number: &str) -> Result<Self>;
}

macro_rules! arguments {
    ($($type:ty),* ; $($c_enum:ty),*) => {
        $(impl Argument for $type {
            fn parse(number: &str) -> Result<Self> {
                Ok(number.parse()?)
            }
        })*
        $(impl Argument for $c_enum {
            fn parse(number: &str) -> Result<Self> {
                Ok(number.parse::<u32>()?.try_into()?)
            }
        })*
    };
}

arguments!(
    i32, u32, u64;
    Api, Capability, Clock, ClockId, ComputeMode, EccCounter, EncoderType, ErrorCounter,
    FanControlPolicy, InfoRom, LedColor, MemoryError, MemoryLocation, OperationMode,
    P2pCapabilitiesIndex, PcieUtilCounter, PerformancePolicy, PerformanceState, PowerMizerMode,
    RetirementCause, Sampling, TemperatureSensor, TemperatureThreshold, TopologyLevel, VgpuCapability
);
