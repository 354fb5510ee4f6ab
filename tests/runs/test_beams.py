"""Two beams at once, whose tracks cross."""
from pathlib import Path

import numpy as np
import pytest
from harness import Output, sets, voxheat

# An insulated plate of 32 mm. The beams stay more than 6 sigma from its sides, and meet in its middle at 0.1 s.
PLATE = """
world = { spacing = 0.001, size = [32, 32, 8], fill = "steel" }
material.steel = { conductivity = 20, volumetric_heat_capacity = 4e6 }
time = { step = 0.03, end = 0.3 }
sleep.threshold = 0

[[source]]
name = "east"
kind = "beam"
path = { file = "east.txt", format = "additivefoam" }
sigma = [0.001, 0.001, 0.001]
absorptivity = 0.5

[[source]]
name = "north"
kind = "beam"
path = { file = "north.csv", format = "events" }
sigma = [0.0012, 0.0008, 0.001]
absorptivity = 0.25
power = 600
"""
JOULES = {"east": 0.5 * 200 * 0.2, "north": 0.25 * 600 * 0.2}


def run(folder: Path, name: str, *overrides: str, ranks: int = 1) -> Output:
    (folder / "plate.toml").write_text(PLATE)
    (folder / "east.txt").write_text("mode x y z power parameter\n1 0.008 0.016 0.008 0 0\n"
                                     "0 0.024 0.016 0.008 200 0.08\n")
    (folder / "north.csv").write_text("0, 0.016, 0.008, 0.008, 1\n0.2, 0.016, 0.024, 0.008, 0\n")
    voxheat("run", folder / "plate.toml", "-o", folder / name, *sets(*overrides), ranks=ranks)
    return Output(folder / name)


def test_each_delivers_its_energy_on_any_rank_count(tmp_path: Path) -> None:
    one, three = run(tmp_path, "one"), run(tmp_path, "three", ranks=3)
    assert one.summary["warnings"] == []
    assert {name: source["energy"] for name, source in one.summary["sources"].items()} == pytest.approx(JOULES)
    assert np.nansum(one.field("temperature")[:8] - 300) * 4e6 * 1e-9 == pytest.approx(sum(JOULES.values()), rel=1e-5)
    for key in ("digest", "sources", "energy"):
        assert three.summary[key] == one.summary[key], key


def test_their_heat_adds_up(tmp_path: Path) -> None:
    both, east, north = (run(tmp_path, name, *overrides).field("temperature")[:8] - 300 for name, overrides in {
        "both": [], "east": ["source.north.absorptivity=0"], "north": ["source.east.absorptivity=0"]}.items())
    assert min(east.max(), north.max()) > 30
    np.testing.assert_allclose(both, east + north, atol=1e-3)
