//! The evidence that a GPU is what it claims to be. Nothing here checks it.

use crate::base::Result;
use crate::nvml::filled::filled;
use crate::nvml::{Device, sys};

/// A GPU's certificate chains, as the driver gives them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuCertificates {
    /// The chain of the GPU's identity.
    pub chain: Vec<u8>,
    /// The chain of the key that signs its attestation reports.
    pub attestation_chain: Vec<u8>,
}

/// A GPU's signed measurements, as the driver gives them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttestationReport {
    /// The GPU's own report.
    pub report: Vec<u8>,
    /// The report of the board's security controller (CEC), if there is one.
    pub cec_report: Option<Vec<u8>>,
}

impl Device {
    /// A confidential GPU's certificate chains, from Ampere on.
    ///
    /// Calls [`nvmlDeviceGetConfComputeGpuCertificate`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetConfComputeGpuCertificate",
        alias = "confidential_compute_gpu_certificate"
    )]
    pub fn certificates(&self) -> Result<GpuCertificates> {
        let chains: sys::nvmlConfComputeGpuCertificate_t =
            get!(self, nvmlDeviceGetConfComputeGpuCertificate())?;
        Ok(GpuCertificates {
            chain: filled(&chains.certChain, chains.certChainSize)?.to_vec(),
            attestation_chain: filled(
                &chains.attestationCertChain,
                chains.attestationCertChainSize,
            )?
            .to_vec(),
        })
    }

    /// Has a confidential GPU sign its measurements together with `nonce`, from Ampere on. Use a
    /// fresh random nonce each time, or an old report can pass for a new one.
    ///
    /// Calls [`nvmlDeviceGetConfComputeGpuAttestationReport`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetConfComputeGpuAttestationReport",
        alias = "confidential_compute_gpu_attestation_report"
    )]
    pub fn attestation_report(&self, nonce: &[u8; 32]) -> Result<AttestationReport> {
        let request =
            sys::nvmlConfComputeGpuAttestationReport_t { nonce: *nonce, ..Default::default() };
        // SAFETY: the handle is live, and the nonce is all that the driver reads.
        let answer = unsafe {
            read!(self.nvml().raw(), request, out => nvmlDeviceGetConfComputeGpuAttestationReport(self.raw(), out))
        }?;
        let cec_report = match answer.isCecAttestationReportPresent {
            sys::NVML_CC_CEC_ATTESTATION_REPORT_NOT_PRESENT => None,
            _ => Some(
                filled(&answer.cecAttestationReport, answer.cecAttestationReportSize)?.to_vec(),
            ),
        };
        let report = filled(&answer.attestationReport, answer.attestationReportSize)?.to_vec();
        Ok(AttestationReport { report, cec_report })
    }
}
