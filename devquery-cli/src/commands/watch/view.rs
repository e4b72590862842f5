//! A sample as a frame for the terminal: a row for each device, with bars and a history.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use devquery::{Gpu, Inventory, Metric, Reading, Unit};

use super::DEFAULT_METRICS;
use super::screen::{LineStyle, Size};
use crate::monitor::{failure, polled, stem};
use crate::render::{self, cell, escape_controls, units};

const BAR: usize = 5;
const NAME: usize = 14;
const SHORTEST_HISTORY: usize = 7;
const LONGEST_HISTORY: usize = 60;

pub(super) struct View<'a> {
    metrics: &'a [Metric],
    interval: Duration,
    /// Recent values of the first metric, by device, newest first.
    histories: HashMap<String, VecDeque<Option<f64>>>,
}

impl<'a> View<'a> {
    pub(super) fn new(metrics: &'a [Metric], interval: Duration) -> Self {
        Self { metrics, interval, histories: HashMap::new() }
    }

    /// Adds `sample` to the history, and lays it out within `size`.
    pub(super) fn frame(
        &mut self,
        sample: &Inventory,
        time: &str,
        size: Size,
    ) -> Vec<(LineStyle, String)> {
        let mut devices: Vec<_> = polled(sample).collect();
        self.histories.retain(|key, _| devices.iter().any(|device| history_key(device) == *key));
        for device in &devices {
            let history = self.histories.entry(history_key(device)).or_default();
            history.push_front(device.metrics.number(self.metrics[0]).value());
            history.truncate(LONGEST_HISTORY);
        }
        let problems = sample.problems.iter().take(3);
        let mut footer: Vec<_> =
            problems.map(|problem| (LineStyle::Failed, escape_controls(problem))).collect();
        let room = size.rows.saturating_sub(2 + footer.len());
        if devices.len() > room {
            let left_out = leave_out(sample, &mut devices, room.saturating_sub(1));
            footer.insert(
                0,
                (LineStyle::Plain, format!("{left_out} more do not fit; name a DEVICE to see it")),
            );
        }

        let source = if sample.demo {
            "Demo: a built-in sample host".to_owned()
        } else {
            format!("Driver {}", cell(sample.driver.version.as_ref()))
        };
        let title = format!("{source}  {time}  every {:?}", self.interval);
        let styles = devices
            .iter()
            .map(|device| failure(sample, device).map_or(LineStyle::Plain, |_| LineStyle::Failed));
        let rows =
            [LineStyle::Heading].into_iter().chain(styles).zip(self.table(&devices, size.columns));
        let lines =
            [(LineStyle::Plain, escape_controls(title))].into_iter().chain(rows).chain(footer);
        lines.take(size.rows).map(|(style, line)| (style, clip(line, size.columns))).collect()
    }

    /// The heading and the rows. The history has the columns that the readings leave.
    fn table(&self, devices: &[&Gpu], columns: usize) -> Vec<String> {
        let overview = self.metrics == DEFAULT_METRICS;
        let titles: Vec<_> = if overview {
            [">MEMORY GiB", ">TEMP", ">POWER", ">LOAD"].map(String::from).into()
        } else {
            self.metrics.iter().map(|&metric| format!(">{}", stem(metric).to_uppercase())).collect()
        };
        let rows = devices.iter().map(|device| {
            let readings: Vec<_> = if overview {
                summary(device).into()
            } else {
                self.metrics.iter().map(|&metric| reading(device, metric)).collect()
            };
            identity(device).into_iter().chain(readings)
        });
        let header = ["DEVICE", "NAME"].into_iter().chain(titles.iter().map(String::as_str));
        let table = render::table(header, rows);
        let used = table.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        let length = columns.saturating_sub(used + 2).min(LONGEST_HISTORY);
        let blank = self.histories.values().flatten().all(Option::is_none);
        if blank || length < SHORTEST_HISTORY {
            return table.lines().map(String::from).collect();
        }
        let percent = self.metrics[0].unit() == Unit::Percent;
        let histories =
            devices.iter().map(|d| sparkline(&self.histories[&history_key(d)], length, percent));
        let lines = table.lines().zip(["HISTORY".to_owned()].into_iter().chain(histories));
        lines.map(|(line, history)| format!("{line:used$}  {history}")).collect()
    }
}

/// A device keeps its history when its number changes.
fn history_key(device: &Gpu) -> String {
    device.uuid.get().map_or_else(|| device.label(), ToString::to_string)
}

/// Keeps `room` devices, GPUs before slices and failed ones first, and returns how many went.
fn leave_out(sample: &Inventory, devices: &mut Vec<&Gpu>, room: usize) -> usize {
    let mut ranked: Vec<_> = devices.drain(..).enumerate().collect();
    ranked.sort_by_key(|(_, device)| (device.is_mig_slice(), failure(sample, device).is_none()));
    let left_out = ranked.split_off(room).len();
    ranked.sort_by_key(|(position, _)| *position);
    devices.extend(ranked.into_iter().map(|(_, device)| device));
    left_out
}

fn identity(device: &Gpu) -> [String; 2] {
    let name = match device.mig_profile.get() {
        Some(profile) => format!(" {profile}"),
        None => cell(device.name.as_ref().map(|name| {
            ["NVIDIA ", "GeForce ", "Tesla "]
                .iter()
                .fold(name.as_str(), |n, p| n.trim_start_matches(p))
        })),
    };
    let ordinal = device.cuda_ordinal.get().map(|ordinal| format!("cuda:{ordinal}"));
    [ordinal.unwrap_or_else(|| device.label()), clip(escape_controls(name), NAME)]
}

fn summary(device: &Gpu) -> [String; 4] {
    let gibibytes = |metric| device.metrics.number(metric).map(|bytes| bytes / f64::from(1 << 30));
    let memory = gibibytes(Metric::MemoryUsed).and_then(|used| {
        let show = |total| format!("{} {:>9}", bar(used / total), format!("{used:.1}/{total:.0}"));
        gibibytes(Metric::MemoryTotal).map(show)
    });
    let [temperature, power, load] =
        [Metric::Temperature, Metric::Power, Metric::GpuUtilization].map(|m| reading(device, m));
    [cell(memory), temperature, power, load]
}

fn reading(device: &Gpu, metric: Metric) -> String {
    let Reading::Value(number) = device.metrics.number(metric) else {
        return cell(device.metrics.get(metric));
    };
    match metric.unit() {
        Unit::Percent => format!("{} {number:3.0}%", bar(number / 100.0)),
        Unit::Bytes => format!("{} MiB", units::mebibytes(number as u64)),
        Unit::Watts => format!("{number:3.0} W"),
        unit => units::quantity(number, unit),
    }
}

fn bar(share: f64) -> String {
    let full = ((share * BAR as f64).round() as usize).min(BAR);
    "█".repeat(full) + &"░".repeat(BAR - full)
}

/// The newest values, oldest first, from zero to 100% or to their peak. A gap had no value.
fn sparkline(history: &VecDeque<Option<f64>>, length: usize, percent: bool) -> String {
    const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let shown = history.iter().take(length).rev();
    let top = if percent { 100.0 } else { shown.clone().flatten().fold(0.0, |a, &b| b.max(a)) };
    let level = |value: f64| LEVELS[((value / top * 7.0).round() as usize).min(7)];
    shown.map(|value| value.map_or(' ', level)).collect()
}

fn clip(text: String, columns: usize) -> String {
    if text.chars().count() <= columns {
        return text;
    }
    text.chars().take(columns.saturating_sub(1)).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_history_follows_its_gpu_to_a_new_number() {
        let mut view = View::new(&[Metric::Temperature], Duration::from_secs(1));
        let mut host = Inventory::demo();
        for (gpu, celsius) in host.gpus.iter_mut().zip([30, 80]) {
            gpu.metrics.set(Metric::Temperature, Reading::Value(devquery::Value::Integer(celsius)));
        }
        view.frame(&host, "", Size { rows: 24, columns: 80 });
        host.gpus[1].nvml_index = host.gpus[0].nvml_index;
        host.gpus = vec![host.gpus[1].clone()];
        view.frame(&host, "", Size { rows: 24, columns: 80 });
        assert_eq!(Vec::from_iter(view.histories.into_values()), [[Some(80.0); 2]]);
    }
}
