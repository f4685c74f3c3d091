"""A .hatchet file: a tree of scopes whose leaves are kernels, then the devices.

Below a kernel come its source lines (PC sampling) or its own scopes (instrumentation).
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ...metrics.catalogue.code import SAMPLES, STALL_SAMPLES_PREFIX
from ...metrics.catalogue.timing import DURATION, PROTON_CYCLES
from ...model import CallNode, Code, Contents, Device, Instances, Instruction, Launch, Report, Value
from ...model.text import inert
from .fields import EMPTY, SESSION
from .kernels import BYTES, FLOPS, LAUNCH_COUNT, kernel_launch
from .nodes import DeviceKey, Node, parse_devices, parse_node
from .overhead import overhead_warnings

_NCU_STALL_NAMES = {"no_instruction": "no_instructions"}
_INSTRUCTION_BYTES = 16


def read_hatchet(document: list[object], name: str) -> Report:
    root = parse_node(document[0])
    devices = parse_devices(document[1]) if len(document) > 1 else {}
    in_cycles = _is_in_cycles(root)
    builder = _Builder(devices, in_cycles)
    calls = CallNode(root.name, builder.children(root, ()))
    warnings = overhead_warnings(builder.overhead_launches)
    if not builder.launches:
        warnings.append(EMPTY)
    contents = Contents.CALL_TREE
    if builder.code:
        contents |= Contents.CODE
    return Report(
        name,
        builder.launches,
        contents=contents,
        session=SESSION._replace(devices=tuple(devices.values())),
        code=builder.code,
        calls=calls,
        time_unit="cycle" if in_cycles else "ns",
        warnings=warnings,
    )


def _is_in_cycles(root: Node) -> bool:
    """Return whether the profile counts cycles and has no times, as an instrumented one does."""
    nodes = list(root.descendants())
    return any(node.has_cycles for node in nodes) and not any(node.time for node in nodes)


class _Builder:
    """Collects the launches while it makes the call tree."""

    def __init__(self, devices: Mapping[DeviceKey, Device], in_cycles: bool) -> None:
        self.launches: list[Launch] = []
        self.code: dict[int, Code] = {}
        self.overhead_launches = 0
        self._devices = devices
        self._in_cycles = in_cycles

    def children(self, node: Node, ranges: tuple[str, ...]) -> tuple[CallNode, ...]:
        """Return the call trees directly below a node. `ranges` are the scopes around them."""
        children = []
        is_kernel = node.is_kernel
        for child in node.children:
            if child.is_overhead:
                self.overhead_launches += _launches_in(child)
            elif not self._is_in_the_tree(child):
                continue
            elif is_kernel and child.has_cycles:
                children.append(_inner_scope(child))
            else:
                children.append(self._call(child, ranges))
        return tuple(children)

    def _call(self, node: Node, ranges: tuple[str, ...]) -> CallNode:
        """Return the call tree from this node down. `ranges` are the scopes around it."""
        launch = self._add_launch(node, ranges) if node.is_kernel else None
        call = CallNode(
            name=node.name,
            children=self.children(node, (*ranges, node.name)),
            time=None if self._in_cycles else node.time,
            calls=node.calls,
            flops=node.flops,
            bytes=node.numbers.get("bytes"),
        )
        if launch:
            return call._replace(name=launch.full_name, launch=launch.id)
        return call

    def _is_in_the_tree(self, node: Node) -> bool:
        """Return whether the call tree shows it. Lines belong to the source view, and cycles do not add to times."""
        if node.is_line:
            return False
        return self._in_cycles or not node.has_cycles

    def _add_launch(self, node: Node, ranges: tuple[str, ...]) -> Launch:
        launch_id = len(self.launches)
        lines = [child for child in node.children if child.is_line]
        # The source view goes by address, so each line stands in for one instruction.
        lines_by_address = {index * _INSTRUCTION_BYTES: line for index, line in enumerate(lines)}
        if lines:
            instructions = tuple(_instruction(address, line) for address, line in lines_by_address.items())
            self.code[launch_id] = Code(instructions=instructions, key=instructions)
        values: dict[str, Value] = {
            DURATION.name: node.time,
            LAUNCH_COUNT: node.numbers.get("count"),
            PROTON_CYCLES.name: node.cycles_inside if node.is_instrumented else None,
            FLOPS: node.flops,
            BYTES: node.numbers.get("bytes"),
            **_total_samples([node, *lines]),
            **self._device_attributes(node),
        }
        instances = _samples_by_address(lines_by_address)
        launch = kernel_launch(launch_id, node.name, ranges, values, instances=instances, count=node.calls or 1)
        self.launches.append(launch)
        return launch

    def _device_attributes(self, node: Node) -> Mapping[str, Value]:
        if node.device in self._devices:
            return self._devices[node.device].attributes
        if len(self._devices) == 1:  # An instrumented kernel names no device.
            (only_device,) = self._devices.values()
            return only_device.attributes
        return {}


def _launches_in(node: Node) -> int:
    return sum(inner.calls or 1 for inner in (node, *node.descendants()) if inner.is_kernel)


def _inner_scope(node: Node) -> CallNode:
    """Return a scope inside a kernel, with the cycles that are its own."""
    own_cycles = max(0, node.cycles - node.cycles_inside)
    return CallNode(node.name, tuple(map(_inner_scope, node.children)), own_cycles)


def _samples(node: Node) -> dict[str, float]:
    """Return a node's own samples, in all and by stall reason, under ncu's names for them."""
    samples = {}
    if node.is_sampled:
        samples[SAMPLES.name] = node.numbers["num_samples"]
    for name, count in node.numbers.items():
        if name.startswith("stalled_"):
            reason = inert(name.removeprefix("stalled_"))
            samples[STALL_SAMPLES_PREFIX + _NCU_STALL_NAMES.get(reason, reason)] = count
    return samples


def _total_samples(nodes: Sequence[Node]) -> Mapping[str, float]:
    totals: Counter[str] = Counter()
    for node in nodes:
        totals.update(_samples(node))
    return totals


def _samples_by_address(lines_by_address: Mapping[int, Node]) -> dict[str, Instances]:
    """Return each metric's samples on each line."""
    by_metric: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for address, line in lines_by_address.items():
        for metric, samples in _samples(line).items():
            by_metric[metric][address] = samples
    return {metric: Instances(tuple(parts), tuple(parts.values())) for metric, parts in by_metric.items()}


def _instruction(address: int, line: Node) -> Instruction:
    assert line.place
    file, number = line.place
    return Instruction(address, file=file, line=number)
