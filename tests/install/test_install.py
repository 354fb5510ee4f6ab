"""voxheat as others get it: installed, packaged, and inside their CMake projects."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from voxheat import Run

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["VOXHEAT"]).parent
HAS_CATALYST = (BUILD / "voxheat_catalyst.so").exists()


def call(*command, cwd=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    return subprocess.run(list(map(str, command)), cwd=cwd, env=environment, check=True, stdout=subprocess.PIPE,
                          text=True, timeout=3600).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The installed tree, moved afterward, so that no path in it can be absolute."""
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def play_game(build, *definitions):
    call("cmake", "-S", SOURCE / "examples/game-loop", "-B", build, "-G", "Ninja", *definitions)
    call("cmake", "--build", build, "--target", "game-loop")
    output = call(build / "game-loop")
    assert call("mpirun", "-n", 2, build / "game-loop") == output
    time, player, block, awake = zip(*(map(float, re.findall(r"[\d.]+", line)) for line in output.splitlines()))
    assert time == tuple(range(1, 11))
    assert player[0] == 290 and player[-1] > 291
    assert block[4] < 291 and block[-1] > 300  # The copper comes at 5 s.
    assert 0 < max(awake) < 30


def test_nothing_installed_leads_back_to_the_checkout(prefix):
    binaries = [prefix / "bin/voxheat", *prefix.rglob("*.so")]
    texts = [prefix / "bin/voxheat-post", *prefix.rglob("*.cmake")]
    for content in [call("readelf", "--dynamic", file) for file in binaries] + [file.read_text() for file in texts]:
        assert str(BUILD) not in content and f"{SOURCE}/" not in content


def test_the_installed_program_runs_an_example_and_reports_on_it(prefix, tmp_path):
    case = prefix / "share/voxheat/inputs/packed-bed.toml"
    call("mpirun", "-n", 2, prefix / "bin/voxheat", "run", case, "--set", "time.end=1", cwd=tmp_path)
    assert Run(tmp_path / "results/packed-bed").summary["status"] == "finished"
    call(prefix / "bin/voxheat-post", "report", "results/packed-bed", cwd=tmp_path)
    assert "A packed bed" in (tmp_path / "results/packed-bed/report.html").read_text()


@pytest.mark.skipif(not HAS_CATALYST, reason="the build has no Catalyst module")
def test_the_installed_program_finds_its_catalyst_module(prefix, tmp_path):
    (tmp_path / "script.py").write_text(
        "from paraview import catalyst\noptions = catalyst.Options()\n"
        f"def catalyst_execute(info):\n    open({str(tmp_path / 'called')!r}, 'w').close()\n")
    call(prefix / "bin/voxheat", "run", prefix / "share/voxheat/inputs/packed-bed.toml", "--set", "time.end=0.5",
         "--set", f"catalyst.scripts=['{tmp_path}/script.py']", cwd=tmp_path)
    assert (tmp_path / "called").exists()


def test_a_project_finds_the_installed_library(prefix, tmp_path):
    play_game(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")


@pytest.mark.skipif("VOXHEAT_TEST_FETCH" not in os.environ, reason="it rebuilds the library; set VOXHEAT_TEST_FETCH=1")
def test_a_project_fetches_the_library_from_git(tmp_path):
    play_game(tmp_path, f"-DVOXHEAT_GIT_URL={SOURCE.as_uri()}")


@pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="this is not a Debian system")
def test_the_debian_package_names_what_it_needs_and_runs(tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    package, = tmp_path.glob("voxheat_*.deb")
    depends = call("dpkg-deb", "--field", package, "Depends")
    for needed in ("libpetsc", "libhdf5-openmpi", "libopenmpi", "openmpi-bin", "libtiff", "python3-h5py"):
        assert needed in depends
    assert "-dev" not in depends
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    assert call(tmp_path / "root/usr/bin/voxheat", "--version") == call(BUILD / "voxheat", "--version")
    assert "report" in call(tmp_path / "root/usr/bin/voxheat-post", "--help")
    assert bool(list((tmp_path / "root").rglob("voxheat_catalyst.so"))) == HAS_CATALYST
