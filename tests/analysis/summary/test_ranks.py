"""Which rank a launch is of, and how the ranks compare."""

import shutil

import pytest
from runs import diffed, folder_of, launch, report_of, summarised

from ncutui.model import Report, SessionInfo
from ncutui.model.ranks import rank_in_environment
from ncutui.readers import open_report
from ncutui.readers.ncu import schema
from ncutui.render.summary.ranks import rank_records, ranks_view
from support import rows, run, sample, unpacked

ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"


def job(*ranks):
    return summarised(*(report_of(launches, f"job-rank{rank}") for rank, launches in enumerate(ranks)))


def said(summary):
    return [str(block.text) for block in ranks_view(summary) if hasattr(block, "text")]


@pytest.mark.parametrize(
    ("name", "export", "rank"),
    [
        ("runs/job-rank3.ncu-rep", "", 3),
        ("Rank_012.pt.trace.json", "", 12),
        ("rank7/job.ncu-rep", "", None),
        ("pagerank2.ncu-rep", "", None),
        ("report_3.ncu-rep", "", None),
        ("report_3.ncu-rep", "-o /scratch/report_%q{OMPI_COMM_WORLD_RANK}", 3),
        ("gpu04.811.5.ncu-rep", "--export=%h.%p.%q{SLURM_PROCID}.ncu-rep", 5),
        ("report_3.ncu-rep", "-fo report_%q{SLURM_JOB_ID}", None),
        ("renamed.ncu-rep", "-o report_%q{RANK}", None),
    ],
)
def test_a_rank_is_told_by_the_name(name, export, rank):
    assert Report(name, session=SessionInfo(command=f"ncu {export} ./app")).rank == rank


def test_a_recorded_rank_wins_over_the_name():
    recorded = rank_in_environment("LOCAL_RANK=1;SLURM_PROCID=2;RANK=9;TOKEN=secret")
    assert Report("lora-rank16.ncu-rep", session=SessionInfo(rank=recorded)).rank == 9


def by_processes(path, pids, command):
    """Writes the zoo as if these processes had made its launches in turn, under this command."""
    data = unpacked("basic")
    start = 8 + int.from_bytes(data[4:8], "little")
    parts, launches = [data[:start]], 0
    while start < len(data):
        payload = start + 4 + int.from_bytes(data[start : start + 4], "little")
        header = schema.BlockHeader.FromString(data[start + 4 : payload])
        header.process = schema.Process(pid=pids[launches % len(pids)]).SerializeToString()
        header.session = schema.SessionDetails(command=command.encode()).SerializeToString()
        launches += header.kernels
        start = payload + header.payload_size
        written = header.SerializeToString()
        parts += [len(written).to_bytes(4, "little"), written, data[payload:start]]
    path.write_bytes(b"".join(parts))
    return summarised(open_report(str(path)))


@pytest.mark.parametrize(
    ("program", "ranks"),
    [
        ("torchrun --nproc_per_node=2 train.py", [1, 0]),
        ("/usr/bin/mpirun --bind-to none -np 2 ./app", [1, 0]),
        ("torchrun --nproc-per-node 4 train.py", [None, None]),
        ("torchrun --nnodes 2 --nproc-per-node 2 train.py", [None, None]),
        ("./app -n 2 x", [None, None]),
    ],
)
def test_one_report_s_processes_are_ranks_if_it_has_them_all(tmp_path, program, ranks):
    summary = by_processes(tmp_path / "all.ncu-rep", [501, 500], f"ncu -o all {program}")
    assert [row.rank for row in summary.rows[:2]] == ranks


def test_the_straggler_is_not_the_rank_that_waits_for_it():
    quick = [launch("gemm", 600), launch("gemm", 400), launch("norm", 100), launch(ALL_REDUCE, 900)]
    slow = [launch("gemm", 900), launch("gemm", 700), launch("norm", 150), launch(ALL_REDUCE, 10)]
    summary = job(quick, slow, quick)
    assert said(summary)[0] == "Rank 1 is the straggler · 650 ns over the median · 600 ns in gemm"
    gemm = [record for record in rank_records(summary) if record["kernel"] == "gemm"]
    assert [(each["rank"], each["launches"], each["lag_ns"], each["is_straggler"]) for each in gemm] == [
        (0, 2, 0, False),
        (1, 2, 600, True),
        (2, 2, 0, False),
    ]


def test_a_few_percent_make_no_straggler():
    assert said(job([launch("gemm", 100)], [launch("gemm", 104)]))[0].startswith("No straggler")


def test_work_that_only_one_rank_does_is_named():
    both = launch("gemm", 100)
    verdict, caveat, *_ = said(job([both, launch("log", 50)], [both]))
    assert verdict == "Rank 0 is the straggler · 50.0 ns over the median · 50.0 ns in log"
    assert "from 1 to 2 launches" in caveat


def test_other_runs_among_the_ranks_are_pointed_out():
    names = ["app-1-rank0", "app-1-rank1", "app-2-rank0", "app-2-rank1", "app-3"]
    text = " ".join(said(summarised(*(report_of([launch("gemm", 100)], name) for name in names))))
    assert "Rank 0 has several reports" in text
    assert "want of a rank: 1 launch" in text


def test_ranks_are_not_repeated_runs():
    before, after = [[launch("gemm", 100)], [launch("gemm", 110)]], [[launch("gemm", 90)], [launch("gemm", 95)]]
    assert diffed(folder_of(*before), folder_of(*after)).pairs[0].margin_pct > 0
    assert diffed(job(*before), job(*after)).pairs[0].margin_pct is None


@pytest.mark.parametrize(("name", "is_job"), [("lora_rank{}", True), ("lora_r{}", False), ("rank{}/lora", False)])
def test_another_kind_of_rank_in_a_name_passes_for_a_jobs(name, is_job):
    eight, sixteen = (report_of([launch("gemm", 100 + size)], name.format(size)) for size in (8, 16))
    both = summarised(eight, sixteen)
    assert (both.is_one_job, diffed(both, both).pairs[0].margin_pct is None) == (is_job, is_job)


def test_the_commands_know_ranks(tmp_path):
    for rank, name in enumerate(["after", "before"]):
        shutil.copy(sample(name), tmp_path / f"job-rank{rank}.ncu-repz")
    chosen = rows("summary", tmp_path, "--by", "launch", "--filter", "rank=1")
    assert {(row["rank"], row["report"]) for row in chosen} == {(1, str(tmp_path / "job-rank1.ncu-repz"))}
    assert "Rank 1 is the straggler" in run("summary", tmp_path, "--by", "rank").stdout
    assert "No launch here has a rank" in run("summary", sample("after"), "--by", "rank").stdout
