"""Session details, which a report gives in pieces over many blocks."""

from contextlib import suppress
from datetime import datetime, timezone
from functools import lru_cache

from ...model import Device, SessionInfo
from ...model.ranks import rank_in_environment
from . import schema
from .values import text, value

_MOST_DEVICES = 256
_MOST_VERSIONS = 64
_LONGEST_TEXT = 1 << 17
"""Linux passes a program no argument that is longer."""


def extended(session: SessionInfo, details: schema.SessionDetails) -> SessionInfo:
    """Return the session with one more piece of its details added."""
    room = _MOST_DEVICES - len(session.devices)
    devices = [_device(stored.SerializeToString()) for stored in details.devices[:room]]
    new_devices = [device for device in devices if device not in session.devices]
    command = details.command if len(details.command) <= _LONGEST_TEXT else b""  # A part must never be run.
    rank = rank_in_environment(details.executable.environment.decode("latin-1"))
    return SessionInfo(
        facts={**session.facts, **_facts(details)},
        devices=(*session.devices, *new_devices),
        command=text(command).strip() or session.command,
        rank=session.rank if rank is None else rank,
    )


def _facts(details: schema.SessionDetails) -> dict[str, str]:
    """Return the facts that this piece has, by their labels."""
    target = details.target
    executable = details.executable
    facts = {
        "Host": text(target.host),
        "System": text(target.os + b" " + target.architecture).strip(),
        "Processor": text(target.processor),
        "Program": text(executable.path + b" " + executable.arguments).strip(),
        "Folder": text(executable.folder),
        "Clock control": text(details.settings.clock_control),
        "Replay mode": text(details.settings.replay_mode),
        "Comments": text(details.comments),
    }
    for version in details.versions[:_MOST_VERSIONS]:
        facts[text(version.provider)] = text(version.version)
    if details.created:
        with suppress(OverflowError, ValueError, OSError):
            created = datetime.fromtimestamp(details.created, timezone.utc)
            facts["Created"] = f"{created:%Y-%m-%d %H:%M:%S} UTC"
    return {label: fact[:_LONGEST_TEXT] for label, fact in facts.items() if fact}


@lru_cache(maxsize=64)  # The reports of a folder share their devices, which have hundreds of attributes.
def _device(raw: bytes) -> Device:
    stored = schema.Device.FromString(raw)
    attributes = {text(attribute.name): value(attribute.value) for attribute in stored.attributes}
    return Device(text(stored.name), attributes)
