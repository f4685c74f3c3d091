"""The NVTX ranges around a launch, as a script sees them. Ranges have their names, but no attributes."""

from collections.abc import Iterator, Mapping

from ....model import NvtxDomain
from .interface import Interface


class INvtxRange(Interface):
    def __init__(self, name: str) -> None:
        self._name = name

    def name(self) -> str:
        return self._name


class INvtxDomainInfo(Interface):
    def __init__(self, domain: NvtxDomain) -> None:
        self._domain = domain

    def __str__(self) -> str:
        return self.name()

    def name(self) -> str:
        return self._domain.name

    def push_pop_ranges(self) -> tuple[str, ...]:
        return self._domain.pushed

    def start_end_ranges(self) -> tuple[str, ...]:
        return self._domain.started

    def push_pop_range(self, idx: int) -> INvtxRange | None:
        return _range_at(self._domain.pushed, idx)

    def start_end_range(self, idx: int) -> INvtxRange | None:
        return _range_at(self._domain.started, idx)


class INvtxState(Interface):
    def __init__(self, domains: Mapping[int, NvtxDomain]) -> None:
        self._domains = {key: INvtxDomainInfo(domain) for key, domain in domains.items()}

    def __getitem__(self, key: int) -> INvtxDomainInfo:
        return self._domains[key]

    def __iter__(self) -> Iterator[INvtxDomainInfo]:
        return iter(self._domains.values())

    def __len__(self) -> int:
        return len(self._domains)

    def domains(self) -> tuple[int, ...]:
        return tuple(self._domains)

    def domain_by_id(self, id: int) -> INvtxDomainInfo | None:
        return self._domains.get(id)


def _range_at(names: tuple[str, ...], index: int) -> INvtxRange | None:
    if 0 <= index < len(names):
        return INvtxRange(names[index])
    return None
