"""The palette: the terminal's own 16 colours, so it suits any background. Colour is never the only signal."""

from rich.text import Text

from ..model import Severity

HEADING = "bold"
MUTED = "dim"
ACCENT = "cyan"
LINK = "underline blue"
GOOD = "green"
BAD = "red"
ATTENTION = "magenta"

_SEVERITIES = {
    Severity.INFO: (" ", "INFO", MUTED),
    Severity.OK: (" ", "OK", GOOD),
    Severity.OPTIMIZATION: ("▲", "OPT", ATTENTION),
    Severity.WARNING: ("!", "WARN", BAD),
    Severity.ERROR: ("✗", "ERR", f"bold {BAD}"),
}


def severity_mark(severity: Severity) -> Text:
    """One cell, blank where there is nothing to do."""
    mark, _, style = _SEVERITIES[severity]
    return Text.assemble((mark, style))


def severity_tag(severity: Severity) -> Text:
    _, tag, style = _SEVERITIES[severity]
    return Text.assemble((tag.ljust(4), f"bold {style}"))


def gain(likely_gain_pct: float | None) -> str:
    """A likely gain stands out only if it is worth the work."""
    return GOOD if (likely_gain_pct or 0) >= 10 else ""
