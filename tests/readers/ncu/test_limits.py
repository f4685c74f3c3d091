"""Small files that ask for much, and many files at once. Each ends in an answer or a message, within the caps."""

import json
import struct
from pathlib import Path

import pytest
import zstandard
from capped import run_capped

from ncutui.errors import InputError
from ncutui.readers import open_report
from ncutui.readers.ncu import container, schema
from ncutui.readers.ncu.index import MOST_WARNINGS
from ncutui.readers.ncu.storage import MOST_OPEN
from support import DATA, sample, unpacked

BASIC = unpacked("basic")
MEGABYTE = bytes(1 << 20)
BAD_LAUNCH = container.block("kernel", b"\xff")


def header(strings=(), **fields):
    block = schema.BlockHeader(**fields)
    block.string_table.strings.extend(strings)
    return struct.pack("<I", block.ByteSize()) + block.SerializeToString()


def huge_entry(kind, megabytes):
    size = megabytes << 20
    return [header(payload_size=size + 4, **{kind: 1}), struct.pack("<I", size), *[MEGABYTE] * megabytes]


def packed(path, parts):
    packer = zstandard.ZstdCompressor(1).compressobj()
    path.write_bytes(b"".join([*map(packer.compress, parts), packer.flush()]))
    return path


def kernel(**fields):
    return container.block("kernel", schema.Kernel(**fields).SerializeToString())


def in_ranges(names):
    return kernel(nvtx={"started": [{"ranges": [{"name": name} for name in names]}]})


# What follows ten good launches, and what is said of it.
BOMBS = {
    "one huge launch": (lambda: huge_entry("kernels", 500), "the limit is"),
    "a huge block of nothing": (lambda: [header(payload_size=500 << 20), *[MEGABYTE] * 500], "more than its header"),
    "a huge header": (lambda: [struct.pack("<I", 60 << 20), *[MEGABYTE] * 60], "a header claims"),
    "a million bad launches": (lambda: [BAD_LAUNCH * 1_000_000], "at the limit"),
    "empty launches": (
        lambda: [header(kernels=9000, payload_size=36000) + bytes(36000)] * 5000,
        "limit",
    ),
    "millions of empty blocks": (lambda: [header(payload_size=0) * 1_000_000] * 10, "at the limit"),
    "millions of names": (lambda: [header([b"a"] * 500_000)] * 40, "past the limit"),
    "a name at a time": (lambda: [header([b"a"])] * 50_000, "past the limit"),
    "a huge name": (lambda: [kernel(demangled_name=b"a" * 1_000_000)], "launch 10 is left out"),
    "countless ranges": (lambda: [in_ranges([b""] * 500_000)] * 50, "launch 10 is left out"),
    "a million metrics": (lambda: [container.block("kernel", b"\x6a\x00" * 1_000_000)], "launch 10 is damaged"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_costs_little_and_what_comes_before_it_is_read(name, tmp_path):
    parts, words = BOMBS[name]
    path = packed(tmp_path / "bomb.ncu-repz", [BASIC, *parts()])
    result = run_capped("summary", path, "--by", "launch", "--format", "json")
    assert len(json.loads(result.stdout)) == 10
    assert words in result.stderr
    assert result.stderr.count("\n") <= MOST_WARNINGS + 2


def test_long_ranges_count_once_each_until_there_is_no_room(tmp_path):
    same = [in_ranges([b"a" * 100_000] * 4)] * 100
    different = [in_ranges([b"%d" % number + b"a" * 100_000]) for number in range(200)]
    path = packed(tmp_path / "a.ncu-repz", [BASIC, *same, *different])
    result = run_capped("summary", path, "--format", "json")
    assert 110 < sum(row["launches"] for row in json.loads(result.stdout)) < 310
    assert "its name or NVTX ranges are past the limit" in result.stderr


ENDLESS_LAUNCHES = {
    "frames": lambda: kernel(native_stack={"frames": [{}] * 500_000}),
    "findings": lambda: kernel(rules=[{"body": {"items": [{"message": {}}] * 300_000}}]),
    "cuDNN's name": lambda: kernel(demangled_name=b"cudnn_generated_" + b"sdpa_sm9_flash_a_mma_a_" * 5000),
    "xmma's name": lambda: kernel(demangled_name=b"sm90_xmma_gemm_" + b"a_" * 50_000),
    "a template": lambda: kernel(demangled_name=b"at::k<" + b"a::b<" * 20_000 + b">(int)"),
    "a number": lambda: kernel(demangled_name=b"-" + b"1" * 100_000 + b"x"),
    "shapes": lambda: in_ranges([b"aten::mm, seq = 1" + b", sizes = [" * 10_000]),
}


@pytest.mark.parametrize("name", ENDLESS_LAUNCHES)
def test_a_launch_with_endless_parts_is_read_quickly(name, tmp_path):
    path = packed(tmp_path / "a.ncu-repz", [BASIC, *[ENDLESS_LAUNCHES[name]()] * 10])
    result = run_capped("summary", path, "--by", "launch", "--format", "csv")
    assert (result.stdout.count("\n"), result.stderr) == (21, "")


def test_a_huge_module_costs_only_its_code(tmp_path):
    start = len(container.file_start())
    parts = [BASIC[:start], *huge_entry("modules", 20), BASIC[start:]]
    report = open_report(str(packed(tmp_path / "a.ncu-repz", parts)))
    assert len(list(report.launches())) == 10
    assert "past the limit on size; its code cannot be shown" in report.warnings[0]


def test_2000_compressed_reports_open_with_256_descriptors(tmp_path):
    for number in range(2000):  # Half were collected with --set full, which has many more names.
        name = "one-launch" if number % 2 else "no-source-path"
        (tmp_path / f"{number}.ncu-repz").symlink_to(DATA / "cases" / f"{name}.ncu-repz")
    result = run_capped("summary", tmp_path, "--format", "json", seconds=60)
    assert [row["launches"] for row in json.loads(result.stdout)] == [1000, 1000]
    assert not result.stderr


@pytest.mark.parametrize("content", [BASIC, Path(sample("basic")).read_bytes()], ids=["plain", "packed"])
def test_an_idle_report_is_opened_again_unless_it_was_replaced(content, tmp_path):
    paths = [tmp_path / f"{number}.ncu-rep" for number in range(MOST_OPEN + 3)]
    for path in paths:
        path.write_bytes(content)
    descriptors = len(list(Path("/dev/fd").iterdir()))
    reports = [open_report(str(path)) for path in paths]
    assert {report.launch(2).function_name for report in reports} == {reports[-1].launch(2).function_name}

    (tmp_path / "new").write_bytes(content)
    (tmp_path / "new").replace(paths[0])
    with pytest.raises(InputError, match="replaced on disk"):
        reports[0].launch(2)
    assert reports[1].launch(9).function_name == "tiny_grid"

    for report in reports:
        report.close()
    assert len(list(Path("/dev/fd").iterdir())) <= descriptors
