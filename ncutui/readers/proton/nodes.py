"""The two parts of a .hatchet file as they are stored, checked and typed: its tree of nodes, and its devices."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...errors import InputError
from ...metrics.catalogue.device import ATTRIBUTE_PREFIX
from ...model import Device, Value
from ...model.text import inert
from .fields import MAX_DEPTH, TOO_DEEP, amount, expect, label
from .overhead import METRIC_KERNEL, is_metadata_scope

_LINE_FRAME = re.compile(r"(?P<file>.+):(?P<line>\d{1,9})@.*")
# Earlier versions wrote `file:function@line`. A Windows path has a colon of its own, and so may a C++ function.
_OLD_LINE_FRAME = re.compile(r"(?P<file>(?:[A-Za-z]:[\\/])?[^:]+):.*@(?P<line>\d{1,9})")
_SIZED_FLOPS = re.compile(r"flops\d+")
# ncu's name for each of Proton's.
_DEVICE_ATTRIBUTES = {
    "num_sms": "multiprocessor_count",
    "clock_rate": "clock_rate",
    "memory_clock_rate": "memory_clock_rate",
    "bus_width": "global_memory_bus_width",
}

DeviceKey = tuple[str, str]
"""A platform, such as CUDA, and a device's ID on it."""


class Node(NamedTuple):
    """A scope, a kernel, or one of a kernel's source lines or own scopes. Only its numbers tell which."""

    name: str
    numbers: dict[str, float]
    device: DeviceKey
    children: list["Node"]

    def descendants(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    @property
    def time(self) -> float | None:
        return self.numbers.get("time (ns)")

    @property
    def calls(self) -> int:
        return int(self.numbers.get("count", 0))

    @property
    def cycles(self) -> float:
        """Its cycles, which unlike its time include those of the scopes inside it."""
        return self.numbers.get("cycles", 0)

    @property
    def cycles_inside(self) -> float:
        return sum(child.cycles for child in self.children)

    @property
    def flops(self) -> float | None:
        sized = [value for name, value in self.numbers.items() if _SIZED_FLOPS.fullmatch(name)]
        return sum(sized) or self.numbers.get("flops")

    @property
    def has_cycles(self) -> bool:
        return "cycles" in self.numbers

    @property
    def is_sampled(self) -> bool:
        return "num_samples" in self.numbers

    @property
    def is_timed(self) -> bool:
        return self.time is not None or "count" in self.numbers

    @property
    def is_line(self) -> bool:
        return self.is_sampled and not self.is_timed and self.place is not None

    @property
    def place(self) -> tuple[str, int] | None:
        """The file and the line that its name gives."""
        frame = _LINE_FRAME.fullmatch(self.name) or _OLD_LINE_FRAME.fullmatch(self.name)
        return (frame["file"], int(frame["line"])) if frame else None

    @property
    def is_overhead(self) -> bool:
        return is_metadata_scope(self.name) or (self.name == METRIC_KERNEL and not self.children)

    @property
    def is_instrumented(self) -> bool:
        return not self.has_cycles and any(child.has_cycles for child in self.children)

    @property
    def is_kernel(self) -> bool:
        has_lines = any(child.is_line for child in self.children)
        return self.is_timed or self.is_instrumented or self.is_sampled or has_lines


def parse_node(stored: object, depth: int = 0) -> Node:
    """Return a node with all that is below it. Raises InputError if any is damaged."""
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    fields = expect(stored, dict, "a node")
    stored_metrics = expect(fields.get("metrics", {}), dict, "a node's metrics")
    frame = expect(fields.get("frame"), dict, "a node's frame")
    name = expect(frame.get("name"), str, "a frame's name")
    children = expect(fields.get("children", []), list, "a node's children")

    # Early versions of Proton wrote `Time (ns)` and `Count`.
    metrics = {label(key).lower(): value for key, value in stored_metrics.items()}
    amounts = {key: amount(value) for key, value in metrics.items()}
    return Node(
        name=inert(name),
        numbers={key: number for key, number in amounts.items() if number is not None},
        device=(label(metrics.get("device_type")), label(metrics.get("device_id"))),
        children=[parse_node(child, depth + 1) for child in children],
    )


def parse_devices(stored: object) -> dict[DeviceKey, Device]:
    devices = {}
    for platform, by_id in expect(stored, dict, "the list of devices").items():
        for device_id, facts in expect(by_id, dict, "the list of devices").items():
            key = label(platform), label(device_id)
            devices[key] = _device(label(platform), expect(facts, dict, "a device"))
    return devices


def _device(platform: str, facts: Mapping[str, object]) -> Device:
    """Return a device with ncu's names for its attributes. Proton names only its architecture."""
    arch = label(facts.get("arch", platform))
    attributes: dict[str, Value] = {name: amount(facts.get(key)) for key, name in _DEVICE_ATTRIBUTES.items()}
    if platform == "CUDA" and re.fullmatch("[0-9]{2,3}", arch):
        major, minor = divmod(int(arch), 10)
        attributes["compute_capability_major"] = major
        attributes["compute_capability_minor"] = minor
        arch = f"sm_{arch}"
    attributes["display_name"] = arch
    known = {ATTRIBUTE_PREFIX + name: value for name, value in attributes.items() if value is not None}
    return Device(arch, known)
