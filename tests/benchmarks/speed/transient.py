"""Block worlds that are awake all over."""
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from .processes import Command, Setup, best, require_close, run
from .tables import Row, speedup

Size = tuple[int, int, int]

BLOCK_WORLD = """
[world]
spacing = 1
[material]
air = {{ conductivity = 1e4, volumetric_heat_capacity = 3e4, temperature = 290 }}
stone = {{ conductivity = 100, volumetric_heat_capacity = 3e4, temperature = 280 }}
copper = {{ conductivity = 1e5, volumetric_heat_capacity = 3e4, temperature = 600 }}
[[region]]
image = "{image}"
labels = {{ "0" = "air", "1" = "stone", "2" = "copper" }}
[[probe]]
name = "ground"
at = [8.5, 8.5, {ground}]
[time]
step = 0.05
end = {end}
[sleep]
threshold = 0
[output]
fields = false
"""


def block_world(setup: Setup, size: Size, ticks: int = 30) -> Path:
    """Hills of stone under air, with hot cubes of copper strewn through both, about four to a section."""
    z, y, x = np.ogrid[:size[2], :size[1], :size[0]]
    height = size[2] * (0.5 + 0.15 * np.sin(x / 19) * np.cos(y / 23))
    cubes = np.random.default_rng(2).random([edge // 2 for edge in reversed(size)]) < 4 / 512
    blocks = np.where(cubes[z // 2, y // 2, x // 2], 2, z < height).astype(np.uint8)
    case = setup.scratch / "world-{}x{}x{}.toml".format(*size)
    tifffile.imwrite(case.with_suffix(".tif"), blocks)
    case.write_text(BLOCK_WORLD.format(image=case.with_suffix(".tif").name, ground=int(height[0, 8, 8]) + 0.5,
                                       end=ticks / 20))
    return case


def run_command(setup: Setup, case: Path, *settings: str) -> Command:
    overrides = [word for setting in settings for word in ("--set", setting)]
    return [setup.voxheat, "run", case, "-o", setup.scratch / "results", "--overwrite", "--quiet", *overrides]


def last_summary(setup: Setup) -> Any:
    return json.loads((setup.scratch / "results" / "summary.json").read_text())


def beside_aij(setup: Setup) -> Iterator[Row]:
    case = block_world(setup, (256, 256, 128))
    ours = best(run_command(setup, case))
    answer = last_summary(setup)
    theirs = best(run_command(setup, case, "solver.matrix=aij"))
    twin = last_summary(setup)
    require_close("the block world's probe", answer["probes"]["ground"], twin["probes"]["ground"], 1e-7)
    require_close("the block world's maximum", answer["temperature"]["max"], twin["temperature"]["max"], 1e-7)
    yield speedup("30 ticks of a 256 x 256 x 128 block world", "`aij` with Jacobi", ours.seconds, theirs.seconds, 3)


def real_time(setup: Setup) -> str:
    """Grows a block world until two ranks fall below 20 ticks a second."""
    kept = "Two ranks do not keep the smallest world at 20 ticks a second.\n"
    for length in range(16, 4096, 16):
        ticks = run([setup.benchmark("ticks"), block_world(setup, (length, 256, 64), 100)], ranks=2).json()
        if ticks["mean"] > 1 / 20:
            break
        kept = (f"Two ranks keep {ticks['awake']} awake sections at 20 ticks a second: a tick takes "
                f"{1000 * ticks['mean']:.0f} ms on average, "
                f"and the slowest of 99 took {1000 * ticks['slowest']:.0f} ms.\n")
    return kept
