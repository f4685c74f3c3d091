"""The figures that the user has chosen to see beside the code."""

from collections.abc import Sequence
from functools import partial

from ncutui.code.listing import Listing
from ncutui.errors import InputError
from ncutui.render.code.columns import PRESETS, chosen_column

from ..widgets.dialogs import Choice
from .code_pane import CodePane


class CodeColumns:
    """The choice of columns, which is the same in all panes."""

    def __init__(self, listing: Listing, panes: Sequence[CodePane]) -> None:
        self._listing = listing
        self._panes = panes
        self._makers = list(PRESETS["overview"])
        self._with_ptx = False
        self._apply()

    def choices(self) -> list[Choice]:
        """Return the presets, and then each metric that can be added."""
        choices = [Choice(name.capitalize(), partial(self.use_preset, name), "preset") for name in PRESETS]
        sections = self._listing.launch.sections
        labels = {metric.name: metric.label for section in sections for metric in section.other_metrics}
        for name in self._listing.counters.names:
            label = labels.get(name) or name
            choices.append(Choice(label, partial(self._add_metric, label, name), name))
        return choices

    def toggle_ptx(self) -> None:
        if not any(instruction.ptx for instruction in self._listing.instructions):
            raise InputError("the report has no PTX for this kernel: compile with nvcc -lineinfo")
        self._with_ptx = not self._with_ptx
        self._apply()

    def use_preset(self, name: str) -> None:
        self._makers = list(PRESETS[name])
        self._apply()

    def _add_metric(self, label: str, name: str) -> None:
        values = self._listing.by_instruction(name)
        if values is None or not values.any():
            raise InputError(f"{label} is zero for every instruction")
        self._makers.insert(0, chosen_column(name, label))
        self._apply()

    def _apply(self) -> None:
        for pane in self._panes:
            pane.set_columns(self._makers, with_ptx=self._with_ptx)
