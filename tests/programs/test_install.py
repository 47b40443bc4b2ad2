"""The installed product, used from outside the checkout."""
import os
from pathlib import Path

import pytest
from support import ROOT, mpirun, needs, run, stored

BUILD = Path(os.environ["DDSWEEP_BIN"]).parent


def build_example(name):
    run(["cmake", "--install", BUILD, "--prefix", "prefix"])
    run(["cmake", "-S", ROOT / "examples" / name, "-B", "own", "-G", "Ninja",
         f"-DCMAKE_PREFIX_PATH={Path('prefix').resolve()}"])
    run("cmake --build own")


def test_a_program_of_ones_own_adds_a_model():
    build_example("own_model")
    job = "own/own_model run --data.source=images --model.kind=neighbours --sweep.samples=40 --sweep.width=10,20,threshold"
    assert "model.neighbours = 1" in run("own/own_model --help").stdout
    run(f"{job} --model.neighbours=1")
    assert "3 missing cells" in run(f"{mpirun(2)}{job} --model.neighbours=1,5").stderr
    rows = stored("results.h5").set_index(["width", "neighbours"])
    assert rows.train_mse[40, 1] == 0 < rows.train_mse[40, 5]
    assert rows.mean_distance[40, 1] < rows.mean_distance[10, 1] < rows.mean_distance[10, 5]
    # The usual ddtool knows the model only from the file.
    figure = run("prefix/bin/ddtool plot results.h5 --metric test_mse,mean_distance").stdout
    assert "neighbours" in figure and "mean distance" in figure and "threshold at 40" in figure
    run("prefix/bin/ddtool report results.h5")
    assert "unknown" in run(job.replace(" run ", " plan ") + " --fresh").stdout


def test_a_program_of_ones_own_adds_a_feature_map():
    build_example("own_feature_map")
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
