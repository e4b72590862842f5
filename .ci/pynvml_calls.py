"""Repeats a recorded call of NVML through nvidia-ml-py."""

import ctypes
import inspect
import re
import time
from collections.abc import Callable
from typing import Any

import pynvml as nv

import transcript
from pynvml_differences import RENAMED
from transcript import Call

PARAMETERS = transcript.parameters()
# The entries that each pointer in a request is given.
ROOM = 256

# Where it takes the fields of a struct in place of the struct, or leaves a parameter out.
ARGUMENTS = {
    "nvmlDeviceGetAccountingStats_v2": "device pid",
    "nvmlDeviceGetConfComputeGpuAttestationReport": "device nonce",
    "nvmlDeviceGetCpuAffinity": "device cpuSetSize",
    "nvmlDeviceGetCpuAffinityWithinScope": "device cpuSetSize scope",
    "nvmlDeviceGetMemoryAffinity": "device nodeSetSize scope",
    "nvmlDeviceGetProcessesUtilizationInfo": "device lastSeenTimeStamp",
    "nvmlDeviceGetTemperatureV": "device sensorType",
    "nvmlDeviceGetVgpuInstancesUtilizationInfo": "device lastSeenTimeStamp",
    "nvmlDeviceGetVgpuProcessesUtilizationInfo": "device lastSeenTimeStamp",
    "nvmlDeviceSetDramEncryptionMode": "device encryptionState",
    "nvmlDeviceSetHostname_v1": "device value",
    "nvmlDeviceSetNvLinkDeviceLowPowerThreshold": "device lowPwrThreshold",
    "nvmlDeviceSetPowerManagementLimit_v2": "device powerScope powerValueMw",
    "nvmlDeviceSetVgpuHeterogeneousMode": "device mode",
    "nvmlGpuInstanceSetVgpuHeterogeneousMode": "gpuInstance mode",
    "nvmlSystemGetDriverBranch": "",
    "nvmlSystemSetConfComputeKeyRotationThresholdInfo": "maxAttackerAdvantage",
    "nvmlVgpuTypeGetMaxInstancesPerGpuInstance": "vgpuTypeId",
    "nvmlVgpuTypeGetResolution": "vgpuTypeId",
}


def handle(name: str) -> Any:
    """The object that a transcript gives this name, or a new one of its kind."""
    parent, _, last = name.rpartition("/")
    kind, number = last.rstrip("0123456789"), int(re.sub(r"\D", "", last))
    match kind:
        case "gpu":
            return nv.nvmlDeviceGetHandleByIndex(number)
        case "mig":
            return nv.nvmlDeviceGetMigDeviceHandleByIndex(handle(parent), number)
        case "unit":
            return nv.nvmlUnitGetHandleByIndex(number)
        case "gi":
            return nv.nvmlDeviceGetGpuInstanceById(handle(parent), number)
        case "ci":
            return nv.nvmlGpuInstanceGetComputeInstanceById(handle(parent), number)
        case "eventset":
            return nv.nvmlEventSetCreate()
        case "gpmsample":
            # NVML refuses to compare samples that are closer together.
            time.sleep(0.11)
            return nv.nvmlGpmSampleGet(handle("gpu0"), nv.nvmlGpmSampleAlloc())
        case _:
            request = nv.c_nvmlSystemEventSetCreateRequest_v1_t()
            request.version = nv.nvmlSystemEventSetCreateRequest_v1
            create = nv._nvmlGetFunctionPointer("nvmlSystemEventSetCreate")
            nv._nvmlCheckReturn(create(ctypes.byref(request)))
            return request.set


def argument(value: Any) -> Any:
    return handle(value) if isinstance(value, str) else value


def struct_class(c_type: str, version: str | None) -> Any:
    """Its declaration of a struct, if it has one, in the version that was sent."""
    name = c_type.split()[-1].removesuffix("_t")
    stem = re.sub(r"_v\d$|V$", "", name)
    names = [f"{stem}_{version}", name, f"{name}_v1", stem]
    found = (getattr(nv, f"{prefix}{it}_t", None) for it in names for prefix in ("c_", ""))
    structs = (it for it in found if isinstance(it, type) and issubclass(it, ctypes.Structure))
    return next(structs, None)


def is_struct(c_type: str) -> bool:
    return c_type.startswith("*") and struct_class(c_type, None) is not None


def allocate(struct: Any) -> None:
    for name, kind, *_ in getattr(struct, "_fields_", []):
        if kind is ctypes.c_void_p:
            struct.buffer_of_data = ctypes.create_string_buffer(ROOM)
            setattr(struct, name, ctypes.addressof(struct.buffer_of_data))
        elif issubclass(kind, ctypes._Pointer) and not name.startswith(("sample1", "sample2")):
            entries = (kind._type_ * ROOM)()
            for entry in entries:
                allocate(entry)
            setattr(struct, name, entries)


def steps(call: Call, path: str) -> list[str | int]:
    """The indices and names on the way to a field, as nvidia-ml-py spells them."""
    renamed = RENAMED.get(call.function, {})
    return [int(it) if it.isdigit() else renamed.get(it, it) for it in re.findall(r"\w+", path)]


def member(owner: Any, step: str | int) -> Any:
    return owner[step] if isinstance(step, int) else getattr(owner, step)


def request(call: Call, parameter: str, c_type: str) -> Any:
    """The struct that the call passed, in nvidia-ml-py's own declaration."""
    others = [name for name, _ in PARAMETERS[call.function] if name != parameter]
    given = {
        path.removeprefix(f"{parameter}."): value
        for path, value in (call.sent | call.room).items()
        if steps(call, path)[0] not in others
    }
    version = given.get("version")
    kind = struct_class(c_type, version)
    struct = kind.__new__(kind)
    allocate(struct)
    if isinstance(version, str):
        stem = re.sub(r"(_v\d|V)?_t$", "", c_type.split()[-1])
        names = [f"{stem}_{version}", f"{stem.removeprefix('nvml')}_{version}"]
        given["version"] = next(getattr(nv, name) for name in names if hasattr(nv, name))
    for path, value in given.items():
        *way, last = steps(call, path)
        owner = struct
        for step in way:
            owner = member(owner, step)
        if isinstance(value, list):
            array = member(owner, last)
            if isinstance(array, str):
                setattr(owner, str(last), bytes(value))
            else:
                array[: len(value)] = value
        else:
            # ctypes would take an unknown name for a new attribute.
            member(owner, last)
            setattr(owner, str(last), ROOM if path in call.room else argument(value))
    return struct


def listed(kind: str) -> Callable[[Any, dict[str, Any]], Any]:
    """For the lists to which the caller brings the array."""

    def call(function: Any, sent: dict[str, Any]) -> Any:
        entries, count = (getattr(nv, f"c_nvml{kind}_t") * ROOM)(), ctypes.c_uint(ROOM)
        function(first(sent), sent["profileId"], entries, ctypes.byref(count))
        return [count, entries[: count.value]]

    return call


def first(sent: dict[str, Any]) -> Any:
    return argument(next(iter(sent.values())))


def field_values(function: Any, sent: dict[str, Any]) -> Any:
    entries = range(sent["valuesCount"])
    ids = [
        tuple(sent.get(f"values[{i}].{it}", 0) for it in ("fieldId", "scopeId")) for i in entries
    ]
    return function(handle(sent["device"]), ids)


def by_uuid(function: Any, sent: dict[str, Any]) -> Any:
    is_text = sent["type"] == nv.NVML_UUID_TYPE_ASCII
    uuid = sent["value.str"] if is_text else bytes(sent["value.bytes"]).ljust(16, b"\0")
    return function(uuid, sent["type"])


def retired_pages(function: Any, sent: dict[str, Any]) -> Any:
    pages = function(first(sent), sent["cause"])
    return [[page[column] for page in pages] for column in ("address", "timestamp")]


def version_of(sent: dict[str, Any]) -> int:
    return int(sent["version"][1:])


# The calls that follow no rule. Each is given nvidia-ml-py's function and what was sent.
IRREGULAR: dict[str, Callable[[Any, dict[str, Any]], Any]] = {
    "nvmlDeviceClearFieldValues": field_values,
    "nvmlDeviceGetFieldValues": field_values,
    "nvmlDeviceGetGpuInstancePossiblePlacements_v2": listed("GpuInstancePlacement"),
    "nvmlDeviceGetGpuInstanceProfileInfo": lambda f, s: f(first(s), s["profile"], version=1),
    "nvmlDeviceGetGpuInstances": listed("GpuInstance"),
    "nvmlDeviceGetHandleByUUIDV": by_uuid,
    "nvmlDeviceGetMemoryInfo_v2": lambda f, s: f(first(s), nv.nvmlMemory_v2),
    "nvmlDeviceGetRetiredPages_v2": retired_pages,
    "nvmlDeviceGetRunningProcessDetailList": lambda f, s: f(
        first(s), nv.nvmlProcessDetailList_v1, s.get("mode", 0)
    ),
    # It returns the states without the marks that fill the rest of the array.
    "nvmlDeviceGetSupportedPerformanceStates": lambda f, s: (
        f(first(s)) + [nv.NVML_PSTATE_UNKNOWN] * nv.NVML_MAX_GPU_PERF_PSTATES
    ),
    "nvmlDeviceGetVgpuTypeCreatablePlacements": lambda f, s: f(
        first(s), s["vgpuTypeId"], version_of(s)
    ),
    "nvmlDeviceGetVgpuTypeSupportedPlacements": lambda f, s: f(
        first(s), s["vgpuTypeId"], s.get("mode", 0), version_of(s)
    ),
    "nvmlGpuInstanceGetComputeInstancePossiblePlacements": listed("ComputeInstancePlacement"),
    "nvmlGpuInstanceGetComputeInstanceProfileInfo": lambda f, s: f(
        first(s), s["profile"], s["engProfile"], version=1
    ),
    "nvmlGpuInstanceGetComputeInstances": listed("ComputeInstance"),
}


def function_for(name: str) -> Any:
    """The function of nvidia-ml-py that calls this one of NVML, if any."""
    functions = (inspect.unwrap(it) for it in vars(nv).values() if inspect.isfunction(it))
    callers = [it for it in functions if name in it.__code__.co_consts]
    return min(callers, key=lambda it: (it.__name__ != name, len(it.__name__)), default=None)


def repeat(call: Call) -> list[Any]:
    """Makes the call, and gives what it returned followed by the structs that it was lent."""
    function = function_for(call.function)
    if call.function in IRREGULAR:
        return [IRREGULAR[call.function](function, call.sent)]
    if call.function in ARGUMENTS:
        names = ARGUMENTS[call.function].split()
        given = call.sent | call.room
        return [function(*(argument(given.get(name, 0)) for name in names))]

    signature = inspect.signature(function).parameters
    wanted = [name for name, it in signature.items() if it.default is it.empty]
    arguments: list[Any] = []
    structs: list[Any] = []
    declared = PARAMETERS[call.function]
    inputs = [name for name, c_type in declared if name in call.sent and not is_struct(c_type)]
    for name, c_type in declared:
        if name in inputs:
            arguments.append(argument(call.sent[name]))
        elif len(inputs) + len(structs) < len(wanted):
            structs.append(request(call, name, c_type))
            source = inspect.getsource(function)
            takes_struct = re.search(rf"(byref|pointer)\({wanted[len(arguments)]}\)", source)
            arguments.append(structs[-1] if takes_struct else ctypes.byref(structs[-1]))
    returned = function(*arguments)
    # With a struct to fill, it returns only the result code.
    return [None if structs and returned == nv.NVML_SUCCESS else returned, *structs]
