"""The tree of kernels, launches and sections. One kernel and one launch are open at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from ncutui.analysis.summary.rows import KernelRow, LaunchRow
from ncutui.analysis.summary.summary import Summary
from ncutui.render import style
from ncutui.render.labels import launch_label
from ncutui.render.numbers import duration, percent
from ncutui.render.page import Page, Prose
from ncutui.render.text import shorten

from ..widgets.cells import spread
from ..widgets.rows import RowList
from .topics import Topic

_WIDE = 36


class Node(NamedTuple):
    depth: int
    row: LaunchRow
    """For a kernel, the launch with most to gain."""
    kernel: KernelRow | None = None
    topic: Topic | None = None

    @property
    def key(self) -> object:
        return self.row.full_name if self.kernel else (self.row.report, self.row.id, self.topic and self.topic.key)


class KernelTree(RowList):
    TRACK = "│"

    def __init__(self, summary: Summary) -> None:
        super().__init__("tree")
        self.title, self.placeholder = "Kernels · likely gain", "No launch matches."
        self.nodes: list[Node] = []
        self.summary = summary
        self._open_kernel = ""
        self._open_launch: LaunchRow | None = None
        self._topics: Sequence[Topic] = ()
        self._open_topics: set[str] = set()

    @property
    def node(self) -> Node | None:
        return self.nodes[self.cursor] if self.nodes else None

    @property
    def row_count(self) -> int:
        return len(self.nodes)

    def is_open(self, node: Node) -> bool | None:
        """None for a node that has nothing below it."""
        if node.topic:
            return node.topic.key in self._open_topics if node.topic.children else None
        return node.row.full_name == self._open_kernel if node.kernel else node.row is self._open_launch

    def open_launch(self, row: LaunchRow, topics: Sequence[Topic], topic_key: str | None = None) -> None:
        """With a topic's key, also moves the cursor to it."""
        self._open_kernel, self._open_launch, self._topics = row.full_name, row, topics
        self._open_topics |= {topic.key for topic in topics if any(child.key == topic_key for child in topic.children)}
        self.rebuild(None if topic_key is None else (row.report, row.id, topic_key))

    def set_open(self, node: Node, is_open: bool) -> None:
        """For a topic or a kernel of several launches; a launch is opened by `open_launch`."""
        if node.topic:
            (self._open_topics.add if is_open else self._open_topics.discard)(node.topic.key)
        elif node.kernel:
            self._open_kernel, self._open_launch = node.row.full_name if is_open else "", None
        else:
            self._open_launch = None
        self.rebuild()

    def go_to_parent(self) -> None:
        depth = self.nodes[self.cursor].depth
        self.move_cursor(next((at for at in range(self.cursor, -1, -1) if self.nodes[at].depth < depth), self.cursor))

    def rebuild(self, go_to: object = None) -> None:
        wanted = go_to or (self.node and self.node.key)
        rows_above = self.cursor - self.top
        self.nodes = [node for kernel in self.summary.kernels for node in self._kernel_nodes(kernel)]
        found = next((at for at, node in enumerate(self.nodes) if node.key == wanted), 0)
        self.cursor = found
        self.top = self.top if go_to else max(0, found - rows_above)
        self.place_cursor(found)
        self.refresh()

    def row_text(self, index: int) -> Text:
        node = self.nodes[index]
        arrow = {True: "▾", False: "▸", None: " "}[self.is_open(node)]
        lead = f"{' ' * node.depth}{arrow} "
        if topic := node.topic:
            count = f"{topic.badge} " if topic.badge else ""
            return spread(lead + topic.title, Text.assemble(count, style.severity_mark(topic.severity)), self.row_width)
        row = node.kernel or node.row
        time = duration(row.duration_ns) if self.row_width >= _WIDE or not node.kernel else ""
        likely = f" {percent(row.likely_gain_pct, 0):>3} "
        figures = Text.assemble(
            (time, style.MUTED), (likely, style.gain(row.likely_gain_pct)), style.severity_mark(row.severity)
        )
        name = shorten(self.search_text(index), self.row_width - len(lead) - figures.cell_len - 1)
        return spread(Text.assemble(lead, (name, style.HEADING if node.kernel else "")), figures, self.row_width)

    def search_text(self, index: int) -> str:
        _, row, kernel, topic = self.nodes[index]
        return topic.title if topic else kernel.kernel if kernel else launch_label(self.summary, row)

    def as_page(self) -> Page:
        return [Prose(self.row_text(index)) for index in range(self.row_count)]

    def _kernel_nodes(self, kernel: KernelRow) -> Iterator[Node]:
        yield Node(0, kernel.most_promising, kernel)
        if kernel.full_name != self._open_kernel:
            return
        has_several = len(kernel.rows) > 1
        for row in kernel.rows:
            if has_several:
                yield Node(1, row)
            if row is self._open_launch:
                yield from self._topic_nodes(row, self._topics, 1 + has_several)

    def _topic_nodes(self, row: LaunchRow, topics: Sequence[Topic], depth: int) -> Iterator[Node]:
        for topic in topics:
            yield Node(depth, row, topic=topic)
            if topic.key in self._open_topics:
                yield from self._topic_nodes(row, topic.children, depth + 1)
