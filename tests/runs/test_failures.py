"""A run that cannot go on exits 1, leaves no rank waiting, and keeps what it had."""
import random
from pathlib import Path

import pytest
from harness import SLAB, WORKSHOP, Output, assert_same_run, sets, voxheat


def on_a_small_disk(disk: Path, kilobytes: int, copy: Path) -> list[object]:
    """A wrapper under which `disk` is that small. What was written there ends up in `copy`."""
    disk.mkdir()
    script = 'disk=$1 copy=$2; mount -t tmpfs -o size=$0k none "$disk" || exit 99; shift 2; ' \
             '"$@"; status=$?; cp -r "$disk" "$copy"; exit $status'
    return ["unshare", "-rm", "sh", "-c", script, kilobytes, disk, copy]


@pytest.mark.parametrize("ranks", [1, 3])
def test_an_unconverged_solve_is_no_result(out: Output, ranks: int) -> None:
    done = voxheat("run", SLAB, "-o", out.path, "--", "-ksp_max_it", "1", ranks=ranks, status=1)
    assert out.summary["status"] == "failed"
    assert "converge" in out.summary["error"] and done.stderr.count(out.summary["error"]) == 1
    assert out.history == [] and not (out.path / "fields.xmf2").exists()


def test_a_surprise_on_one_rank_ends_them_all(out: Output) -> None:
    """Only the first rank opens the file of a PETSc viewer."""
    done = voxheat("run", SLAB, "-o", out.path, "--", "-ksp_view_rhs", f"ascii:{out.path}/no/file", ranks=3, status=1)
    assert done.stderr.count("(on rank 0)") == 1


def test_a_failed_write_keeps_the_results_so_far(out: Output, unbroken: Output) -> None:
    out.path.mkdir()
    (out.path / "checkpoint").write_text("a file where the folder should be")
    done = voxheat("run", WORKSHOP, "-o", out.path, *sets("checkpoint.every=1.5"), ranks=3, status=1)
    assert done.stderr.count("checkpoint: cannot be written") == 1
    assert (out.summary["status"], out.summary["steps"]) == ("failed", 15)
    assert out.summary["probes"]["middle"] == float(unbroken.history[14]["probe.middle"])
    assert (out.history, out.frames[:-1]) == (unbroken.history[:15], unbroken.frames[:2])
    assert out.frames[-1]["time"] == 1.5


@pytest.mark.usefixtures("private_mounts")
@pytest.mark.parametrize("seed", range(4))
def test_a_full_disk_loses_nothing(tmp_path: Path, out: Output, unbroken: Output, seed: int) -> None:
    dice = random.Random(seed)
    words = ["run", WORKSHOP, *sets("checkpoint.every=0.5"), "--resume", "-o"]
    disk = tmp_path / "disk"
    wrapper = on_a_small_disk(disk, 1500 + 1500 * seed + dice.randrange(1000), out.path)
    done = voxheat(*words, disk, ranks=1 + seed % 3, status=1, under=wrapper)
    assert done.stderr.count("No space left on device") == 1
    assert out.summary["status"] == "failed"
    assert out.history == unbroken.history[:out.summary["steps"]]
    assert out.frames == unbroken.frames[:len(out.frames)]

    voxheat(*words, out.path)
    assert_same_run(out, unbroken)


@pytest.mark.usefixtures("private_mounts")
def test_a_disk_that_the_history_fills_still_tells_of_the_failure(tmp_path: Path, out: Output) -> None:
    case = tmp_path / "ball.toml"
    case.write_text("time = { step = 1, end = 1e6 }\n"
                    "body = [{ name = 'ball', sphere = { center = [0, 0, 0], radius = 1 }, power = 1 }]")
    disk = tmp_path / "disk"
    voxheat("run", case, "-o", disk, *sets("output.fields=false"), ranks=2, status=1,
            under=on_a_small_disk(disk, 64, out.path))
    assert out.summary["status"] == "failed"
    assert len(out.history) == out.summary["steps"] - 1 > 100
    assert (out.path / "history.csv").read_bytes().endswith(b"\n")


GROWING_WORLD = """
world = { spacing = 1, size = [100000, 100000, 100000], fill = "air" }
material.air = { conductivity = 1e4, volumetric_heat_capacity = 3e4 }
source = [{ name = "sun", kind = "heater", power = 1e12, box = { min = [500, 500, 500], max = [504, 504, 504] } }]
time = { step = 20, end = 1e6 }
output.arrays = ["awake"]
"""


def test_a_world_that_outgrows_its_address_space_stops_with_its_results(tmp_path: Path) -> None:
    case = tmp_path / "growing.toml"
    case.write_text(GROWING_WORLD)
    done = voxheat("run", case, "-o", tmp_path / "out", status=1, under=("prlimit", "--as=700000000"))
    assert "do not fit in memory" in done.stderr
    summary = Output(tmp_path / "out").summary
    assert summary["status"] == "failed" and summary["steps"] > 0
    assert abs(summary["energy"]["stored"] / (1e12 * summary["time"]) - 1) < 1e-6
    assert (tmp_path / f"out/fields/step_{summary['steps']:09}.hdf").exists()
