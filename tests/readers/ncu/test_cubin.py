import random

import pytest
from runs import launch as made_up_launch
from runs import made_up

from ncutui.model import Build
from ncutui.readers import open_report
from ncutui.readers.ncu import container, schema
from ncutui.readers.ncu import report as ncu
from ncutui.readers.ncu.cubin import build_of, find_kernel
from support import DATA, corpus, sample

DEBUG = Build(is_debug=True)
TRITON = Build(is_triton=True)


def cubin(name):
    return (DATA / "cubins" / f"{name}.cubin").read_bytes()


def builds(path):
    report = open_report(str(path))
    return {report.build(launch) for launch in report.launches()}


@pytest.mark.parametrize(
    ("name", "build"),
    [
        ("debug", DEBUG),
        ("debug-optimised", Build()),
        ("lineinfo", Build()),
        ("triton-no-lineinfo", TRITON),
        ("triton-3.1", TRITON),
    ],
)
def test_a_report_whose_module_is_swapped_for_another(name, build, tmp_path):
    report = open_report(sample("basic"))
    launch = report.launch(0)
    code = report.code(launch)
    module = schema.Module()
    (module.reference,) = report._module_references[launch.id]
    module.cubin = cubin(name)
    start = container.file_start()
    path = tmp_path / "swapped.ncu-rep"
    path.write_bytes(start + container.block("module", module.SerializeToString()) + code.standalone()[len(start) :])
    assert builds(path) == {build}


@pytest.mark.parametrize(
    ("name", "build"), [("triton", TRITON), ("zoo", Build()), ("no-lineinfo", Build()), ("graph", Build())]
)
def test_our_reports(name, build):
    assert builds(sample(name)) == {build}


@pytest.mark.parametrize("path", corpus("h200/*.ncu-rep", "public/*"))
def test_the_corpus_has_one_debug_build_and_one_of_triton(path):
    expected = {"rtx2080ti-2022.3.ncu-rep": DEBUG, "triton.ncu-rep": TRITON}
    assert builds(path) == {expected.get(path.rpartition("/")[2], Build())}


def test_other_kinds_of_report_know_no_build():
    row = made_up(made_up_launch("triton_poi_fused_0", 1000)).rows[0]
    assert row.report.build(row.launch()) == Build()


def test_a_module_is_looked_at_once(monkeypatch):
    asked = []
    monkeypatch.setattr(ncu, "build_of", lambda cubins: asked.append(cubins) or DEBUG)
    assert (builds(sample("basic")), len(asked)) == ({DEBUG}, 1)


def test_a_range_is_a_debug_build_only_if_all_its_modules_are():
    assert build_of([cubin("debug"), cubin("lineinfo")]) == build_of([]) == Build()


@pytest.mark.parametrize(("name", "kernel"), [("debug", "triton_scale"), ("triton-3.1", "scale")])
def test_a_damaged_cubin_is_no_error(name, kernel):
    whole = cubin(name)
    assert find_kernel(whole, kernel).machine_code in whole
    assert find_kernel(whole, "another") is None
    assert (build_of([whole[:100]]), find_kernel(whole[:100], kernel)) == (Build(), None)
    chance = random.Random(0)
    for _ in range(300):
        damaged = bytearray(whole)
        for _ in range(40):
            damaged[chance.randrange(len(whole))] = chance.randrange(256)
        assert build_of([bytes(damaged)]) in (Build(), build_of([whole]))
        found = find_kernel(bytes(damaged), kernel)
        assert found is None or found.machine_code in damaged
