#!/usr/bin/python3
"""Whole runs in which the cost should follow the activity, not the volume."""
import argparse
import json
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def run(options, case, *settings, ranks=None):
    """The summary of a run that writes no fields."""
    with tempfile.TemporaryDirectory() as scratch:
        command = ["mpirun", "--oversubscribe", "-n", str(ranks or options.ranks), options.program, "run", case,
                   "-o", f"{scratch}/out", "--quiet"]
        for setting in ("output.fields=false", *settings):
            command += ["--set", setting]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
        return json.loads(Path(scratch, "out", "summary.json").read_text())


def planet(options):
    cases = (HERE.parent / "validation" / "cases" / "planet.toml", HERE / "cases" / "furnaces.toml")
    pairs = [[run(options, case, ranks=1) for case in cases] for _ in range(3)]
    for key in ("wall_seconds", "peak_memory_bytes"):
        large, small = (min(summary[key] for summary in runs) for runs in zip(*pairs))
        print(f"planet over furnaces, {key}: {large:.3g} / {small:.3g} = {large / small:.2f} (target: at most 1.3)")


def balance(options):
    sections = run(options, HERE / "cases" / "hot-spot.toml", ranks=3)["sections"]
    print(f"a hot spot of {sections['awake_mean']:.0f} sections on three ranks: balance {sections['balance']:.3f}"
          " (target: at most 1.3)")


def track(options):
    case = HERE / "cases" / "long-track.toml"
    whole = run(options, case)
    # The same beam on a plate small enough to keep all awake gives the cost of a voxel.
    small = run(options, case, "world.size=[192,192,96]", "world.origin=[-1e-3,-2.4e-3,-2.4e-3]", "sleep.threshold=0",
                "time.end=1e-3")

    def seconds_a_voxel(summary):
        return summary["wall_seconds"] / summary["steps"] / summary["materials"]["in625"]["voxels"]

    print(f"long track: {whole['wall_seconds']:.0f} s, {whole['sections']['awake_peak']} sections awake at most,"
          f" {whole['peak_memory_bytes'] / 1e9:.2f} GB (target: under 3),"
          f" {seconds_a_voxel(small) / seconds_a_voxel(whole):.0f} times as fast as all awake (target: at least 20)")


def part(options):
    summary = run(options, options.case, f"time.end={options.end}")
    print(f"{options.case.name}: {summary['time']:.0f} s of printing in {summary['wall_seconds']:.0f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=HERE.parents[1] / "build" / "voxheat")
    parser.add_argument("--ranks", type=int, default=2)
    commands = parser.add_subparsers(required=True)
    for benchmark in (planet, balance, track, part):
        command = commands.add_parser(benchmark.__name__)
        command.set_defaults(benchmark=benchmark)
    command.add_argument("case", type=Path, help="a case that deposits a part")
    command.add_argument("end", type=float, help="the end of its path, in seconds")
    options = parser.parse_args()
    options.benchmark(options)


if __name__ == "__main__":
    main()
