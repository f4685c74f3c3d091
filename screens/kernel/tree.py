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

_ROOM_FOR_TIMES = 36
"""A narrower tree leaves out the kernels' times."""


class Node(NamedTuple):
    """A kernel, a launch, or one of a launch's topics."""

    depth: int
    row: LaunchRow
    """Its launch, or for a kernel the one with most to gain."""
    kernel: KernelRow | None = None
    topic: Topic | None = None

    @property
    def key(self) -> object:
        """What it is known by when the tree is built again."""
        if self.kernel:
            return self.row.full_name
        if self.topic:
            return self.row.key, self.topic.key
        return self.row.key


class KernelTree(RowList):
    TRACK = "│"

    def __init__(self, summary: Summary) -> None:
        super().__init__("tree")
        self.title = "Kernels · likely gain"
        self.placeholder = "No launch matches."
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

    def is_open(self, node: Node) -> bool:
        if node.topic:
            return bool(node.topic.children) and node.topic.key in self._open_topics
        if node.kernel:
            return node.row.full_name == self._open_kernel
        return node.row is self._open_launch

    def is_closed(self, node: Node) -> bool:
        """Return whether a node hides anything. One with nothing below it is neither open nor closed."""
        is_leaf = node.topic is not None and not node.topic.children
        return not is_leaf and not self.is_open(node)

    def open_launch(self, row: LaunchRow, topics: Sequence[Topic], topic_key: str | None = None) -> None:
        """Show a launch's topics. Given the key of one, also move the cursor to it."""
        self._open_kernel = row.full_name
        self._open_launch = row
        self._topics = topics
        if topic_key is None:
            self.rebuild()
            return
        for topic in topics:
            if any(child.key == topic_key for child in topic.children):
                self._open_topics.add(topic.key)
        self.rebuild(go_to=(row.key, topic_key))

    def update_topics(self, row: LaunchRow, topics: Sequence[Topic]) -> None:
        """Replace a launch's topics, if they are shown."""
        if row is self._open_launch:
            self.open_launch(row, topics)

    def open_node(self, node: Node) -> None:
        """Show what is below a topic, or below a kernel of several launches."""
        if node.topic:
            self._open_topics.add(node.topic.key)
        else:
            self._open_kernel = node.row.full_name
            self._open_launch = None
        self.rebuild()

    def close_node(self, node: Node) -> None:
        if node.topic:
            self._open_topics.discard(node.topic.key)
        else:
            self._open_launch = None
            if node.kernel:
                self._open_kernel = ""
        self.rebuild()

    def go_to_parent(self) -> None:
        depth = self.nodes[self.cursor].depth
        for index in reversed(range(self.cursor)):
            if self.nodes[index].depth < depth:
                self.move_cursor(index)
                return

    def rebuild(self, go_to: object = None) -> None:
        """Make the nodes again. The cursor moves to the one with this key, or else keeps its node and its height."""
        wanted = go_to
        if wanted is None and self.node:
            wanted = self.node.key
        rows_above = self.cursor - self.top
        self.nodes = [node for kernel in self.summary.kernels for node in self._kernel_nodes(kernel)]
        self.cursor = next((index for index, node in enumerate(self.nodes) if node.key == wanted), 0)
        if go_to is None:
            self.top = max(0, self.cursor - rows_above)
        self.place_cursor(self.cursor)
        self.refresh()

    def row_text(self, index: int) -> Text:
        node = self.nodes[index]
        lead = f"{' ' * node.depth}{self._arrow(node)} "
        if topic := node.topic:
            badge = f"{topic.badge} " if topic.badge else ""
            marks = Text.assemble(badge, style.severity_mark(topic.severity))
            return spread(lead + topic.title, marks, self.row_width)
        figures = self._figures(node)
        name = shorten(self.search_text(index), self.row_width - len(lead) - figures.cell_len - 1)
        look = style.HEADING if node.kernel else ""
        return spread(Text.assemble(lead, (name, look)), figures, self.row_width)

    def search_text(self, index: int) -> str:
        node = self.nodes[index]
        if node.topic:
            return node.topic.title
        if node.kernel:
            return node.kernel.kernel
        return launch_label(self.summary, node.row)

    def as_page(self) -> Page:
        return [Prose(self.row_text(index)) for index in range(self.row_count)]

    def _arrow(self, node: Node) -> str:
        if self.is_open(node):
            return "▾"
        if self.is_closed(node):
            return "▸"
        return " "

    def _figures(self, node: Node) -> Text:
        """Return the time, likely gain and mark of a kernel or a launch."""
        row = node.kernel or node.row
        figures = Text()
        if not node.kernel or self.row_width >= _ROOM_FOR_TIMES:
            figures.append(duration(row.duration_ns), style.MUTED)
        figures.append(f" {percent(row.likely_gain_pct, 0):>3} ", style.gain(row.likely_gain_pct))
        return Text.assemble(figures, style.severity_mark(row.severity))

    def _kernel_nodes(self, kernel: KernelRow) -> Iterator[Node]:
        yield Node(0, kernel.most_promising, kernel)
        if kernel.full_name != self._open_kernel:
            return
        has_several = len(kernel.rows) > 1
        topic_depth = 2 if has_several else 1  # A single launch needs no node of its own.
        for row in kernel.rows:
            if has_several:
                yield Node(1, row)
            if row is self._open_launch:
                yield from self._topic_nodes(row, self._topics, topic_depth)

    def _topic_nodes(self, row: LaunchRow, topics: Sequence[Topic], depth: int) -> Iterator[Node]:
        for topic in topics:
            yield Node(depth, row, topic=topic)
            if topic.key in self._open_topics:
                yield from self._topic_nodes(row, topic.children, depth + 1)
