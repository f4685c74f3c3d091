"""What a section's page holds."""

from collections.abc import Iterable, Mapping

from ...model import Instruction, Launch, Section
from ..numbers import scaled
from ..page import Grid, Page, Prose
from .readings import read


def section_page(
    launch: Launch, section: Section, baseline: Launch | None = None, instructions: Mapping[int, Instruction] = {}
) -> Page:
    readings = read(launch, section.header)
    rows = [[reading.label, *scaled(reading.value, reading.unit)] for reading in readings]
    return [Grid((), rows, "lrl", [reading.target for reading in readings])]


def report_roofline(launches: Iterable[tuple[str, Launch]]) -> Page:
    return [Prose("A roofline needs ncu --set full.")]
