//! Workload power profiles, which tune a GPU for a kind of work.

use sys::nvmlPowerProfileType_t as Profile;

use crate::base::Result;
use crate::nvml::{Device, sys};

coded_enum! {
    /// A kind of work that a GPU can tune its use of power for.
    pub enum WorkloadProfile: Profile {
        /// The most performance.
        MaxP = Profile::NVML_POWER_PROFILE_MAX_P,
        /// The most performance for each watt.
        MaxQ = Profile::NVML_POWER_PROFILE_MAX_Q,
        /// Work that is bound by arithmetic.
        Compute = Profile::NVML_POWER_PROFILE_COMPUTE,
        /// Work that is bound by memory.
        MemoryBound = Profile::NVML_POWER_PROFILE_MEMORY_BOUND,
        /// Networking.
        Network = Profile::NVML_POWER_PROFILE_NETWORK,
        /// A balance of performance and power.
        Balanced = Profile::NVML_POWER_PROFILE_BALANCED,
        /// Running large language models.
        LlmInference = Profile::NVML_POWER_PROFILE_LLM_INFERENCE,
        /// Training large language models.
        LlmTraining = Profile::NVML_POWER_PROFILE_LLM_TRAINING,
        /// The profile that NVIDIA calls RBM.
        Rbm = Profile::NVML_POWER_PROFILE_RBM,
        /// The profile that NVIDIA calls DCPCIE.
        DcPcie = Profile::NVML_POWER_PROFILE_DCPCIE,
        /// Sparse half-precision matrix products.
        HmmaSparse = Profile::NVML_POWER_PROFILE_HMMA_SPARSE,
        /// Dense half-precision matrix products.
        HmmaDense = Profile::NVML_POWER_PROFILE_HMMA_DENSE,
        /// The synchronised form of `Balanced`.
        SyncBalanced = Profile::NVML_POWER_PROFILE_SYNC_BALANCED,
        /// High-performance computing.
        Hpc = Profile::NVML_POWER_PROFILE_HPC,
        /// A GPU that is partitioned with MIG.
        Mig = Profile::NVML_POWER_PROFILE_MIG,
        /// The first variant of `MaxQ`.
        MaxQ1 = Profile::NVML_POWER_PROFILE_MAX_Q_1,
        /// Work that is bound by the network.
        NetworkBound = Profile::NVML_POWER_PROFILE_NETWORK_BOUND,
        /// Inference at high throughput.
        HighThroughputInference = Profile::NVML_POWER_PROFILE_HIGH_THROUGHPUT_INFERENCE,
        /// Inference at medium throughput.
        MediumThroughputInference = Profile::NVML_POWER_PROFILE_MEDIUM_THROUGHPUT_INFERENCE,
        /// Inference with low latency.
        LowLatencyInference = Profile::NVML_POWER_PROFILE_LOW_LATENCY_INFERENCE,
        /// Training in general.
        Training = Profile::NVML_POWER_PROFILE_TRAINING,
        /// Inference in general.
        Inference = Profile::NVML_POWER_PROFILE_INFERENCE,
        /// The second variant of `MaxQ`.
        MaxQ2 = Profile::NVML_POWER_PROFILE_MAX_Q_2,
        /// The third variant of `MaxQ`.
        MaxQ3 = Profile::NVML_POWER_PROFILE_MAX_Q_3,
        /// Background work of low priority.
        LowPriorityBackground = Profile::NVML_POWER_PROFILE_LOW_PRIORITY_BACKGROUND,
    }
}

/// How a profile ranks against the others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkloadProfileInfo {
    /// The profile.
    pub profile: WorkloadProfile,
    /// Its priority. The lowest number is the highest priority.
    pub priority: u32,
    /// The profiles that cannot be in force together with it.
    pub conflicts: Vec<WorkloadProfile>,
}

/// Which profiles a GPU has, and which it uses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkloadProfileStatus {
    /// Those that can be requested.
    pub supported: Vec<WorkloadProfile>,
    /// Those that have been requested.
    pub requested: Vec<WorkloadProfile>,
    /// Those in force, once conflicts are settled.
    pub enforced: Vec<WorkloadProfile>,
}

/// The positions of the bits that are set, each below the number of profiles.
fn positions(mask: sys::nvmlMask255_t) -> impl Iterator<Item = u32> {
    let is_set =
        move |bit: &u32| mask.mask[(bit / u32::BITS) as usize] & 1 << (bit % u32::BITS) != 0;
    (0..sys::NVML_WORKLOAD_POWER_MAX_PROFILES).filter(is_set)
}

fn profiles(mask: sys::nvmlMask255_t) -> Vec<WorkloadProfile> {
    positions(mask).map(|id| WorkloadProfile::from_raw(Profile(id))).collect()
}

impl Device {
    /// The workload profiles that the GPU has, from Blackwell on.
    ///
    /// Calls [`nvmlDeviceWorkloadPowerProfileGetProfilesInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlPowerProfiles.html).
    #[doc(alias = "nvmlDeviceWorkloadPowerProfileGetProfilesInfo")]
    pub fn workload_profiles(&self) -> Result<Vec<WorkloadProfileInfo>> {
        let reply: sys::nvmlWorkloadPowerProfileProfilesInfo_t =
            get!(self, nvmlDeviceWorkloadPowerProfileGetProfilesInfo())?;
        let entries = positions(reply.perfProfilesMask).map(|bit| &reply.perfProfile[bit as usize]);
        let infos = entries.map(|entry| WorkloadProfileInfo {
            profile: WorkloadProfile::from_raw(Profile(entry.profileId)),
            priority: entry.priority,
            conflicts: profiles(entry.conflictingMask),
        });
        Ok(infos.collect())
    }

    /// The workload profiles that are requested and in force, from Blackwell on.
    ///
    /// Calls [`nvmlDeviceWorkloadPowerProfileGetCurrentProfiles`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlPowerProfiles.html).
    #[doc(alias = "nvmlDeviceWorkloadPowerProfileGetCurrentProfiles")]
    pub fn workload_profile_status(&self) -> Result<WorkloadProfileStatus> {
        let reply: sys::nvmlWorkloadPowerProfileCurrentProfiles_t =
            get!(self, nvmlDeviceWorkloadPowerProfileGetCurrentProfiles())?;
        Ok(WorkloadProfileStatus {
            supported: profiles(reply.perfProfilesMask),
            requested: profiles(reply.requestedProfilesMask),
            enforced: profiles(reply.enforcedProfilesMask),
        })
    }
}
