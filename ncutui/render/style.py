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

_NOTABLE_GAIN_PCT = 10

# The sign, tag and style of each.
_SEVERITIES = {
    Severity.INFO: (" ", "INFO", MUTED),
    Severity.OK: (" ", "OK", GOOD),
    Severity.OPTIMIZATION: ("▲", "OPT", ATTENTION),
    Severity.WARNING: ("!", "WARN", BAD),
    Severity.ERROR: ("✗", "ERR", f"bold {BAD}"),
}


def muted(text: str) -> Text:
    return Text.assemble((text, MUTED))


def severity_mark(severity: Severity) -> Text:
    """Return a sign one cell wide, which is blank where there is nothing to do."""
    mark, _, style = _SEVERITIES[severity]
    return Text.assemble((mark, style))


def severity_tag(severity: Severity) -> Text:
    """Return a word four cells wide, such as `WARN`."""
    _, tag, style = _SEVERITIES[severity]
    return Text.assemble((tag.ljust(4), f"bold {style}"))


def gain(likely_gain_pct: float | None) -> str:
    """Return the style of a likely gain, which stands out only if it is worth the work."""
    if likely_gain_pct is None or likely_gain_pct < _NOTABLE_GAIN_PCT:
        return ""
    return GOOD
