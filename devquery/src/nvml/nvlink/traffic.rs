//! Each link's traffic: the counters of Pascal and Volta, and the samples of Rubin.

use std::ops::BitOr;

use sys::nvmlNvLinkUtilizationCountPktTypes_t as Filter;

use crate::base::{Api, Error, Result};
use crate::nvml::filled::filled;
use crate::nvml::{Device, sys};

/// What one of an NVLink's two utilisation counters counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NvlinkCounterSetup {
    /// The unit.
    pub unit: NvlinkCounterUnit,
    /// The packets that count, unless the unit is cycles.
    pub packets: NvlinkPackets,
}

coded_enum! {
    /// The unit of a utilisation counter.
    pub enum NvlinkCounterUnit: sys::nvmlNvLinkUtilizationCountUnits_t {
        /// Clock cycles.
        Cycles = sys::nvmlNvLinkUtilizationCountUnits_t::NVML_NVLINK_COUNTER_UNIT_CYCLES,
        /// Packets.
        Packets = sys::nvmlNvLinkUtilizationCountUnits_t::NVML_NVLINK_COUNTER_UNIT_PACKETS,
        /// Bytes.
        Bytes = sys::nvmlNvLinkUtilizationCountUnits_t::NVML_NVLINK_COUNTER_UNIT_BYTES,
    }
}

/// A set of kinds of NVLink packet, as NVML's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NvlinkPackets(pub u32);

impl NvlinkPackets {
    /// Those that do nothing.
    pub const NO_OPERATION: Self = Self(Filter::NVML_NVLINK_COUNTER_PKTFILTER_NOP.0);
    /// Reads.
    pub const READ: Self = Self(Filter::NVML_NVLINK_COUNTER_PKTFILTER_READ.0);
    /// Writes.
    pub const WRITE: Self = Self(Filter::NVML_NVLINK_COUNTER_PKTFILTER_WRITE.0);
    /// Atomic requests that reduce.
    pub const REDUCING_ATOMIC: Self = Self(Filter::NVML_NVLINK_COUNTER_PKTFILTER_RATOM.0);
    /// Other atomic requests.
    pub const OTHER_ATOMIC: Self = Self(Filter::NVML_NVLINK_COUNTER_PKTFILTER_NRATOM.0);
    /// Flushes.
    pub const FLUSH: Self = Self(Filter::NVML_NVLINK_COUNTER_PKTFILTER_FLUSH.0);
    /// Responses that carry data.
    pub const RESPONSE_WITH_DATA: Self = Self(Filter::NVML_NVLINK_COUNTER_PKTFILTER_RESPDATA.0);
    /// Other responses.
    pub const RESPONSE_WITHOUT_DATA: Self =
        Self(Filter::NVML_NVLINK_COUNTER_PKTFILTER_RESPNODATA.0);
    /// Every kind.
    pub const ALL: Self = Self(Filter::NVML_NVLINK_COUNTER_PKTFILTER_ALL.0);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for NvlinkPackets {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The values of a utilisation counter, in the unit that it is set up for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NvlinkCounts {
    /// What came in.
    pub received: u64,
    /// What went out.
    pub sent: u64,
}

coded_enum! {
    /// A direction of an NVLink's traffic.
    pub enum NvlinkDirection: sys::nvmlNvlinkTelemetrySampleType_t {
        /// From this GPU.
        Sent = sys::nvmlNvlinkTelemetrySampleType_t::NVML_NVLINK_TELEMETRY_SAMPLE_TYPE_THROUGHPUT_RAW_TX,
        /// To this GPU.
        Received = sys::nvmlNvlinkTelemetrySampleType_t::NVML_NVLINK_TELEMETRY_SAMPLE_TYPE_THROUGHPUT_RAW_RX,
    }
}

/// Far more samples than a driver keeps.
const MAX_SAMPLES: u32 = 1 << 20;

impl Device {
    /// What a link's utilisation counter 0 or 1 counts. Newer drivers have withdrawn these counters.
    ///
    /// Calls [`nvmlDeviceGetNvLinkUtilizationControl`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceGetNvLinkUtilizationControl", alias = "utilization_control")]
    pub fn nvlink_counter_setup(&self, link: u32, counter: u32) -> Result<NvlinkCounterSetup> {
        let setup: sys::nvmlNvLinkUtilizationControl_t =
            get!(self, nvmlDeviceGetNvLinkUtilizationControl(link, counter))?;
        let unit = NvlinkCounterUnit::from_raw(setup.units);
        Ok(NvlinkCounterSetup { unit, packets: NvlinkPackets(setup.pktfilter.0) })
    }

    /// The values of a link's utilisation counter 0 or 1, which must have been set up. Newer drivers
    /// have [`nvlink_sent_bytes`](Self::nvlink_sent_bytes) instead.
    ///
    /// Calls [`nvmlDeviceGetNvLinkUtilizationCounter`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceGetNvLinkUtilizationCounter", alias = "utilization_counter")]
    pub fn nvlink_counter(&self, link: u32, counter: u32) -> Result<NvlinkCounts> {
        get_pair!(self, nvmlDeviceGetNvLinkUtilizationCounter(link, counter))
            .map(|(received, sent)| NvlinkCounts { received, sent })
    }

    /// The recent values of a link's count of flits, about 100 ms apart, from Rubin on.
    ///
    /// Calls [`nvmlDeviceGetNvLinkTelemetrySamples_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceGetNvLinkTelemetrySamples_v1")]
    pub fn nvlink_flit_samples(&self, link: u32, direction: NvlinkDirection) -> Result<Vec<u64>> {
        let room = self.read_flit_samples(link, direction, &mut [])?.min(MAX_SAMPLES);
        if room == 0 {
            return Ok(Vec::new());
        }
        let mut samples = vec![0; room as usize];
        let count = self.read_flit_samples(link, direction, &mut samples)?;
        Ok(filled(&samples, count)?.to_vec())
    }

    /// Gives the number of samples written, or with no room, the most that can be asked for.
    fn read_flit_samples(
        &self,
        link: u32,
        direction: NvlinkDirection,
        room: &mut [u64],
    ) -> Result<u32> {
        let mut slot = sys::nvmlNvlinkTelemetrySample_v1_t {
            linkId: link,
            sampleType: direction.raw().0,
            sampleCount: room.len() as u32,
            samples: if room.is_empty() { std::ptr::null_mut() } else { room.as_mut_ptr() },
            ..Default::default()
        };
        let mut batch = sys::nvmlNvlinkTelemetrySamples_v1_t {
            telemetryCount: 1,
            telemetrySamples: &raw mut slot,
        };
        // SAFETY: the handle is live, the batch has its one slot, and that has the room that it states.
        unsafe {
            call!(self.nvml().raw(), nvmlDeviceGetNvLinkTelemetrySamples_v1(self.raw(), &mut batch))
        }?;
        Error::from_code(Api::Nvml, "nvmlDeviceGetNvLinkTelemetrySamples_v1", slot.nvmlReturn.0)
            .map_or(Ok(slot.sampleCount), Err)
    }
}
