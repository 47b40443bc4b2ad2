import os
from pathlib import Path

import pytest
from support import write_idx_folder

BASE_JOBS = {
    "ridge.ini": "[sweep]\nsamples = 40\nwidth = 5, 20, 39..41, 60, 160\npenalty = 0, 1e-8, 1\n"
                 "radius = 0, 100\nseed = 0..2\n",
    "network.ini": "[model]\nkind = network\n[network]\nepochs = 5\nbatch = 32\n[sweep]\n"
                   "samples = 100\nwidth = 2, 5, 17\nswitch_point = 0, threshold, never\nseed = 0..1\n",
}


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """Each test runs in an empty folder with a small data set and two jobs on it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.environ["DDSWEEP_BIN"], prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.startswith("SLURM_") or name == "DDSWEEP_DATA"]:
        monkeypatch.delenv(name)
    for name, value in {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                        "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo"}.items():
        monkeypatch.setenv(name, value)
    write_idx_folder(tmp_path / "images")
    for name, text in BASE_JOBS.items():
        Path(name).write_text("[data]\nsource = images\n" + text)


@pytest.fixture
def shared(monkeypatch):
    """The folder with MNIST and the sample files, which are not part of the project."""
    if "DDSWEEP_SHARED" not in os.environ:
        pytest.skip("DDSWEEP_SHARED is not set")
    folder = Path(os.environ["DDSWEEP_SHARED"])
    monkeypatch.setenv("DDSWEEP_DATA", str(folder / "data"))
    return folder
