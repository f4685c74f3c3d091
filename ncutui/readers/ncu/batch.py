"""Reads in one go the quantities that were asked of earlier launches, as rules ask the same of each.

Decoding a metric by itself costs a few steps of Python, which over thousands of launches is most of the time.
Records that are joined parse as one message, whose lists then hold all their names and values in order.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from math import isfinite
from typing import NamedTuple

from google.protobuf.message import DecodeError

from ...model.metric import Measurable, Numbers
from . import schema


class _Group(NamedTuple):
    """Quantities whose values are stored in the same field."""

    field: str
    quantities: list[Measurable | str]
    positions: list[int]
    name_ids: list[int]


class Batch:
    def __init__(
        self,
        quantities: Iterable[Measurable | str],
        records: Sequence[bytes],
        positions: Mapping[str, int],
        known: Container[str],
    ) -> None:
        """Plan to read the quantities from launches laid out as these records are. `known` has the report's names."""
        self._absent: dict[Measurable | str, float | None] = {}
        self._groups = [_Group(field, [], [], []) for field in ("doubles", "smalls", "larges")]
        for quantity in quantities:
            names = [quantity] if isinstance(quantity, str) else quantity.names
            name = next((name for name in names if name in known), None)
            if name is None:
                if isinstance(quantity, str) or not quantity.can_be_read_from(known):
                    self._absent[quantity] = None
            elif name in positions:
                self._add(quantity, positions[name], records[positions[name]])

    def fill(self, numbers: Numbers, records: Sequence[bytes]) -> None:
        """Put in the values of the quantities, leaving out any that this launch stores otherwise than planned."""
        numbers.update(self._absent)
        for field, quantities, positions, name_ids in self._groups:
            heads = _parse(b"".join(map(records.__getitem__, positions))) if positions else None
            if heads is None or heads.name_ids[:] != name_ids:
                continue
            values = getattr(heads.values, field)[:]
            if len(values) == len(quantities) and isfinite(sum(values)):
                numbers.update(zip(quantities, values, strict=True))

    def _add(self, quantity: Measurable | str, position: int, record: bytes) -> None:
        heads = _parse(record)
        if heads is None or len(heads.name_ids) != 1:
            return
        for group in self._groups:
            if len(getattr(heads.values, group.field)) == 1:
                group.quantities.append(quantity)
                group.positions.append(position)
                group.name_ids.append(heads.name_ids[0])
                return


def _parse(records: bytes) -> schema.MetricHeads | None:
    try:
        return schema.MetricHeads.FromString(records)
    except DecodeError:
        return None
