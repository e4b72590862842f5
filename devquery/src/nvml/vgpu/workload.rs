//! What a guest is running: video sessions, and the accounts of its processes.

use super::{USUAL_COUNT, VgpuInstance};
use crate::base::Result;
use crate::nvml::device::enabled;
use crate::nvml::shapes::Handle;
use crate::nvml::{AccountingStats, EncoderSession, EncoderStats, FbcSession, FbcStats};

impl VgpuInstance {
    /// The share of the video encoder that it may use.
    ///
    /// Calls [`nvmlVgpuInstanceGetEncoderCapacity`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetEncoderCapacity", alias = "encoder_capacity")]
    pub fn encoder_capacity_percent(&self) -> Result<u32> {
        get!(self, nvmlVgpuInstanceGetEncoderCapacity())
    }

    /// All of its encoder sessions together.
    ///
    /// Calls [`nvmlVgpuInstanceGetEncoderStats`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetEncoderStats")]
    pub fn encoder_stats(&self) -> Result<EncoderStats> {
        let (mut sessions, mut fps, mut latency) = (0, 0, 0);
        // SAFETY: the call writes three integers.
        unsafe {
            call!(
                self.library().raw(),
                nvmlVgpuInstanceGetEncoderStats(self.id(), &mut sessions, &mut fps, &mut latency)
            )
        }?;
        Ok(EncoderStats::from_raw(sessions, fps, latency))
    }

    /// Each stream that it is encoding.
    ///
    /// Calls [`nvmlVgpuInstanceGetEncoderSessions`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetEncoderSessions")]
    pub fn encoder_sessions(&self) -> Result<Vec<EncoderSession>> {
        let sessions = get_list!(self, nvmlVgpuInstanceGetEncoderSessions(), USUAL_COUNT)?;
        Ok(sessions.iter().map(EncoderSession::from_raw).collect())
    }

    /// All of its frame buffer capture sessions together.
    ///
    /// Calls [`nvmlVgpuInstanceGetFBCStats`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetFBCStats")]
    pub fn fbc_stats(&self) -> Result<FbcStats> {
        get!(self, nvmlVgpuInstanceGetFBCStats()).map(|raw| FbcStats::from_raw(&raw))
    }

    /// Each display of it that is being captured.
    ///
    /// Calls [`nvmlVgpuInstanceGetFBCSessions`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetFBCSessions")]
    pub fn fbc_sessions(&self) -> Result<Vec<FbcSession>> {
        let sessions = get_list!(self, nvmlVgpuInstanceGetFBCSessions(), USUAL_COUNT)?;
        Ok(sessions.iter().map(FbcSession::from_raw).collect())
    }

    /// Whether the guest's driver keeps an account of each process. That driver must be running.
    ///
    /// Calls [`nvmlVgpuInstanceGetAccountingMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUtil.html).
    #[doc(alias = "nvmlVgpuInstanceGetAccountingMode")]
    pub fn accounting_mode(&self) -> Result<bool> {
        get!(self, nvmlVgpuInstanceGetAccountingMode()).and_then(enabled)
    }

    /// The guest's processes that have an account, running or ended. Accounting must be on.
    ///
    /// Calls [`nvmlVgpuInstanceGetAccountingPids`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUtil.html).
    #[doc(alias = "nvmlVgpuInstanceGetAccountingPids", alias = "vgpu_accounting_pids")]
    pub fn accounting_pids(&self) -> Result<Vec<u32>> {
        get_list!(self, nvmlVgpuInstanceGetAccountingPids(), USUAL_COUNT)
    }

    /// What a process of the guest has used. Accounting must be on.
    ///
    /// Calls [`nvmlVgpuInstanceGetAccountingStats`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUtil.html).
    #[doc(alias = "nvmlVgpuInstanceGetAccountingStats", alias = "vgpu_accounting_instance")]
    pub fn accounting_stats(&self, pid: u32) -> Result<AccountingStats> {
        AccountingStats::from_raw(&get!(self, nvmlVgpuInstanceGetAccountingStats(pid))?)
    }
}
