"""The manual's commands, code, keys and links must be right."""

import re
import shlex
import shutil
import subprocess
import sys

import click
import pytest

from ncutui.cli import main
from ncutui.code.sources import SOURCE_SUFFIXES
from support import DATA, ROOT, SAMPLES, needs_ncu_report, rows, run, sample

PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCKS = [
    block for text in PAGES.values() for block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
]
COMMANDS = [
    shlex.split(re.split(r"\s{3,}", line)[0], comments=True)[1:]
    for _, block in BLOCKS
    for line in block.splitlines()
    if line.startswith("ncutui ")
]


def needs_more(words):
    """A GPU or another machine. The tests of profiling and of remote reports run those."""
    return words[0] in ("profile", "proton", "doctor") or any("gpu-box:" in word for word in words)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    (folder / "sample_reports").symlink_to(SAMPLES)
    for name in ("before", "after"):
        shutil.copy(sample(name), folder / f"{name}.ncu-rep")
        (folder / name).mkdir()
        for repeat in (1, 2):
            shutil.copy(sample(name), folder / name / f"{repeat}.ncu-rep")
    shutil.copy(sample("zoo"), folder / "run.ncu-rep")
    shutil.copy(DATA / "exports" / "basic.txt", folder / "ci-job.log")
    shutil.copy(DATA / "exports" / "basic.csv", folder / "today.csv")
    return folder


@needs_ncu_report
@pytest.mark.parametrize("words", [words for words in COMMANDS if not needs_more(words)], ids=" ".join)
def test_commands_run(words, folder):
    result = run(*words, cwd=folder)
    assert result.returncode == 0 and result.stdout, result.stderr


@pytest.mark.parametrize("words", [words for words in COMMANDS if needs_more(words)], ids=" ".join)
def test_other_commands_parse(words):
    name, *arguments = words if words[0] in main.list_commands(None) else ["explore", *words]
    assert isinstance(main.get_command(None, name).make_context(name, arguments), click.Context)


@needs_ncu_report
@pytest.mark.parametrize(("report", "hottest_file"), [("zoo", "zoo.cu"), ("before", "image.cu")])
def test_python_examples_run(report, hottest_file, tmp_path):
    """The second report launches each kernel twice."""
    for name, source in {"run": report, "before": "before", "after": "after"}.items():
        shutil.copy(sample(source), tmp_path / f"{name}.ncu-rep")
    examples = [block for language, block in BLOCKS if language == "python" and "import ncutui\n" in block]
    command = [sys.executable, "-W", "error::UserWarning", "-c", "\n".join(examples)]
    assert hottest_file in subprocess.check_output(command, cwd=tmp_path, text=True)


@needs_ncu_report
def test_the_example_rule_runs(folder):
    (rule,) = [block for language, block in BLOCKS if language == "python" and "@rule(" in block]
    (folder / "mine.py").write_text(rule)
    found = rows("findings", sample("zoo"), "--rules", folder / "mine.py")
    assert {row["severity"] for row in found if row["origin"] == "script"} == {"optimization"}


@needs_ncu_report
def test_json_keys_are_those_listed():
    table = PAGES[ROOT / "docs" / "commands.md"].partition("## JSON keys")[2]
    listed = dict(re.findall(r"^\| `(.+?)` \| (`\w+`, .+) \|$", table, re.MULTILINE))
    assert len(listed) == 13
    for command, keys in listed.items():
        assert re.findall(r"\w+", keys) == [*rows(*command.split(), sample("no-rules"), "--launch", 0)[0]]


def anchor(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        assert not heading or heading in map(anchor, headings), heading


def test_the_suffixes_of_source_files_are_listed():
    table = PAGES[ROOT / "docs" / "limits.md"].partition("| Language |")[2].partition("\n\n")[0]
    assert tuple(re.findall("`(.+?)`", table)) == SOURCE_SUFFIXES
