import numpy as np
import pytest
from runs import summarised

from ncutui.code import counters
from ncutui.code.disassembler import Disassembly
from ncutui.code.libraries import is_library
from ncutui.code.listing import Listing
from ncutui.code.spots import Spot, at_line, opening_spot, own_spot, samples_of
from ncutui.model import Instruction, Launch, MetricTable, Place
from ncutui.readers import open_report
from ncutui.session import Session, Settings
from support import SAMPLES, corpus, needs_ncu_report, sample, unpacked

HEADER = "/usr/local/cuda/include/cuda_fp16.hpp"


@pytest.mark.parametrize(
    "path",
    [
        "/usr/local/cuda/targets/x86_64-linux/include/crt/mma.hpp",
        "/usr/local/cuda-12.4/include/cuda_runtime.h",
        "/apps/cuda/12.4.1/include/curand_kernel.h",
        "/home/me/miniforge3/envs/gpu/include/curand_kernel.h",
        "/opt/nvidia/hpc_sdk/Linux_x86_64/24.5/cuda/include/cublas_api.h",
        "/usr/include/c++/13/cmath",
        "/home/me/.venv/lib/python3.12/site-packages/triton/language/standard.py",
        "/usr/lib/python3/dist-packages/torch/_inductor/runtime/triton_helpers.py",
        "/home/me/attention/third_party/cutlass/include/cute/arch/copy_sm80.hpp",
        "../cutlass/include/cutlass/gemm/kernel/gemm.h",
        "/build/_deps/cccl-src/cub/cub/block/block_reduce.cuh",
        "/home/me/.julia/packages/CUDA/DfvRa/src/device/runtime.jl",
        "range.jl",
        "C:\\Program Files\\NVIDIA GPU Computing Toolkit\\CUDA\\v12.6\\include\\mma.h",
        "C:/Program Files/Microsoft Visual Studio/2022/Community/VC/Tools/MSVC/14.40/include/cmath",
        "D:\\Python\\Lib\\Site-Packages\\triton\\language\\core.py",
    ],
)
def test_a_librarys_file(path):
    assert is_library(path)


@pytest.mark.parametrize(
    "path",
    [
        "",
        "kernel.cu",
        "/home/me/project/cuda/include/tile.cuh",
        "/home/me/project/include/cuda/kernels.cuh",
        "/home/me/cuda-course/cutlass_gemm.cu",
        "/home/me/cutlass/examples/48_hopper/gemm.cu",
        "/home/me/mamba/include/scan.cuh",
        "/home/me/triton/python/tutorials/01-vector-add.py",
        "/tmp/torchinductor_me/ab/cab3.py",
        "/home/me/kernels/bb.jl",
        "C:\\Users\\me\\source\\repos\\sgemm\\kernel_3.cuh",
    ],
)
def test_the_users_own_file(path):
    assert not is_library(path)


def made_up(*rows):
    """Each row is an instruction's file, line and chain."""
    code = [Instruction(16 * at, "NOP", "", *row) for at, row in enumerate(rows)]
    return Listing(Launch(0, "k", MetricTable()), Disassembly(tuple(code)), {})


def hottest(listing, *heat):
    line, instruction = own_spot(listing, np.array(heat, dtype=float))
    return listing.lines[line].place, instruction, listing.is_own_line_inferred(instruction)


def test_heat_is_summed_on_the_innermost_own_line():
    chain = (Place(HEADER, 9), Place("helper.cuh", 3), Place("k.cu", 8))
    listing = made_up(("k.cu", 7), (HEADER, 1, chain), (HEADER, 2, chain))
    assert hottest(listing, 4, 2, 3) == ("helper.cuh:3", 2, False)
    assert at_line(listing, listing.find_line("helper.cuh", 3)).instruction == 1


def test_without_a_chain_the_nearest_own_instruction_is_taken():
    listing = made_up(("k.py", 1), (HEADER, 5), (HEADER, 5), ("k.py", 2))
    assert hottest(listing, 0, 1, 0, 0) == ("k.py:1", 1, True)
    assert hottest(listing, 0, 0, 1, 0) == ("k.py:2", 2, True)


def test_a_line_counts_once_for_each_call_around_it():
    recursive = (Place("helper.cuh", 3), Place("helper.cuh", 3), Place("k.cu", 8))
    listing = made_up(("k.cu", 8), (HEADER, 1, recursive), ("k.cu", 8, (Place("k.cu", 8),)))
    places = [[listing.lines[line].place for line in listing.chain(index)] for index in range(3)]
    assert places == [["k.cu:8"], ["cuda_fp16.hpp:1", "helper.cuh:3", "k.cu:8"], ["k.cu:8"]]
    assert listing.with_inlined(listing.find_line("k.cu", 8)) == [0, 1, 2]


def test_all_of_a_library_no_lines_and_no_heat():
    assert hottest(made_up((HEADER, 5, (Place(HEADER, 9),))), 1) == ("cuda_fp16.hpp:5", 0, False)
    assert own_spot(made_up((), ()), np.array([1.0, 2.0])) == Spot(None, 1)
    assert own_spot(made_up(("k.cu", 1)), np.zeros(1)) is None


def listing_of(path, launch, *source_dirs):
    inspector = Session(Settings(source_dirs=list(map(str, source_dirs)))).snapshot.inspector
    return inspector.listing(summarised(open_report(str(path))).rows[launch])


def with_a_library(name, folder):
    """Our report, with its index.cuh moved among the toolkit's headers. The paths keep their length."""
    path = folder / "library.ncu-rep"
    path.write_bytes(unpacked(name).replace(b"/tmp/samples", b"/tmp/include").replace(b"index.cuh", b"crt/idx.h"))
    return path


@needs_ncu_report
@pytest.mark.parametrize(("name", "launch"), [("zoo", 1), ("no-source", 0)])
def test_a_load_in_a_header_is_charged_to_the_line_that_calls_it(name, launch, tmp_path):
    listing = listing_of(with_a_library(name, tmp_path), launch, SAMPLES / "programs")
    line, load = own_spot(listing, listing.by_instruction(counters.EXCESS_SECTORS))
    assert (listing.opcode(load), listing.place(load)) == ("LDG", "idx.h:5")
    assert listing.instructions[load].inlined_at == (("/tmp/include/zoo.cu", 19),)
    assert (listing.lines[line].place, listing.is_own_line_inferred(load)) == ("zoo.cu:19", False)
    assert listing.lines[line].text == (SAMPLES / "programs" / "zoo.cu").read_text().splitlines()[18]
    assert listing.lines[line].file.embedded == (name == "zoo")
    assert opening_spot(listing).line == line


@needs_ncu_report
def test_the_compilers_division_is_charged_to_its_call_and_not_to_the_closing_brace():
    listing = listing_of(sample("zoo"), 1)
    opcodes = [listing.opcode(at) for at in range(len(listing.instructions))]
    call, end = opcodes.index("CALL"), opcodes.index("RET")
    assert listing.lines[listing.line_of(end)].text == "}"
    assert listing.own_line_of(end) == listing.line_of(call)
    assert listing.chain(end) == (listing.line_of(call),)


@pytest.mark.parametrize("path", corpus("h200/triton.ncu-rep"))
def test_a_sum_in_tritons_library_is_charged_to_the_users_line(path):
    listing = listing_of(path, 0)
    line, instruction = own_spot(listing, samples_of(listing))
    assert listing.place(instruction).startswith("standard.py")
    assert "tl.sum(values)" in listing.lines[line].text and listing.is_own_line_inferred(instruction)
    assert opening_spot(listing).line == line
