import shutil
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import WORKSHOP, Output, voxheat  # noqa: E402


@pytest.fixture
def out(tmp_path: Path) -> Output:
    """An output folder that does not exist yet."""
    return Output(tmp_path / "out")


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory: pytest.TempPathFactory) -> Output:
    """The workshop, run in one go on one rank, into a folder whose name is awkward for XML and HDF5."""
    output = Output(tmp_path_factory.mktemp("unbroken") / "été & <co> 12:30")
    voxheat("run", WORKSHOP, "-o", output.path)
    return output


@pytest.fixture(scope="session")
def paraview() -> None:
    if not all(map(shutil.which, ["pvpython", "xvfb-run"])):
        pytest.skip("ParaView and Xvfb are not installed")


@pytest.fixture(scope="session")
def private_mounts() -> None:
    if subprocess.run("unshare -rm mount -t tmpfs none /tmp", shell=True, capture_output=True).returncode != 0:
        pytest.skip("a small disk cannot be mounted here")
