"""A .hatchet file: a tree of scopes whose leaves are kernels, then the devices.

Below a kernel come its source lines (PC sampling) or its own scopes (instrumentation).
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...errors import InputError
from ...model import (
    DURATION_METRIC,
    CallNode,
    Code,
    Contents,
    Device,
    Instances,
    Instruction,
    Launch,
    Report,
    SessionInfo,
    Value,
)
from ...model.text import inert
from .fields import EMPTY, MAX_DEPTH, TOO_DEEP, amount, expect, label
from .kernels import BYTES, COUNT, CYCLES, FLOPS, SAMPLES, STALLED, kernel_launch

_TIME = "time (ns)"
_LINE_FRAME = re.compile(r"(?P<file>.+):(?P<line>\d{1,9})@.*")
_SIZED_FLOPS = re.compile(r"flops\d+")
_NCU_STALL_NAMES = {"no_instruction": "no_instructions"}
_INSTRUCTION_BYTES = 16
_DEVICE_ATTRIBUTES = {
    "num_sms": "multiprocessor_count",
    "clock_rate": "clock_rate",
    "memory_clock_rate": "memory_clock_rate",
    "bus_width": "global_memory_bus_width",
}


class _Node(NamedTuple):
    name: str
    numbers: dict[str, float]
    device: tuple[str, str]
    children: list["_Node"]

    def descendants(self) -> Iterator["_Node"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    @property
    def is_line(self) -> bool:
        return "num_samples" in self.numbers and not self.is_timed and bool(_LINE_FRAME.fullmatch(self.name))

    @property
    def is_timed(self) -> bool:
        return _TIME in self.numbers or "count" in self.numbers

    @property
    def is_instrumented(self) -> bool:
        return "cycles" not in self.numbers and any("cycles" in child.numbers for child in self.children)

    @property
    def is_kernel(self) -> bool:
        has_samples = "num_samples" in self.numbers or any(child.is_line for child in self.children)
        return self.is_timed or self.is_instrumented or has_samples

    @property
    def flops(self) -> float | None:
        sized = [value for name, value in self.numbers.items() if _SIZED_FLOPS.fullmatch(name)]
        return sum(sized) or self.numbers.get("flops")


def read_hatchet(document: list[object], name: str) -> Report:
    root = _node(document[0], depth=0)
    devices = _devices(document[1]) if len(document) > 1 else {}
    nodes = list(root.descendants())
    in_cycles = any("cycles" in node.numbers for node in nodes) and not any(node.numbers.get(_TIME) for node in nodes)
    builder = _Builder(devices, in_cycles)
    calls = CallNode(root.name, tuple(builder.call(child, ()) for child in root.children))
    contents = Contents.CALL_TREE
    if builder.code:
        contents |= Contents.CODE
    return Report(
        name,
        builder.launches,
        contents=contents,
        session=SessionInfo({"Profiler": "Triton Proton"}, tuple(devices.values())),
        code=builder.code,
        calls=calls,
        time_unit="cycle" if in_cycles else "ns",
        warnings=[] if builder.launches else [EMPTY],
    )


def _node(stored: object, depth: int) -> _Node:
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    fields = expect(stored, dict, "a node")
    # Early versions of Proton wrote `Time (ns)` and `Count`.
    metrics = {key.lower(): value for key, value in expect(fields.get("metrics", {}), dict, "a node's metrics").items()}
    return _Node(
        name=inert(expect(expect(fields.get("frame"), dict, "a node's frame").get("name"), str, "a frame's name")),
        numbers={key: number for key, value in metrics.items() if (number := amount(value)) is not None},
        device=(label(metrics.get("device_type")), label(metrics.get("device_id"))),
        children=[_node(child, depth + 1) for child in expect(fields.get("children", []), list, "a node's children")],
    )


def _devices(stored: object) -> dict[tuple[str, str], Device]:
    devices = {}
    for platform, by_id in expect(stored, dict, "the list of devices").items():
        for device_id, facts in expect(by_id, dict, "the list of devices").items():
            arch = label(expect(facts, dict, "a device").get("arch", platform))
            attributes: dict[str, Value] = {ours: amount(facts.get(key)) for key, ours in _DEVICE_ATTRIBUTES.items()}
            if platform == "CUDA" and re.fullmatch("[0-9]{2,3}", arch):
                attributes |= {"compute_capability_major": int(arch[:-1]), "compute_capability_minor": int(arch[-1])}
                arch = f"sm_{arch}"
            attributes["display_name"] = arch
            named = {f"device__attribute_{key}": value for key, value in attributes.items() if value is not None}
            devices[inert(platform), inert(device_id)] = Device(arch, named)
    return devices


class _Builder:
    """Collects the launches while it makes the call tree."""

    def __init__(self, devices: Mapping[tuple[str, str], Device], in_cycles: bool) -> None:
        self.launches: list[Launch] = []
        self.code: dict[int, Code] = {}
        self._devices = devices
        self._in_cycles = in_cycles

    def call(self, node: _Node, ranges: tuple[str, ...]) -> CallNode:
        launch = self._add_launch(node, ranges) if node.is_kernel else None
        children = [
            _inner_scope(child) if launch and "cycles" in child.numbers else self.call(child, (*ranges, node.name))
            for child in node.children
            if not child.is_line and (self._in_cycles or "cycles" not in child.numbers)
        ]
        return CallNode(
            name=launch.full_name if launch else node.name,
            children=tuple(children),
            time=None if self._in_cycles else node.numbers.get(_TIME),
            calls=int(node.numbers.get("count", 0)),
            flops=node.flops,
            bytes=node.numbers.get("bytes"),
            launch=launch.id if launch else None,
        )

    def _add_launch(self, node: _Node, ranges: tuple[str, ...]) -> Launch:
        launch_id = len(self.launches)
        lines = [child for child in node.children if child.is_line]
        # The source view goes by address, so each line stands in for one instruction.
        addresses = [index * _INSTRUCTION_BYTES for index in range(len(lines))]
        totals = Counter(_samples(node))
        by_line: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for address, line in zip(addresses, lines, strict=True):
            totals.update(_samples(line))
            for metric, samples in _samples(line).items():
                by_line[metric][address] = samples
        if lines:
            instructions = tuple(map(_instruction, addresses, lines))
            self.code[launch_id] = Code(instructions=instructions, key=instructions)
        values: dict[str, Value] = {
            DURATION_METRIC: node.numbers.get(_TIME),
            COUNT: node.numbers.get("count"),
            CYCLES: sum(child.numbers.get("cycles", 0) for child in node.children) if node.is_instrumented else None,
            FLOPS: node.flops,
            BYTES: node.numbers.get("bytes"),
            **totals,
            **self._device_attributes(node),
        }
        instances = {name: Instances(tuple(parts), tuple(parts.values())) for name, parts in by_line.items()}
        count = int(node.numbers.get("count", 0)) or 1
        self.launches.append(kernel_launch(launch_id, node.name, ranges, values, instances=instances, count=count))
        return self.launches[-1]

    def _device_attributes(self, node: _Node) -> Mapping[str, Value]:
        # An instrumented kernel names no device.
        only = next(iter(self._devices.values())) if len(self._devices) == 1 else None
        device = self._devices.get(node.device, only)
        return device.attributes if device else {}


def _inner_scope(node: _Node) -> CallNode:
    """Unlike times, a scope's cycles include those of the scopes inside it."""
    inside = sum(child.numbers.get("cycles", 0) for child in node.children)
    own = max(0, node.numbers.get("cycles", 0) - inside)
    return CallNode(node.name, tuple(map(_inner_scope, node.children)), own)


def _samples(node: _Node) -> dict[str, float]:
    samples = {SAMPLES: node.numbers["num_samples"]} if "num_samples" in node.numbers else {}
    for name, count in node.numbers.items():
        if name.startswith("stalled_"):
            reason = inert(name.removeprefix("stalled_"))
            samples[STALLED + _NCU_STALL_NAMES.get(reason, reason)] = count
    return samples


def _instruction(address: int, node: _Node) -> Instruction:
    frame = _LINE_FRAME.fullmatch(node.name)
    assert frame
    return Instruction(address, file=frame["file"], line=int(frame["line"]))
