"""Where nvidia-ml-py departs from NVML's header, and so from devquery."""

# Its own names for fields.
RENAMED: dict[str, dict[str, str]] = {
    "nvmlDeviceGetEncoderSessions": {"averageLatency": "encodeLatency"},
    "nvmlDeviceGetRemappedRows_v2": {"bFailureOccurred": "bfailureOccurred"},
    "nvmlDeviceReadPRMCounters_v1": {"inData": "inputValue", "counterValue": "outputValue"},
    "nvmlDeviceReadWritePRM_v1": {"inData": "data", "outData": "data"},
    "nvmlDeviceWorkloadPowerProfileGetProfilesInfo": {"conflictingMask": "conflictingmask"},
    "nvmlGetExcludedDeviceInfoByIndex": {"pciInfo": "pci"},
    "nvmlVgpuInstanceGetEncoderSessions": {"averageLatency": "encodeLatency"},
}

# Inputs that take the place of the tour's. None is a zero within a struct.
INPUTS: dict[str, dict[str, object]] = {
    # It has no parameter for these.
    "nvmlDeviceClearFieldValues": {"values[0].nvmlReturn": None, "values[1].nvmlReturn": None},
    "nvmlDeviceGetCoolerInfo": {"index": None},
    "nvmlDeviceGetFanSpeedRPM": {"fan": None},
    "nvmlVgpuTypeGetResolution": {"displayIndex": 0},
    # It lacks version 3 of these structs.
    "nvmlDeviceGetGpuInstanceProfileInfoByIdV": {"version": "v2"},
    "nvmlDeviceGetGpuInstanceProfileInfoV": {"version": "v2"},
    "nvmlGpuInstanceGetComputeInstanceProfileInfoV": {"version": "v2"},
    # The tour has changed its host for these.
    "nvmlDeviceGetTemperature": {"sensorType": 0},
    "nvmlSystemGetProcessName": {"pid": 4101},
}

# Fields of one byte that it declares as four, so that it also reads the padding after them.
WIDENED: dict[str, str] = {
    "nvmlDeviceGetGpuFabricInfo": "state",
    "nvmlDeviceGetGpuFabricInfoV": "state",
    "nvmlDeviceGetGpuFabricInfo_v4": "state",
}

# Outputs that it does not return.
DROPPED: dict[str, list[str]] = {
    "nvmlDeviceGetThermalSettings": ["count"],
    "nvmlDeviceGetVgpuInstancesUtilizationInfo": ["sampleValType"],
    "nvmlDeviceGetVgpuUtilization": ["sampleValType"],
}

# The functions that are not compared, each with the reason.
LEFT_OUT: dict[str, str] = {
    "nvmlDeviceGetUnrepairableMemoryFlag_v1": "its struct has a version, unlike the header's",
    "nvmlDeviceSetDriverModel": "it leaves out the last argument, so NVML is given stray flags",
    "nvmlEventSetWait_v2": "no event is raised on this host",
    "nvmlShutdown": "it would end the comparison",
}
