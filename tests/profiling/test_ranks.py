"""A report for each rank, behind whichever real launchers are installed, with the stand-in for ncu."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import stand_in

from ncutui.profiling import NcuRequest, Run, split_words
from support import run as command

# Open MPI refuses root, and more ranks than cores, unless it is told.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}
TWO_RANKS = {
    "mpirun.openmpi": "-n 2",
    "mpirun.mpich": "-n 2",
    "srun": "-n2",
    "torchrun": "--nproc-per-node 2 --master-addr 127.0.0.1",
}


@pytest.fixture(params=TWO_RANKS)
def via(request, monkeypatch):
    launcher = request.param
    if not shutil.which(launcher):
        pytest.skip(f"needs {launcher}")
    if launcher == "srun" and not os.environ.get("NCUTUI_SLURM"):  # Tests must not queue on a real cluster unasked.
        pytest.skip("NCUTUI_SLURM is not set")
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    return f"{launcher} {TWO_RANKS[launcher]}"


def names(run):
    return [path.name for path in run.report_paths()]


def test_each_rank_has_a_report_and_so_has_the_next_run(via, tmp_path):
    ncu = stand_in.install(tmp_path / "bin", "basic")
    for number in (1, 2):
        result = command("profile", "--ncu", ncu, "--via", via, "--format", "json", "--", "./zoo")
        assert result.returncode == 0, result.stderr
        assert f"zoo-{number}-rank0.ncu-rep and 1 more" in result.stderr
        assert {row["launches"] for row in json.loads(result.stdout)} == {2}
    assert sorted(map(str, Path().iterdir())) == [
        f"zoo-{number}-rank{rank}.ncu-rep" for number in (1, 2) for rank in (0, 1)
    ]


def test_a_stop_keeps_every_rank_s_launches_and_leaves_nothing(via, tmp_path, start, until):
    ncu = stand_in.install(tmp_path / "bin", "basic", hold_after=1)
    run = start(NcuRequest(("./zoo",), ncu=str(ncu), via=split_words(via)))
    until(lambda: len(run.report_paths()) == 2)
    run.close()
    assert (names(run), run.status().failure) == (["zoo-1-rank0.ncu-rep", "zoo-1-rank1.ncu-rep"], None)
    until(lambda: str(ncu) not in subprocess.check_output(["ps", "-eww", "-o", "args"], text=True))


@pytest.mark.parametrize(
    ("via", "environment", "name"),
    [
        ("srun -u -G1", {}, "app-1"),
        ("srun -N1 --ntasks=1", {"SLURM_NTASKS": "8"}, "app-1"),
        ("srun -G1", {"SLURM_NTASKS": "8"}, "app-1-rank%q{SLURM_PROCID}"),
        ("srun --gpus=4 --gpus-per-task=1", {}, "app-1-rank%q{SLURM_PROCID}"),
        ("srun -G4 --ntasks-per-gpu 1", {}, "app-1-rank%q{SLURM_PROCID}"),
        ("srun -w gpu[1-2]", {}, "app-1-rank%q{SLURM_PROCID}"),
        ("srun -w gpu1 -p a,b", {}, "app-1"),
        ("srun -n1 --gpus-per-task=2", {}, "app-1"),
        ("srun -N 2", {}, "app-1-rank%q{SLURM_PROCID}"),
        ("srun --ntasks-per-node=4", {}, "app-1-rank%q{SLURM_PROCID}"),
        ("srun -N2 torchrun --nproc_per_node gpu", {}, "app-1-rank%q{RANK}"),
        ("mpirun", {}, "app-1-rank%q{NCUTUI_RANK}"),
        ("mpiexec -np 1", {}, "app-1"),
        ("nice -n 5", {}, "app-1"),
    ],
)
def test_only_several_processes_get_ranks_in_their_names(script, via, environment, name):
    request = NcuRequest(("./app",), ncu=script("ncu", ""), via=("env", *split_words(via)), environment=environment)
    assert Run(request).report_path.name == f"{name}.ncu-rep"


def test_launchers_are_told_what_they_need(script):
    via = ("env", "srun", "-n1", "torchrun")
    words = Run(NcuRequest(("./app",), ncu=script("ncu", ""), via=via)).command
    assert words[:6] == ("env", "srun", "--disable-status", "-n1", "torchrun", "--no-python")


@pytest.mark.parametrize(
    ("export", "first", "second"),
    [
        ("job-rank%q{R}", "job-rank3", "job-2-rank3"),
        ("report_%h.%q{R}", "report_host.3", "report-2_host.3"),
        ("%h", "host", "host-2"),
    ],
)
def test_a_name_with_macros_can_be_run_again(tmp_path, finish, export, first, second):
    ncu = str(stand_in.install(tmp_path / "bin", "basic"))
    request = NcuRequest(("./zoo",), ncu=ncu, options=("-o", export), environment={"R": "3"})
    runs = [finish(request), finish(request)]
    assert [(names(run), run.status().failure) for run in runs] == [
        ([f"{name}.ncu-rep"], None) for name in (first, second)
    ]
    assert len(list(Path().iterdir())) == 2


def test_srun_as_the_program_is_explained(script, finish):
    run = finish(NcuRequest(("srun", "-n2", "./app"), ncu=script("ncu", "")))
    assert "--via 'srun" in run.status().failure.advice
