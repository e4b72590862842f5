//! The limits that this process's control groups set, in v1 and v2.

use std::path::{Path, PathBuf};

use crate::locate::Sysroot;

const MOUNT: &str = "sys/fs/cgroup";

pub(super) struct Cgroups<'a> {
    root: &'a Sysroot,
    /// Lines of `id:controllers:path`.
    membership: String,
}

/// One group's memory limit.
pub(super) struct MemoryLimit {
    pub(super) bytes: u64,
    /// What is left of it, with the page cache that the kernel would drop first.
    pub(super) available_bytes: u64,
}

impl<'a> Cgroups<'a> {
    pub(super) fn of_process(root: &'a Sysroot) -> Self {
        Self { root, membership: root.read("proc/self/cgroup").unwrap_or_default() }
    }

    /// The tightest quota of CPU time, in cores, rounded up.
    pub(super) fn cores(&self) -> Option<u32> {
        let (is_v1, groups) = self.groups("cpu")?;
        let quotas = groups.iter().filter_map(|group| {
            let (quota, period): (u64, u64) = if is_v1 {
                (self.number(group, "cpu.cfs_quota_us")?, self.number(group, "cpu.cfs_period_us")?)
            } else {
                let text = self.root.read(group.join("cpu.max"))?;
                let (quota, period) = text.split_once(' ')?;
                (quota.parse().ok()?, period.parse().ok()?)
            };
            (quota > 0 && period > 0).then(|| quota.div_ceil(period))?.try_into().ok()
        });
        quotas.min()
    }

    /// The limits below `installed`. v1 writes "none" as a huge number.
    pub(super) fn memory(&self, installed: u64) -> Vec<MemoryLimit> {
        let (is_v1, groups) = self.groups("memory").unwrap_or_default();
        let (limit, usage, cache) = if is_v1 {
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file ")
        } else {
            ("memory.max", "memory.current", "inactive_file ")
        };
        let limits = groups.iter().filter_map(|group| {
            let bytes = self.number(group, limit).filter(|&bytes| bytes < installed)?;
            let stat = self.root.read(group.join("memory.stat")).unwrap_or_default();
            let cached = stat.lines().find_map(|line| line.strip_prefix(cache)?.parse().ok());
            let used = self.number(group, usage).unwrap_or(0).saturating_sub(cached.unwrap_or(0));
            Some(MemoryLimit { bytes, available_bytes: bytes.saturating_sub(used) })
        });
        limits.collect()
    }

    /// Whether `controller` is in v1, and the folders of its group and of every ancestor.
    ///
    /// A container may have only its own group mounted, under a path that names the host's. The
    /// last folder is then the one that exists.
    fn groups(&self, controller: &str) -> Option<(bool, Vec<PathBuf>)> {
        let path_of = |wanted: &str| {
            self.membership.lines().find_map(|line| {
                let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
                controllers.split(',').any(|name| name == wanted).then_some(path)
            })
        };
        let (subfolder, path) =
            [controller, ""].into_iter().find_map(|name| Some((name, path_of(name)?)))?;
        // A group outside the namespace is not below the mount.
        if path.len() > 4096 || path.split('/').any(|name| name == "..") {
            return None;
        }
        let mount = Path::new(MOUNT).join(subfolder);
        let groups = Path::new(path.trim_start_matches('/')).ancestors();
        Some((!subfolder.is_empty(), groups.map(|group| mount.join(group)).collect()))
    }

    /// `None` for "max" and -1 too.
    fn number(&self, group: &Path, file: &str) -> Option<u64> {
        self.root.read(group.join(file))?.parse().ok()
    }
}
