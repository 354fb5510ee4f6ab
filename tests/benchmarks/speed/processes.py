"""Runs and times whole processes."""
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]
REPEATS = 3

# voxheat asks for this quick start when it runs alone, so the peers get it too.
ALONE = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}


@dataclass(frozen=True)
class Outcome:
    seconds: float
    peak_bytes: int
    output: str

    def json(self) -> Any:
        return json.loads(self.output)


@dataclass(frozen=True)
class Setup:
    """Where things are, and whether to try every setting of a peer or only the one known to be best."""
    build: Path
    data: Path
    scratch: Path
    search: bool

    @property
    def voxheat(self) -> Path:
        return self.build / "voxheat"

    def benchmark(self, name: str) -> Path:
        return self.build / "tests" / "benchmarks" / f"benchmark_{name}"


def run(command: Command, ranks: int = 1) -> Outcome:
    words = [str(word) for word in command]
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if ranks > 1:
        words = ["mpirun", "-n", str(ranks), *words]
    else:
        environment.update(ALONE)
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode != 0:
        sys.exit(f"{text[-2000:]}\n{' '.join(words)}: exit status {process.returncode}")
    print(f"{seconds:8.2f} s  {' '.join(words)}", file=sys.stderr)
    return Outcome(seconds, 1024 * usage.ru_maxrss, text)


def best(command: Command, ranks: int = 1, so_far: Sequence[Outcome] = ()) -> Outcome:
    """The quickest of three runs in a row."""
    outcomes = [*so_far, *(run(command, ranks) for _ in range(REPEATS - len(so_far)))]
    return min(outcomes, key=lambda outcome: outcome.seconds)


def require_close(what: str, ours: float, theirs: float, tolerance: float) -> None:
    if not abs(ours - theirs) <= tolerance * abs(ours):
        sys.exit(f"{what}: the answers differ, {ours!r} against {theirs!r}")
