"""The fields that we read of a report's blocks and results. Parts kept as bytes are decoded when wanted."""

from .wire import Message, Signed, Single, field, message


@message
class FileHeader(Message):
    version: int = field(1)


@message
class Value(Message):
    text: bytes = field(1)
    single: Single = field(2)
    double: float = field(3)
    small: int = field(4)
    large: int = field(5)


@message
class Attribute(Message):
    name: bytes = field(1)
    value: Value = field(2)


@message
class Device(Message):
    id: int = field(1)
    name: bytes = field(2)
    attributes: list[Attribute] = field(3)


@message
class System(Message):
    os: bytes = field(1)
    processor: bytes = field(3)
    architecture: bytes = field(4)
    host: bytes = field(5)


@message
class Version(Message):
    provider: bytes = field(1)
    version: bytes = field(2)


@message
class Executable(Message):
    path: bytes = field(1)
    folder: bytes = field(2)
    arguments: bytes = field(3)
    environment: bytes = field(4)


@message
class Settings(Message):
    clock_control: bytes = field(8)
    replay_mode: bytes = field(11)


@message
class SessionDetails(Message):
    created: int = field(2)
    target: System = field(4)
    devices: list[Device] = field(6)
    comments: bytes = field(7)
    versions: list[Version] = field(8)
    executable: Executable = field(9)
    settings: Settings = field(10)
    command: bytes = field(11)


@message
class StringTable(Message):
    strings: list[bytes] = field(1)


@message
class Process(Message):
    pid: int = field(1)
    host: bytes = field(2)
    name: bytes = field(3)


@message
class BlockHeader(Message):
    modules: int = field(1)
    kernels: int = field(2)
    session: bytes = field(3)
    string_table: StringTable = field(4)
    payload_size: int = field(5)
    process: bytes = field(6)
    ranges: int = field(7)
    command_lists: int = field(8)
    graphs: int = field(9)


@message
class SourceFile(Message):
    path: bytes = field(1)
    text: bytes = field(2)


@message
class SourceFiles(Message):
    files: list[SourceFile] = field(1)


@message
class Module(Message):
    reference: int = field(1)
    cubin: bytes = field(4)
    sources: SourceFiles = field(8)


@message
class MetricHead(Message):
    name_id: int = field(1)
    value: Value = field(2)


@message
class Instance(Message):
    key: Value = field(1)
    value: Value = field(2)


@message
class MetricInstances(Message):
    instances: list[Instance] = field(3)


@message
class Values(Message):
    texts: list[bytes] = field(1)
    singles: list[Single] = field(2)
    doubles: list[float] = field(3)
    smalls: list[int] = field(4)
    larges: list[int] = field(5)


@message
class MetricHeads(Message):
    """The same bytes as several MetricHead messages that are joined."""

    name_ids: list[int] = field(1)
    values: Values = field(2)


@message
class Columns(Message):
    keys: Values = field(1)
    values: Values = field(2)


@message
class MetricColumns(Message):
    """The same bytes as MetricInstances. Protobuf merges a repeated message that is declared single, which gathers
    all keys and all values into two lists without a step of Python for each."""

    columns: Columns = field(3)


@message
class RuleMessage(Message):
    text: bytes = field(1)
    type: int = field(2)
    title: bytes = field(4)


@message
class FocusMetric(Message):
    name: bytes = field(2)
    value: float = field(3)
    severity: int = field(4)
    hint: bytes = field(5)


@message
class Speedup(Message):
    scope: int = field(1)
    value: float = field(2)


@message
class RuleColumn(Message):
    name: bytes = field(1)
    texts: list[bytes] = field(4)
    doubles: list[float] = field(5)
    integers: list[Signed] = field(6)


@message
class RuleTableConfig(Message):
    title: bytes = field(1)


@message
class RuleTable(Message):
    config: RuleTableConfig = field(1)
    columns: list[RuleColumn] = field(2)


@message
class MetricName(Message):
    name: bytes = field(1)


@message
class RuleHotSpots(Message):
    metrics: list[MetricName] = field(3)


@message
class RuleItem(Message):
    message: RuleMessage = field(1)
    focus_metrics: list[FocusMetric] = field(8)
    hot_spots: RuleHotSpots = field(9)
    speedup: Speedup = field(10)
    tables: list[RuleTable] = field(12)


@message
class RuleBody(Message):
    items: list[RuleItem] = field(1)


@message
class SourceMarker(Message):
    on_source_line: int = field(1)
    line: int = field(2)
    address: int = field(3)
    text: bytes = field(4)
    type: int = field(5)
    file: bytes = field(6)


@message
class RuleResult(Message):
    id: bytes = field(1)
    name: bytes = field(2)
    body: RuleBody = field(3)
    section: bytes = field(4)
    markers: list[SourceMarker] = field(5)


@message
class NvtxPushedRange(Message):
    name: bytes = field(1)


@message
class NvtxStack(Message):
    domain: int = field(1)
    ranges: list[NvtxPushedRange] = field(3)


@message
class NvtxThread(Message):
    id: int = field(1)
    stacks: list[NvtxStack] = field(2)


@message
class NvtxStartedRange(Message):
    name: bytes = field(2)


@message
class NvtxStartedRanges(Message):
    domain: int = field(1)
    ranges: list[NvtxStartedRange] = field(3)


@message
class NvtxDomain(Message):
    id: int = field(1)
    name: bytes = field(2)


@message
class Nvtx(Message):
    domains: list[NvtxDomain] = field(1)
    threads: list[NvtxThread] = field(2)
    started: list[NvtxStartedRanges] = field(3)


@message
class Frame(Message):
    module: bytes = field(1)
    file: bytes = field(3)
    function: bytes = field(4)
    line: int = field(5)


@message
class Stack(Message):
    frames: list[Frame] = field(1)


@message
class Shape(Message):
    x: int = field(1)
    y: int = field(2)
    z: int = field(3)


@message
class Kernel(Message):
    thread: int = field(1)
    mangled_name: bytes = field(5)
    function_name: bytes = field(6)
    demangled_name: bytes = field(7)
    grid: Shape = field(10)
    block: Shape = field(11)
    metrics: list[bytes] = field(13)
    module: Module = field(15)
    sections: list[bytes] = field(17)
    rules: list[RuleResult] = field(19)
    nvtx: Nvtx = field(21)
    stream: int = field(23)
    native_stack: Stack = field(28)
    python_stack: Stack = field(32)
    driver: Single = field(35)


@message
class Range(Message):
    thread: int = field(1)
    metrics: list[bytes] = field(4)
    sections: list[bytes] = field(7)
    nvtx: Nvtx = field(10)
    native_stack: Stack = field(14)
    modules: list[int] = field(15)
    python_stack: Stack = field(17)
    rules: list[RuleResult] = field(20)
    driver: Single = field(21)


@message
class CommandList(Message):
    thread: int = field(1)
    metrics: list[bytes] = field(4)
    sections: list[bytes] = field(7)
    nvtx: Nvtx = field(10)
    native_stack: Stack = field(16)
    modules: list[int] = field(17)
    rules: list[RuleResult] = field(21)
    python_stack: Stack = field(22)
    driver: Single = field(25)


@message
class Graph(Message):
    thread: int = field(1)
    metrics: list[bytes] = field(4)
    sections: list[bytes] = field(7)
    nvtx: Nvtx = field(10)
    native_stack: Stack = field(16)
    modules: list[int] = field(17)
    python_stack: Stack = field(19)
    rules: list[RuleResult] = field(22)
    driver: Single = field(23)
