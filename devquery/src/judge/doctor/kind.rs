//! The table of findings.

named_enum! {
    /// What CUDA rests on, from the bottom up.
    #[derive(PartialOrd, Ord)]
    pub enum Layer {
        /// The PCI bus.
        Bus = "bus",
        /// The kernel module.
        Module = "module",
        /// The files in `/dev`.
        Nodes = "nodes",
        /// libcuda and NVML.
        Libraries = "libraries",
        /// What starting CUDA needs beyond them.
        Startup = "startup",
        /// The CUDA runtime.
        Runtime = "runtime",
        /// The mask, the order and each GPU's modes.
        Settings = "settings",
        /// The GPUs themselves.
        Health = "health",
    }
}

macro_rules! kinds {
    ($(#[doc = $summary:literal] $variant:ident = $name:literal, $layer:ident, $remedy:literal;)+) => {
        named_enum! {
            /// A cause that a diagnosis tells from the others.
            pub enum FindingKind { $(#[doc = $summary] $variant = $name,)+ }
        }

        impl FindingKind {
            /// Its layer, its summary and its remedy.
            pub(super) fn row(self) -> (Layer, &'static str, &'static str) {
                match self {
                    $(Self::$variant => (Layer::$layer, $summary.trim(), $remedy),)+
                }
            }
        }
    };
}

kinds! {
    /// There is no NVIDIA GPU.
    NoGpu = "no_gpu", Bus,
        "If there should be one, check its seat and power cables, the firmware's settings, or \
         that the virtual machine was given it. Under WSL2, install NVIDIA's driver in Windows.";

    /// A GPU is bound to nouveau.
    BoundToNouveau = "bound_to_nouveau", Module,
        "Install NVIDIA's driver, blacklist nouveau in /etc/modprobe.d, rebuild the initramfs and \
         reboot.";
    /// A GPU is reserved for a virtual machine.
    BoundToVfio = "bound_to_vfio", Module,
        "To use it on this host, take its id out of vfio-pci's options and the kernel's command \
         line, and reboot.";
    /// The NVIDIA kernel module is not loaded.
    ModuleNotLoaded = "module_not_loaded", Module,
        "Install NVIDIA's driver on the host and run `modprobe nvidia`. If that fails, check that \
         the module was built for this kernel (`dkms status`), and signed if Secure Boot is on.";
    /// The NVIDIA kernel module has not taken a GPU.
    GpuNotBound = "gpu_not_bound", Module,
        "Look for NVRM in the kernel log: this driver may not support the GPU, or another may \
         hold it.";

    /// The container was given no GPU.
    ContainerWithoutDevices = "container_without_devices", Nodes,
        "Start it with `--gpus all` (Docker), `--device nvidia.com/gpu=all` (Podman), `--nv` \
         (Apptainer) or a limit of nvidia.com/gpu (Kubernetes).";
    /// The driver's device nodes are missing.
    NodesMissing = "nodes_missing", Nodes,
        "Run `nvidia-smi` once as root, or install nvidia-modprobe, to create them.";
    /// This user may not open the device nodes.
    NodePermissions = "node_permissions", Nodes,
        "Join the group that owns them and log in again, or set NVreg_DeviceFileMode=0666.";
    /// A device cgroup denies the device nodes.
    DeviceCgroup = "device_cgroup", Nodes,
        "Ask the scheduler for a GPU. If a running container has lost its GPUs, as after \
         `systemctl daemon-reload`, restart it, and pass the nodes with `--device` or CDI.";

    /// The container has no libcuda.
    ContainerWithoutCompute = "container_without_compute", Libraries,
        "Start it through NVIDIA's container toolkit, with `compute` in NVIDIA_DRIVER_CAPABILITIES.";
    /// libcuda is not installed.
    LibraryMissing = "library_missing", Libraries,
        "Install the driver's compute libraries, of the kernel module's version, and run `ldconfig`.";
    /// A library of the driver cannot be loaded.
    LibraryBroken = "library_broken", Libraries,
        "Remove that file, or reinstall the driver's libraries.";
    /// A toolkit's stub is loaded in place of the driver.
    StubLibrary = "stub_library", Libraries,
        "Take the stubs folder off the library path: it is only for linking.";
    /// A Linux driver is installed inside WSL2.
    LinuxDriverInWsl = "linux_driver_in_wsl", Libraries,
        "Remove the Linux driver's packages, or put /usr/lib/wsl/lib first on the library path. \
         WSL2 uses the driver of Windows.";
    /// A forward-compatibility libcuda hides the host's.
    CompatLibrary = "compat_library", Libraries,
        "Take the compat folder off LD_LIBRARY_PATH, or out of ld.so.conf and run `ldconfig`.";
    /// The kernel module and a library are of different versions.
    VersionMismatch = "version_mismatch", Libraries,
        "After a driver upgrade, reboot or reload the modules. Otherwise remove the other \
         version's libraries.";

    /// The driver hangs or crashes as it starts.
    DriverHung = "driver_hung", Startup,
        "Look for an Xid in the kernel log, and reboot. If the host is only slow, raise the timeout.";
    /// The NVLink fabric is not ready.
    FabricManager = "fabric_manager", Startup,
        "On the host, install the fabric manager of exactly the driver's version, start \
         nvidia-fabricmanager, and read /var/log/fabricmanager.log if it stops. A virtual machine \
         may see no NVSwitch and depend on its host's; with none at all, look in the kernel log.";
    /// The UVM module or its device node is missing.
    UvmMissing = "uvm_missing", Startup,
        "Run `nvidia-modprobe -u -c 0` on the host. A container needs /dev/nvidia-uvm passed in.";
    /// The UVM module seems to be stale.
    UvmStale = "uvm_stale", Startup,
        "Stop what uses the GPUs, run `rmmod nvidia_uvm` and `nvidia-modprobe -u -c 0` as root, \
         and restart containers. Enabling nvidia-suspend and nvidia-resume prevents it.";
    /// The driver does not start, and the evidence shows no cause.
    DriverFailed = "driver_failed", Startup,
        "Look for NVRM in the kernel log.";

    /// The CUDA runtime is too new for the driver.
    RuntimeTooNew = "runtime_too_new", Runtime,
        "Upgrade the driver, or use a toolkit or wheels built for the CUDA version that it supports.";
    /// The CUDA runtime that was found does not start.
    RuntimeFailed = "runtime_failed", Runtime,
        "Reinstall it if your programs use it. Many bring their own.";

    /// `CUDA_VISIBLE_DEVICES` hides every GPU.
    MaskHidesAll = "mask_hides_all", Settings,
        "Unset it, or set it to ordinals or UUIDs that `devquery list` shows.";
    /// `CUDA_VISIBLE_DEVICES` is cut short.
    MaskCut = "mask_cut", Settings,
        "Correct or remove that entry.";
    /// MIG is on, and there is no instance.
    MigWithoutInstance = "mig_without_instance", Settings,
        "Create one with `nvidia-smi mig -cgi PROFILE -C`, or turn MIG off with `nvidia-smi -mig 0`.";
    /// The compute mode prohibits all use.
    ComputeProhibited = "compute_prohibited", Settings,
        "Run `nvidia-smi -c DEFAULT` as root.";
    /// A GPU in exclusive mode is held by a process.
    ExclusiveAndHeld = "exclusive_and_held", Settings,
        "Wait for that process, use another GPU, or run `nvidia-smi -c DEFAULT` as root.";
    /// Persistence mode is off.
    PersistenceOff = "persistence_off", Settings,
        "Start nvidia-persistenced. Without it, each start of CUDA can take seconds for each GPU.";
    /// CUDA and NVML number the GPUs differently.
    OrderDiffers = "order_differs", Settings,
        "Set CUDA_DEVICE_ORDER=PCI_BUS_ID, or name GPUs by UUID.";

    /// A GPU has fallen off the bus, or needs a reset.
    GpuLost = "gpu_lost", Health,
        "Look for an Xid in the kernel log, then reset the GPU or reboot. If it recurs, check \
         power, cooling and the seat.";
    /// A GPU does not answer.
    GpuHung = "gpu_hung", Health,
        "Look for an Xid in the kernel log, then reset the GPU or reboot.";
    /// A GPU's driver calls fail or crash.
    GpuFailed = "gpu_failed", Health,
        "Look for an Xid in the kernel log, then reset the GPU or reboot.";
    /// The driver holds a GPU that it does not list.
    GpuMissing = "gpu_missing", Health,
        "Look for RmInitAdapter or an Xid in the kernel log, and power the host off and on.";
    /// A GPU has had uncorrectable ECC errors.
    EccErrors = "ecc_errors", Health,
        "Drain the GPU and reset it with `nvidia-smi -r`. Replace it if the errors return.";
    /// A memory repair waits for a reset.
    RemapPending = "remap_pending", Health,
        "Drain the GPU and reset it with `nvidia-smi -r`, or reboot.";
    /// A row of memory could not be remapped.
    RemapFailed = "remap_failed", Health,
        "Take the GPU out of service, and have it replaced.";
    /// There are fewer GPUs than expected.
    TooFewGpus = "too_few_gpus", Health,
        "If the bus shows fewer too, check the hardware. Otherwise check the allocation, the mask \
         and the kernel log.";
    /// A PCIe link is narrower than it can be.
    PcieNarrow = "pcie_narrow", Health,
        "Check again under load, since some links narrow when idle. Then check the slot, the \
         riser and the seat.";
    /// Heat is slowing a GPU.
    ThermalSlowdown = "thermal_slowdown", Health,
        "Check the fans, the airflow and the temperature of the room.";
    /// The power brake is slowing a GPU.
    PowerBrake = "power_brake", Health,
        "Check the power supplies and the GPU's cables.";

    /// A check could not run.
    NotChecked = "not_checked", Health,
        "Run `devquery doctor` on the host.";
}

impl FindingKind {
    /// Whether a program cannot use the GPUs that it names.
    pub(super) fn bars_use(self) -> bool {
        use FindingKind::*;
        matches!(self, ComputeProhibited | ExclusiveAndHeld | GpuLost | GpuHung | GpuFailed)
    }
}
