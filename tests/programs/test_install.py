"""The installed product, used from outside the checkout."""
import os
from pathlib import Path

import pytest
from support import ROOT, mpirun, needs, run, stored

BUILD = Path(os.environ["DDSWEEP_BIN"]).parent


def test_a_program_of_ones_own_adds_a_feature_map():
    run(["cmake", "--install", BUILD, "--prefix", "prefix"])
    run(["cmake", "-S", ROOT / "examples" / "own_feature_map", "-B", "own", "-G", "Ninja",
         f"-DCMAKE_PREFIX_PATH={Path('prefix').resolve()}"])
    run("cmake --build own")
    run(f"{mpirun(2)}own/own_sweep run ridge.ini --model.features=products --data.source=gaussian")
    rows = stored("ridge.h5").query("penalty == 0 and radius == 0").groupby("width")
    assert rows.train_mse.max()[60] < 1e-9 < rows.train_mse.min()[20]
    assert "missing  0" in run("prefix/bin/ddtool status ridge.h5").stdout


@needs("dpkg-deb", "dpkg-shlibdeps", "file")
def test_the_debian_package_has_all_that_a_user_needs():
    if "CONDA_PREFIX" in os.environ:
        pytest.skip("conda's libraries are not Debian's")
    run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "."])
    package = next(Path().glob("ddsweep_*.deb"))
    assert "libopenblas" in run(["dpkg-deb", "--field", package, "Depends"]).stdout
    run(["dpkg-deb", "--extract", package, "root"])
    run("root/usr/bin/ddsweep run root/usr/share/ddsweep/jobs/gaussian.ini --sweep.seed=0..3")
    assert "missing  0" in run("root/usr/bin/ddtool status gaussian.h5").stdout
    assert Path("root/usr/share/ddsweep/slurm/array.sbatch").exists()
    assert "network.epochs = 6000" in Path("root/usr/share/man/man1/ddsweep.1").read_text()
    assert r"\-\-where" in Path("root/usr/share/man/man1/ddtool.1").read_text()
