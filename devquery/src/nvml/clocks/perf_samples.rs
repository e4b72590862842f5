//! Samples from the controllers that trade clocks against power.

use std::time::Duration;

use crate::base::Result;
use crate::nvml::power::from_milliwatts;
use crate::nvml::shapes::Out;
use crate::nvml::{Device, sys};

/// What the controllers saw at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PerfMetricsSample {
    /// One entry for each controller.
    pub controllers: Vec<PerfController>,
}

/// One controller's part of a sample, under NVIDIA's name for the controller.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PerfController {
    /// DLPPC 2x.
    Dlppc(DlppcSample),
    /// PFPP 1x, with `None` if the driver marks its figures as invalid.
    Pfpp(Option<PfppSample>),
    /// A type of controller that this crate has no name for.
    Other(u32),
}

/// What the DLPPC controller measured and expected. Figures that the driver marks as invalid are
/// `None`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DlppcSample {
    /// What it measured.
    pub observed: Option<DlppcMetrics>,
    /// For each memory clock that it considered, the estimate of each round of its model.
    pub estimates: [Vec<Option<DlppcMetrics>>; 3],
}

/// A state of the GPU, as the DLPPC controller measures or estimates it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DlppcMetrics {
    /// The rails that supply the cores.
    pub core_rails: [RailMetrics; 2],
    /// The rail that supplies the memory.
    pub memory_rail: RailMetrics,
    /// The power of the whole board.
    pub power_watts: f64,
    /// The model's measure of performance, which is a time.
    pub performance: Duration,
}

/// The state of what one power rail supplies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RailMetrics {
    /// Its clock.
    pub clock_khz: u32,
    /// How busy it is, as a fixed-point percentage whose scale NVIDIA does not document.
    pub utilization_fixed_point: u64,
}

/// What the PFPP controller expects each frequency to cost.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PfppSample {
    /// An estimate for each point of the voltage-frequency curve.
    pub estimates: Vec<PfppEstimate>,
    /// The point with the most performance for each watt.
    pub most_efficient: OperatingPoint,
    /// The point with the highest frequency and voltage.
    pub fastest: OperatingPoint,
    /// The power that the board has to spare.
    pub headroom_watts: f64,
}

/// The power that a set of clocks would draw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PfppEstimate {
    /// The clock of each of the model's domains. The first is the graphics clock.
    pub clocks_khz: [u32; 16],
    /// The power of the whole board.
    pub power_watts: f64,
}

/// A frequency and its power.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct OperatingPoint {
    /// The frequency.
    pub clock_khz: u32,
    /// The power drawn at it.
    pub power_watts: f64,
}

impl Device {
    /// Up to 13 samples from the controllers that trade clocks against power.
    ///
    /// Calls [`nvmlDevicePerfMetricsGetSamples_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDevicePerfMetricsGetSamples_v1")]
    pub fn perf_metrics_samples(&self) -> Result<Vec<PerfMetricsSample>> {
        // It has over 100 kB, which `get!` would move about the stack.
        let mut reply = Box::<sys::nvmlPerfMetricsSamples_v1_t>::default();
        command!(self, nvmlDevicePerfMetricsGetSamples_v1(Out(&mut *reply)))?;
        Ok(reply.samples.iter().take(reply.numSamples as usize).map(sample).collect())
    }
}

fn sample(raw: &sys::nvmlPerfMetricsSample_t) -> PerfMetricsSample {
    let controllers = raw.controllerData.iter().take(raw.numControllerData.into());
    PerfMetricsSample { controllers: controllers.map(controller).collect() }
}

fn controller(raw: &sys::nvmlPerfMetricControllerSample_t) -> PerfController {
    match raw.controllerType {
        sys::NVML_PERF_METRICS_CONTROLLER_TYPE_DLPPC_2X => {
            // SAFETY: the type says that this member was written, and it holds only numbers.
            PerfController::Dlppc(dlppc(unsafe { &raw.data.dlppc2x.observedMetrics }))
        }
        sys::NVML_PERF_METRICS_CONTROLLER_TYPE_PFPP_1X => {
            // SAFETY: the type says that this member was written, and it holds only numbers.
            PerfController::Pfpp(pfpp(unsafe { &raw.data.pfpp1x.estimatedMetrics }))
        }
        other => PerfController::Other(other),
    }
}

fn dlppc(raw: &sys::nvmlObservedMetrics_t) -> DlppcSample {
    let observed = sys::nvmlPwrModelMetricsDlppm1x_t {
        bValid: raw.bValid,
        coreRail: raw.coreRail,
        fbRail: raw.fbRail,
        tgpPwrTuple: raw.tgpPwrTuple,
        perfMetrics: raw.perfMetrics,
    };
    let estimates = raw.initialDramclkEst.each_ref().map(|rounds| {
        let count = rounds.numEstimatedMetrics.into();
        rounds.estimatedMetrics.iter().take(count).map(dlppc_metrics).collect()
    });
    DlppcSample { observed: dlppc_metrics(&observed), estimates }
}

fn dlppc_metrics(raw: &sys::nvmlPwrModelMetricsDlppm1x_t) -> Option<DlppcMetrics> {
    let rail = |raw: sys::nvmlRailMetrics_t| RailMetrics {
        clock_khz: raw.freqkHz,
        utilization_fixed_point: raw.utilPct,
    };
    (raw.bValid != 0).then(|| DlppcMetrics {
        core_rails: raw.coreRail.rails.map(rail),
        memory_rail: rail(raw.fbRail),
        power_watts: from_milliwatts(raw.tgpPwrTuple.pwrmW),
        performance: Duration::from_millis(raw.perfMetrics.perfms.into()),
    })
}

fn pfpp(raw: &sys::nvmlPwrModelMetricsPfpp1x_t) -> Option<PfppSample> {
    let point = |raw: sys::nvmlPwrModelOperatingPointPfpp1x_t| OperatingPoint {
        clock_khz: raw.freqkHz,
        power_watts: from_milliwatts(raw.pwrmW),
    };
    let estimates = raw.estimatedMetrics.iter().take(raw.numVfPoints.into()).map(|raw| {
        PfppEstimate { clocks_khz: raw.freqkHz, power_watts: from_milliwatts(raw.estTgpPwrmW) }
    });
    (raw.bValid != 0).then(|| PfppSample {
        estimates: estimates.collect(),
        most_efficient: point(raw.maxPerfPerWattPoint),
        fastest: point(raw.fmaxAtVmaxPoint),
        headroom_watts: from_milliwatts(raw.tgpHeadroommW),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pfpp_sample_is_read_from_its_own_member_of_the_union() {
        let point = |khz, mw| sys::nvmlPwrModelOperatingPointPfpp1x_t { freqkHz: khz, pwrmW: mw };
        let mut metrics = sys::nvmlPwrModelMetricsPfpp1x_t {
            bValid: 1,
            numVfPoints: 1,
            maxPerfPerWattPoint: point(1_200_000, 300_000),
            fmaxAtVmaxPoint: point(1_980_000, 700_000),
            tgpHeadroommW: 25_250,
            ..Default::default()
        };
        metrics.estimatedMetrics[0].freqkHz = [1_410_000; 16];
        metrics.estimatedMetrics[0].estTgpPwrmW = 410_500;
        let read = |metrics| {
            let mut raw = sys::nvmlPerfMetricControllerSample_t {
                controllerType: sys::NVML_PERF_METRICS_CONTROLLER_TYPE_PFPP_1X,
                ..Default::default()
            };
            raw.data.pfpp1x.estimatedMetrics = metrics;
            controller(&raw)
        };

        let expected = PfppSample {
            estimates: vec![PfppEstimate { clocks_khz: [1_410_000; 16], power_watts: 410.5 }],
            most_efficient: OperatingPoint { clock_khz: 1_200_000, power_watts: 300.0 },
            fastest: OperatingPoint { clock_khz: 1_980_000, power_watts: 700.0 },
            headroom_watts: 25.25,
        };
        assert_eq!(read(metrics), PerfController::Pfpp(Some(expected)));
        metrics.bValid = 0;
        assert_eq!(read(metrics), PerfController::Pfpp(None));
    }
}
