"""Proton's modes, which parse from and print to `name:key=value:key=value`."""

import re
from dataclasses import Field, dataclass, fields
from typing import Any, Literal, get_args, get_origin

from ..errors import InputError
from ..model.text import inert

Granularity = Literal[
    "cta", "warp", "warp_2", "warp_4", "warp_8", "warp_group", "warp_group_2", "warp_group_4", "warp_group_8"
]
Optimization = Literal["time_shift", "sched_stores", "sched_barriers", "clock32"]


@dataclass(frozen=True)
class PcSampling:
    """Samples where warps are and why they stall."""

    name: Literal["pcsampling"] = "pcsampling"
    interval: int = 1000

    def __str__(self) -> str:
        return _written(self)


@dataclass(frozen=True)
class Instrumentation:
    """Counts cycles in the scopes that a kernel declares."""

    name: Literal["default", "mma"] = "default"
    metric_type: Literal["cycle"] = "cycle"
    sampling_strategy: Literal["none", "selective"] = "none"
    sampling_options: tuple[int, ...] = ()
    """The warps to record, with the selective strategy."""
    granularity: Granularity = "warp"
    buffer_strategy: Literal["circular", "flush"] = "circular"
    buffer_type: Literal["shared", "global"] = "shared"
    buffer_size: int = 0
    """In bytes. With 0, Triton chooses."""
    optimizations: tuple[Optimization, ...] = ()

    def __str__(self) -> str:
        return _written(self)


Mode = PcSampling | Instrumentation
_MODES: dict[str, type[Mode]] = {"pcsampling": PcSampling, "default": Instrumentation, "mma": Instrumentation}


def parse_mode(text: str) -> Mode | None:
    """Return the mode that the text describes. No text gives None, which is Proton's plain timing of kernels."""
    text = inert(text.strip())
    if not text:
        return None
    name, *settings = [part.strip() for part in text.split(":")]
    if name not in _MODES:
        raise InputError(f"there is no mode '{name}'; the modes are {', '.join(_MODES)}")
    types = {option.name: option.type for option in _options(_MODES[name])}
    values: dict[str, Any] = {"name": name}
    for setting in settings:
        key, equals, value = [part.strip() for part in setting.partition("=")]
        if key not in types:
            raise InputError(f"mode {name} has no option '{key}'; it has {', '.join(types)}")
        if not equals or key in values:
            raise InputError(f"give {key} one value, as in {name}:{key}=VALUE")
        values[key] = _parse_value(key, types[key], value)
    if values.get("sampling_strategy") == "selective" and not values.get("sampling_options"):
        raise InputError("sampling_strategy=selective needs the warps to record, as in sampling_options=0,1")
    return _MODES[name](**values)


def _options(kind: type[Mode]) -> list[Field[Any]]:
    return [option for option in fields(kind) if option.name != "name"]


def _parse_value(key: str, kind: Any, text: str) -> Any:
    """Return the text as a value of the option's type: a tuple, a whole number, or one of a Literal's words."""
    if get_origin(kind) is tuple:
        if not text:
            return ()
        item_kind = get_args(kind)[0]
        return tuple(_parse_value(key, item_kind, item.strip()) for item in text.split(","))
    if kind is int:
        least = 1 if key == "interval" else 0
        if not re.fullmatch("[0-9]{1,9}", text) or int(text) < least:
            raise InputError(f"{key} cannot be '{text}'; it takes a whole number from {least} to 999999999")
        return int(text)
    choices = get_args(kind)
    if text not in choices:
        raise InputError(f"{key} cannot be '{text}'; it takes {', '.join(choices)}")
    return text


def _written(mode: Mode) -> str:
    """Return the mode as text, without the options that are at their defaults."""
    parts: list[str] = [mode.name]
    for option in _options(type(mode)):
        value = getattr(mode, option.name)
        if value == option.default:
            continue
        if isinstance(value, tuple):
            value = ",".join(map(str, value))
        parts.append(f"{option.name}={value}")
    return ":".join(parts)
