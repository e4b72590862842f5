//! Why CUDA does not work on a host.
//!
//! [`Query::evidence`](crate::Query::evidence) reads the host's files, and [`Inventory::diagnose`] is a pure function of
//! what was read.

mod access;
mod case;
mod elsewhere;
mod finding;
pub(crate) mod health;
mod kernel;
mod kind;
mod libraries;
mod services;
mod settings;
mod unchecked;

use crate::model::evidence::{Access, BusGpu, DeviceNode, Evidence, LibraryFolder, Platform};
use crate::model::{Gpu, Inventory, LibraryState};
use case::Case;

pub use finding::{Diagnosis, Finding, FindingSeverity, Verdict};
pub use kind::{FindingKind, Layer};

impl Inventory {
    /// Whether CUDA works here and, if not, why. It reads nothing but this inventory, which should
    /// come from a query with [`evidence`](crate::Query::evidence), in a mode that starts CUDA.
    ///
    /// ```
    /// use devquery::doctor::{FindingKind, Verdict};
    /// use devquery::Inventory;
    ///
    /// let diagnosis = Inventory::demo().diagnose(Some(8));
    /// assert_eq!(diagnosis.verdict, Verdict::Degraded);
    /// assert_eq!(diagnosis.findings[0].kind, FindingKind::TooFewGpus);
    /// ```
    pub fn diagnose(&self, expected_gpus: Option<u32>) -> Diagnosis {
        let case = Case::new(self);
        let mut of_gpus = settings::check(case);
        of_gpus.extend(health::check(case));

        // Whatever stops a lower layer also fails those above it, so only the first is named.
        let layers = [kernel::blocker, access::blocker, libraries::blocker, services::blocker];
        let blocker = (layers.into_iter().find_map(|rule| rule(case)))
            .or_else(|| services::unexplained(case, &of_gpus));

        let mut findings = Vec::from_iter(blocker.clone());
        if blocker.is_none() || case.lists_gpus() {
            findings.extend(of_gpus);
            findings.extend(health::shortfall(case, expected_gpus));
        }
        if blocker.is_none() {
            findings.extend(kernel::warnings(case));
            findings.extend(libraries::warnings(case));
        }
        findings.extend(unchecked::list(case, blocker.as_ref()));
        if case.on(Platform::Other).is_some() {
            findings.iter_mut().for_each(elsewhere::reword);
        }
        let findings = finding::arrange(findings);
        Diagnosis { verdict: verdict(case, blocker.as_ref(), &findings), findings }
    }
}

fn verdict(case: Case<'_>, blocker: Option<&Finding>, findings: &[Finding]) -> Verdict {
    let errors = || findings.iter().filter(|finding| finding.severity == FindingSeverity::Error);
    let hidden = errors().any(|error| error.kind == FindingKind::MaskHidesAll);
    let flawed = errors().any(|error| error.kind != FindingKind::MaskHidesAll);
    let is_usable = |gpu: &Gpu| {
        case::is_offered(gpu) && !errors().any(|error| error.kind.bars_use() && error.names(gpu))
    };
    let no_library = [case.nvml(), case.cuda()]
        .iter()
        .all(|library| library.is_some_and(|library| library.state == LibraryState::Absent));
    // A device that CUDA counts but cannot name is no listed GPU's.
    let order_is_known = case.inventory.gpus.iter().all(case::has_known_visibility);
    match blocker {
        Some(blocker) if blocker.kind == FindingKind::NoGpu || no_library => Verdict::NoGpu,
        Some(_) => Verdict::Unusable,
        None if hidden && !flawed => Verdict::Hidden,
        None if !hidden && case.cuda_fails() => Verdict::Unusable,
        None if !flawed && case.cuda_started() => Verdict::Works,
        None if !flawed => Verdict::Unknown,
        None if hidden || !order_is_known || case.inventory.gpus.iter().any(is_usable) => {
            Verdict::Degraded
        }
        None => Verdict::Unusable,
    }
}
