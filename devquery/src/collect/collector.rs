//! The part of collection that calls the drivers.

use super::{Answer, Backend, Record, Sink, Target, Task, from_cuda, from_nvml, processes};
use crate::base::{CudaOrdinal, Error, ErrorKind, Result};
use crate::collect::sampler::Sampler;
use crate::cuda::{self, Cuda, Driver};
use crate::locate::Locations;
use crate::model::{MetricSet, Metrics, Problem, Severity};
use crate::nvml::{self, Nvml};

/// Answers tasks in any order, starting each library when it is first needed.
pub(crate) struct Collector {
    locations: Locations,
    nvml: Option<Nvml>,
    /// By NVML index: the GPU and its slices, as far as they are open.
    opened: Vec<Vec<Opened>>,
    cuda: Option<Cuda>,
}

struct Opened {
    slice: Option<u32>,
    device: nvml::Device,
    /// One for each set of metrics that has been asked for.
    samplers: Vec<Sampler>,
}

impl Collector {
    pub(crate) fn new(locations: Locations) -> Self {
        Self { locations, nvml: None, opened: Vec::new(), cuda: None }
    }

    pub(crate) fn run(&mut self, task: &Task, sink: &mut Sink<'_>) {
        if let Err(error) = self.try_run(task, sink) {
            sink.error(&error);
            sink.send(Record::Gpu(Box::new(task.unanswered(error.kind().into()))));
        }
    }

    /// Fails if the task's device cannot be opened.
    fn try_run(&mut self, task: &Task, sink: &mut Sink<'_>) -> Result<()> {
        match task {
            Task::StartNvml => self.nvml = from_nvml::start(&self.locations, sink),
            Task::IdentifyNvml(index) => {
                from_nvml::identity(&self.nvml_device((*index).into())?, sink)
            }
            Task::PrimeMetrics(target, metrics) => self.sampler(target, *metrics)?.prime(),
            Task::ReadMetrics(target, metrics) => {
                from_nvml::metrics(self.sampler(target, *metrics)?, sink)
            }
            Task::ReadProcesses(target) => processes::answer(&self.nvml_device(*target)?, sink),
            Task::ReadTopology(index, question) => question.answer(
                &self.nvml_device((*index).into())?,
                |peer| self.nvml_device(peer.into()),
                sink,
            ),
            Task::LoadCuda => from_cuda::load(&self.locations, sink),
            Task::StartCuda => self.cuda = from_cuda::start(&self.locations, sink),
            Task::IdentifyCuda(ordinal) => from_cuda::identity(&self.cuda_device(*ordinal)?, sink),
            Task::ReadProperties(ordinal, detail) => {
                from_cuda::properties(&self.cuda_device(*ordinal)?, *detail, sink)
            }
            #[cfg(feature = "cudart")]
            Task::TryRuntime => from_cuda::runtime(&self.locations, sink),
        }
        Ok(())
    }

    fn nvml_device(&mut self, target: Target) -> Result<nvml::Device> {
        Ok(self.opened(&target)?.device.clone())
    }

    fn sampler(&mut self, target: &Target, metrics: MetricSet) -> Result<&mut Sampler> {
        let Opened { device, samplers, .. } = self.opened(target)?;
        let index = samplers.iter().position(|it| it.metrics() == metrics).unwrap_or_else(|| {
            samplers.push(Sampler::new(device.clone(), metrics));
            samplers.len() - 1
        });
        Ok(&mut samplers[index])
    }

    /// The sampler, if it has been made.
    #[inline]
    fn known_sampler(&mut self, target: &Target, metrics: MetricSet) -> Option<&mut Sampler> {
        let family = self.opened.get_mut(target.index.0 as usize)?;
        let opened = family.iter_mut().find(|opened| opened.slice == target.slice)?;
        opened.samplers.iter_mut().find(|sampler| sampler.metrics() == metrics)
    }

    fn opened(&mut self, target: &Target) -> Result<&mut Opened> {
        let (gpu, slice) = (target.index.0 as usize, target.slice);
        self.opened.resize_with(self.opened.len().max(gpu + 1), Vec::new);
        if let Some(index) = self.opened[gpu].iter().position(|opened| opened.slice == slice) {
            return Ok(&mut self.opened[gpu][index]);
        }
        let device = self.open(*target)?;
        self.opened[gpu].push(Opened { slice, device, samplers: Vec::new() });
        nvml::supported(self.opened[gpu].last_mut())
    }

    fn open(&mut self, target: Target) -> Result<nvml::Device> {
        let nvml =
            match &self.nvml {
                Some(nvml) => nvml.clone(),
                // It started once, so whatever stops it now is a failure.
                None => {
                    let restarted = Nvml::init_first(&self.locations.nvml_candidates());
                    self.nvml
                        .insert(restarted.map_err(|failure| {
                            Error::new(ErrorKind::NotInitialized, failure.error)
                        })?)
                        .clone()
                }
            };
        let device = match target.slice {
            Some(slice) => self.nvml_device(target.index.into())?.mig_device(slice)?,
            None => nvml.device(target.index)?,
        };
        match target.uuid {
            Some(uuid) if device.uuid().is_ok_and(|found| found != uuid) => {
                nvml.device_by_uuid(uuid)
            }
            _ => Ok(device),
        }
    }

    fn cuda_device(&mut self, ordinal: CudaOrdinal) -> Result<cuda::Device> {
        let cuda = match &self.cuda {
            Some(cuda) => cuda,
            None => {
                self.cuda.insert(Driver::load_first(&self.locations.cuda_candidates())?.init()?)
            }
        };
        cuda.device(ordinal)
    }
}

#[cold]
fn report(error: Error, problems: &mut Vec<Problem>) {
    problems.push(Problem::from_error(Severity::Partial, &error));
}

impl Backend for Collector {
    fn ask(&mut self, task: &Task) -> Answer {
        let mut answer = Answer::default();
        self.run(task, &mut Sink(&mut |record| answer.absorb(record)));
        answer
    }

    /// Writes in place, so that a healthy sample allocates nothing.
    fn sample(&mut self, target: &Target, metrics: MetricSet, into: &mut Metrics) -> Vec<Problem> {
        let Some(sampler) = self.known_sampler(target, metrics) else {
            return self.ask(&Task::ReadMetrics(*target, metrics)).write_over(into);
        };
        let mut problems = Vec::new();
        sampler.sample(into, |_, _, failure| {
            if let Some(error) = failure {
                report(error, &mut problems);
            }
        });
        problems
    }

    fn prime(&mut self, target: &Target, metrics: MetricSet) -> Vec<Problem> {
        // A device that will not open shows that in the sample.
        let _ = self.sampler(target, metrics).map(Sampler::prime);
        Vec::new()
    }
}
