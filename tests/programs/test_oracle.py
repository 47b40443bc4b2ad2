"""Cells of whole-grid runs, recomputed by an independent program."""
from pathlib import Path

import pytest
from support import assert_oracle_accepts, run, write_idx_folder

MNIST = "ridge.ini --data.source=mnist --data.test_samples=2000 --sweep.samples=300 --sweep.seed=0"


def test_ridge_on_every_path(shared):
    job = f"{MNIST} --sweep.width=1,150,299,300,301,320,1200 --sweep.penalty=0,1e-8,0.01,1e4 --sweep.radius=0,1e4"
    run(f"ddsweep run {job}")
    for width in (1, 299, 300, 301, 1200):
        for penalty, radius in ((0, 1e4), (1e-8, 0), (1e4, 1e4)):
            assert_oracle_accepts(shared, job, "ridge.h5", f"width={width},penalty={penalty},radius={radius}")


@pytest.mark.parametrize("features", ["relu", "fourier", "forest", "identity"])
def test_each_feature_map_at_every_width(shared, features):
    job = f"{MNIST} --model.features={features} --sweep.width=1..700 --sweep.penalty=1e-8"
    if features == "identity":
        job += " --sweep.width=290..330,700"
    run(f"ddsweep run {job}")
    for width in (297, 300, 700):
        assert_oracle_accepts(shared, job, "ridge.h5", f"width={width},radius=100")


@pytest.mark.parametrize("data", ["mnist", "dense", "gaussian"])
def test_networks_from_scratch_and_grown(shared, data):
    write_idx_folder(Path("dense"), ink=1)
    job = f"network.ini --data.source={data} --data.test_samples=100 --sweep.label_noise=0.1"
    run(f"ddsweep run {job}")
    for switch_point in ("0", "never"):
        assert_oracle_accepts(shared, job, "network.h5", f"width=17,seed=1,switch_point={switch_point}")
