import functools

import pytest

from ncutui.model import Instances, Launch, Metric, MetricTable, Section
from ncutui.model.units import unit_of
from ncutui.readers import open_report
from ncutui.render.layout import lay_out
from ncutui.render.sections import section_page
from support import only, sample


@pytest.fixture(scope="session")
def recorded():
    """A launch of one of our own reports."""
    report = functools.cache(lambda name: open_report(sample(name)))
    return functools.cache(lambda name, launch_id: report(name).launch(launch_id))


@pytest.fixture(scope="session")
def page():
    def build(launch, section_id, baseline=None, **options):
        section = next(section for section in launch.sections if section.id == section_id)
        return section_page(launch, section, only(baseline), **options)

    return build


@pytest.fixture(scope="session")
def shown(page):
    """A section as the lines of text that a user sees."""

    def draw(launch, section_id, width=120, baseline=None, **options):
        return [line.text.plain for line in lay_out(page(launch, section_id, baseline, **options), width)]

    return draw


@pytest.fixture(scope="session")
def invented():
    """A launch with one section, `Custom`, from values and instances by metric name."""

    def build(*body, values=(), instances=(), header=(), **fields):
        parts = {name: Instances(tuple(pairs), tuple(pairs.values())) for name, pairs in dict(instances).items()}
        metrics = [Metric(name, value, unit_of(name)) for name, value in (dict.fromkeys(parts) | dict(values)).items()]
        section = Section("Custom", "Custom", tuple(header), body, **fields)
        return Launch(0, "kernel", MetricTable(metrics, parts), load_sections=lambda: (section,))

    return build
