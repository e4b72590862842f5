//! What `conformance` and `hardware-check` share: nvidia-smi's output, and comparing it with ours.
