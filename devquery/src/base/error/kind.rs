//! The categories of failure.

named_enum! {
    /// What kind of thing went wrong, whichever API reported it.
    pub enum ErrorKind {
        /// The library is not installed.
        LibraryNotFound = "library_not_found",
        /// The library is there, and the system cannot load it.
        LoadFailed = "load_failed",
        /// The library is a toolkit's stub, which is only for linking.
        StubLibrary = "stub_library",
        /// The CUDA runtime is of a major version whose layouts are not known.
        UnsupportedRuntime = "unsupported_runtime",
        /// The library lacks the function.
        MissingSymbol = "missing_symbol",
        /// The library does not take this version of a struct.
        StructVersion = "struct_version",
        /// The function has been withdrawn.
        Deprecated = "deprecated",
        /// The kernel module is not loaded.
        DriverNotLoaded = "driver_not_loaded",
        /// The kernel module and the library do not belong together.
        DriverMismatch = "driver_mismatch",
        /// The driver is missing, or older than the runtime or the call needs.
        InsufficientDriver = "insufficient_driver",
        /// The library has not been started, or has been shut down.
        NotInitialized = "not_initialized",
        /// A service that the GPU needs, such as the fabric manager, is not ready.
        SystemNotReady = "system_not_ready",
        /// The driver sees no GPU.
        NoDevice = "no_device",
        /// There is no such device or object.
        NotFound = "not_found",
        /// The device or the driver cannot do this.
        NotSupported = "not_supported",
        /// This user or container may not do this.
        NoPermission = "no_permission",
        /// The GPU has fallen off the bus, or needs a reset.
        GpuLost = "gpu_lost",
        /// The hardware reported a fault.
        Hardware = "hardware",
        /// The device or resource is in use, or the result is not ready.
        Busy = "busy",
        /// The call did not finish in time.
        TimedOut = "timed_out",
        /// Memory or another resource ran out.
        OutOfResources = "out_of_resources",
        /// An argument is wrong.
        InvalidArgument = "invalid_argument",
        /// A buffer is too small.
        BufferTooSmall = "buffer_too_small",
        /// The call is not allowed in the present state.
        InvalidState = "invalid_state",
        /// The driver answered with something that cannot be true.
        InvalidData = "invalid_data",
        /// Device code could not be compiled or loaded.
        DeviceCode = "device_code",
        /// A kernel could not be launched, or failed as it ran.
        Launch = "launch",
        /// The Multi-Process Service failed.
        Mps = "mps",
        /// A call to the operating system failed.
        OperatingSystem = "operating_system",
        /// A driver call ended the helper process.
        Crashed = "crashed",
        /// The helper process could not be started.
        HelperUnavailable = "helper_unavailable",
        /// An entry of `CUDA_VISIBLE_DEVICES` cuts the list short or voids it.
        Mask = "mask",
        /// The answer cannot be known without starting CUDA.
        Undetermined = "undetermined",
        /// A GPU sleeps, and the query was told not to wake it.
        Asleep = "asleep",
        /// The folder of reservations, or a file in it, cannot be used.
        LockFile = "lock_file",
        /// The driver gave no cause (code 999).
        Internal = "internal",
        /// A code or a kind newer than this crate.
        #[cfg_attr(feature = "serde", serde(other))]
        Unknown = "unknown",
    }
}
