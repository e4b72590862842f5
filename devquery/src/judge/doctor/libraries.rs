//! libcuda, NVML and the runtime.

use std::path::Path;

use super::FindingKind::*;
use super::facts::error_kind;
use super::{Facts, Finding, FindingKind, LibraryFolder, Platform};
use crate::base::ErrorKind;
use crate::model::{LibraryInfo, LibraryState};

pub(super) fn blocker(facts: Facts<'_>) -> Option<Finding> {
    let rules = [missing, stub, broken, linux_driver_in_wsl, mismatch, runtime_too_new];
    rules.into_iter().find_map(|rule| rule(facts))
}

/// What is wrong with a library that CUDA itself does without.
pub(super) fn warnings(facts: Facts<'_>) -> impl Iterator<Item = Finding> {
    let nvml = facts.nvml().and_then(|nvml| {
        let in_wsl = facts.on(Platform::Wsl2).is_some();
        let passed_over = nvml.skipped.iter().map(|cause| format!("passed over: {cause}"));
        match nvml.state {
            LibraryState::Stub => Some(of_library(facts, StubLibrary, nvml)),
            LibraryState::NoDevice if in_wsl => Some(of_library(facts, LinuxDriverInWsl, nvml)),
            _ if nvml.skipped.is_empty() => None,
            _ if in_wsl => Some(Finding::error(LinuxDriverInWsl, passed_over)),
            _ => Some(Finding::error(LibraryBroken, passed_over)),
        }
    });
    let runtime = (facts.inventory.driver.runtime.as_ref())
        .filter(|runtime| runtime.state == LibraryState::Failed && facts.cuda_started())
        // A mask that repeats a device gives "invalid device".
        .filter(|runtime| runtime.error.as_ref().is_none_or(|error| error.code != Some(101)))
        .map(|runtime| of_library(facts, RuntimeFailed, runtime));
    nvml.into_iter().chain(runtime).map(Finding::into_warning)
}

/// A finding with what became of `library`, and what made the loader choose it.
fn of_library(facts: Facts<'_>, kind: FindingKind, library: &LibraryInfo) -> Finding {
    let origin = origin(facts, library).map(|LibraryFolder { path, source, version }| {
        let version = version.as_ref().map(|version| format!(", with libcuda {version}"));
        format!("{source} puts {path} on the library path{}", version.unwrap_or_default())
    });
    Finding::error(kind, facts.describe(library)).and(origin)
}

fn origin<'a>(facts: Facts<'a>, library: &LibraryInfo) -> Option<&'a LibraryFolder> {
    let folder = Path::new(library.path.as_ref()?).parent()?;
    let mut folders = facts.evidence?.libcuda_folders.iter();
    folders.find(|known| folder.ends_with(known.path.trim_start_matches('/')))
}

fn missing(facts: Facts<'_>) -> Option<Finding> {
    let cuda = facts.cuda().filter(|cuda| cuda.state == LibraryState::Absent)?;
    Some(match facts.evidence.filter(|evidence| evidence.in_container()) {
        Some(evidence) => {
            of_library(facts, ContainerWithoutCompute, cuda).and(evidence.container())
        }
        None => of_library(facts, LibraryMissing, cuda),
    })
}

fn stub(facts: Facts<'_>) -> Option<Finding> {
    let cuda = facts.cuda().filter(|cuda| cuda.state == LibraryState::Stub)?;
    Some(of_library(facts, StubLibrary, cuda))
}

fn broken(facts: Facts<'_>) -> Option<Finding> {
    Some(of_library(facts, LibraryBroken, facts.stopped_by(ErrorKind::LoadFailed).next()?))
}

fn linux_driver_in_wsl(facts: Facts<'_>) -> Option<Finding> {
    facts.on(Platform::Wsl2).filter(|_| facts.cuda_fails())?;
    let is_foreign = |path: &String| !path.contains("/wsl/");
    let cuda = facts.cuda().filter(|cuda| cuda.path.as_ref().is_some_and(is_foreign))?;
    let sign = "this is WSL2, whose libcuda is in /usr/lib/wsl/lib".to_owned();
    Some(of_library(facts, LinuxDriverInWsl, cuda).and([sign]))
}

fn mismatch(facts: Facts<'_>) -> Option<Finding> {
    let mut stopped = facts.stopped_by(ErrorKind::DriverMismatch);
    let (first, second) = (stopped.next()?, stopped.next());
    let in_compat = |path: &String| Path::new(path).iter().any(|part| part == "compat");
    // An upgraded libcuda gives 804 too, on a GeForce, but then NVML fails with it.
    let only_804 = second.is_none() && first.error.as_ref().is_some_and(|e| e.code == Some(804));
    let is_compat =
        facts.cuda() == Some(first) && (only_804 || first.path.as_ref().is_some_and(in_compat));
    let module = (facts.evidence.and_then(|evidence| evidence.module_version.as_ref()))
        .map(|version| format!("the loaded module is {version}"));
    let finding = of_library(facts, if is_compat { CompatLibrary } else { VersionMismatch }, first);
    Some(finding.and(second.into_iter().flat_map(|nvml| facts.describe(nvml))).and(module))
}

/// The runtime gives the same code with no driver at all, so it counts only over one that works.
fn runtime_too_new(facts: Facts<'_>) -> Option<Finding> {
    let driver = &facts.inventory.driver;
    let runtime = driver.runtime.as_ref().filter(|_| facts.cuda_started())?;
    let versions = [
        runtime.version.as_ref().map(|version| format!("the runtime is CUDA {version}")),
        driver.cuda_version.get().map(|version| format!("the driver supports CUDA {version}")),
    ];
    (error_kind(runtime) == Some(ErrorKind::InsufficientDriver))
        .then(|| of_library(facts, RuntimeTooNew, runtime).and(versions.into_iter().flatten()))
}
