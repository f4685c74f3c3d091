"""The memory chart: units as boxes and links as arrows, left to right or, in a narrow pane, top to bottom."""

from .page import memory_chart

__all__ = ["memory_chart"]
