"""Session details, which a report gives in pieces over many blocks."""

from contextlib import suppress
from datetime import datetime, timezone

from ...model import Device, SessionInfo
from . import schema
from .values import text, value


def extended(session: SessionInfo, details: schema.SessionDetails) -> SessionInfo:
    """Return the session with one more piece of its details added."""
    new_devices = [device for device in map(_device, details.devices) if device not in session.devices]
    return SessionInfo(
        facts={**session.facts, **_facts(details)},
        devices=(*session.devices, *new_devices),
        command=text(details.command).strip() or session.command,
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
    for version in details.versions:
        facts[text(version.provider)] = text(version.version)
    if details.created:
        with suppress(OverflowError, ValueError, OSError):
            created = datetime.fromtimestamp(details.created, timezone.utc)
            facts["Created"] = f"{created:%Y-%m-%d %H:%M:%S} UTC"
    return {label: fact for label, fact in facts.items() if fact}


def _device(stored: schema.Device) -> Device:
    attributes = {text(attribute.name): value(attribute.value) for attribute in stored.attributes}
    return Device(text(stored.name), attributes)
