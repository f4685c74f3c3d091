"""What a trace says about the run as a whole: its GPUs, its rank and the versions."""

from collections.abc import Mapping
from typing import Any

from ...model import Device, Value
from ...model.text import inert

# A device's properties in ncu's names, each with the keys that it has had.
_ATTRIBUTES = {
    "multiprocessor_count": ("numSms", "multiProcessorCount"),
    "total_memory": ("totalGlobalMem",),
    "warp_size": ("warpSize",),
    "max_threads_per_multiprocessor": ("maxThreadsPerMultiprocessor", "maxThreadsPerMultiProcessor"),
    "max_registers_per_multiprocessor": ("regsPerMultiprocessor",),
    "max_shared_memory_per_multiprocessor": ("sharedMemPerMultiprocessor",),
}
_CAPABILITY = {
    "compute_capability_major": ("computeMajor", "major"),
    "compute_capability_minor": ("computeMinor", "minor"),
}
_VERSIONS = {
    "cuda_runtime_version": "CUDA runtime",
    "cuda_driver_version": "CUDA driver",
    "hip_runtime_version": "HIP runtime",
}


def devices(header: Mapping[str, Any], *, is_rocm: bool) -> dict[int, Device]:
    """Return the GPUs by their number."""
    stored = header.get("deviceProperties") or header.get("computeProperties")
    if not isinstance(stored, list):
        return {}
    described = [each for each in stored if isinstance(each, dict) and _is_count(each.get("id"))]
    return {properties["id"]: _device(properties, is_rocm) for properties in described}


def _device(properties: Mapping[str, Any], is_rocm: bool) -> Device:
    name = inert(str(properties.get("name", "")))
    attributes: dict[str, Value] = {"display_name": name}
    # AMD's numbers would pass for NVIDIA's: gfx90a is given as 9.0.
    for attribute, keys in (_ATTRIBUTES if is_rocm else _ATTRIBUTES | _CAPABILITY).items():
        if values := [properties[key] for key in keys if _is_count(properties.get(key))]:
            attributes[attribute] = values[0]
    return Device(name, attributes)


def rank(header: Mapping[str, Any]) -> int | None:
    """Return the process's rank in a distributed run."""
    distributed = header.get("distributedInfo")
    number = distributed.get("rank") if isinstance(distributed, dict) else None
    return number if _is_count(number) else None


def facts(header: Mapping[str, Any]) -> dict[str, str]:
    found = {"Profiler": "torch.profiler"}
    return found | {label: str(header[key]) for key, label in _VERSIONS.items() if _is_count(header.get(key))}


def _is_count(stored: object) -> bool:
    return isinstance(stored, int) and 0 <= stored < 1 << 63
