"""Session details, which a report gives in pieces over many blocks."""

from contextlib import suppress
from datetime import datetime, timezone

from ...model import Device, SessionInfo
from . import schema
from .values import text, value


def extended(session: SessionInfo, details: schema.SessionDetails) -> SessionInfo:
    target, executable = details.target, details.executable
    facts = {
        "Host": text(target.host),
        "System": text(b" ".join((target.os, target.architecture))).strip(),
        "Processor": text(target.processor),
        "Program": text(b" ".join((executable.path, executable.arguments))).strip(),
        "Folder": text(executable.folder),
        "Clock control": text(details.settings.clock_control),
        "Replay mode": text(details.settings.replay_mode),
        "Comments": text(details.comments),
        **{text(version.provider): text(version.version) for version in details.versions},
    }
    if details.created:
        with suppress(OverflowError, ValueError, OSError):
            facts["Created"] = f"{datetime.fromtimestamp(details.created, timezone.utc):%Y-%m-%d %H:%M:%S} UTC"
    new_devices = [device for device in map(_device, details.devices) if device not in session.devices]
    return SessionInfo(
        facts={**session.facts, **{label: fact for label, fact in facts.items() if fact}},
        devices=(*session.devices, *new_devices),
        command=text(details.command).strip() or session.command,
    )


def _device(stored: schema.Device) -> Device:
    return Device(text(stored.name), {text(attribute.name): value(attribute.value) for attribute in stored.attributes})
