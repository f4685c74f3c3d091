"""Makes the `gemm` sample: five launches of the textbook ladder's report, with their source embedded.

That report was recorded without source, which would have brought CUDA's headers along.
Run it from the project's root. It needs ncu, and no GPU.
"""

import subprocess
import tempfile
from pathlib import Path

import zstandard

from ncutui.readers.ncu import schema
from ncutui.readers.ncu.container import COUNTERS, MAGIC

LADDERS = Path("tests/benchmarks/ladders")
KERNELS = "regex:^sgemm_(naive|coalesced|shared|registers|float4)$"
RECORDED_PATH = b"/tmp/ladders/textbook.cu"


def framed(entry):
    return len(entry).to_bytes(4, "little") + entry


def unframed(file):
    return file.read(int.from_bytes(file.read(4), "little"))


def with_source(entry):
    module = schema.Module.FromString(entry)
    module.sources.files.add(path=RECORDED_PATH, text=(LADDERS / "textbook.cu").read_bytes())
    return module.SerializeToString()


def embedded(file):
    yield file.read(len(MAGIC)) + framed(unframed(file))
    while raw := unframed(file):
        header = schema.BlockHeader.FromString(raw)
        entries = [unframed(file) for counter in COUNTERS.values() for _ in range(getattr(header, counter))]
        entries[: header.modules] = map(with_source, entries[: header.modules])
        payload = b"".join(map(framed, entries))
        header.payload_size = len(payload)
        yield framed(header.SerializeToString()) + payload


with tempfile.TemporaryDirectory() as folder:
    whole, chosen = Path(folder, "textbook.ncu-rep"), Path(folder, "gemm.ncu-rep")
    with zstandard.open(LADDERS / "reports/textbook.ncu-repz") as packed:
        whole.write_bytes(packed.read())
    subprocess.run(["ncu", "--import", whole, "--export", chosen, "--kernel-name", KERNELS], check=True)
    with chosen.open("rb") as report:
        content = b"".join(embedded(report))
Path("sample_reports/gemm.ncu-repz").write_bytes(zstandard.compress(content, 19))
