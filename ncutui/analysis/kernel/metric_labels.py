"""What a launch's sections call its metrics."""

from ...model import Launch


def metric_labels(launch: Launch) -> dict[str, str]:
    """Return the label of each metric that heads a section, as in `Registers Per Thread`."""
    return {ref.name: ref.label for section in reversed(launch.sections) for ref in section.header}
