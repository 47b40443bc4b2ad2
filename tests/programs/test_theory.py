"""Measurements against what is known about them."""
import gzip

import h5py
import numpy as np
import pytest
import xarray as xr
from support import FASHION, run, stored, table


def test_gaussian_risk_bias_and_variance_match_the_formulas():
    run("ddsweep run ridge.ini --data.source=gaussian --model.features=identity --model.bias=false "
        "--sweep.width=10,25,60,100 --sweep.penalty=0 --sweep.radius=0 --sweep.seed=0..399 "
        "--measure.predictions=10000")
    curves = table("ddtool curves ridge.h5")
    risk = np.array([1.546552, 2.785714, 2.218421, 1.019492])
    # The seeds' own error, and that of the one test set of 10,000 that they share.
    error = np.hypot(curves.test_mse_std / 20, risk * np.sqrt(2 / 10000))
    assert (abs(curves.test_mse_mean - risk) < 3 * error).all()
    np.testing.assert_allclose(curves.exact_mse_mean, risk, rtol=1e-6)
    np.testing.assert_allclose(curves.bias_squared_mean + curves.variance_mean, curves.test_mse_mean, rtol=1e-6)
    np.testing.assert_allclose(curves.bias_squared_mean, [1.15, 1, 0.7167, 0.61], rtol=3 * np.sqrt(2 / 10000))
    assert (abs(curves.variance_mean - curves.exact_variance_mean) < 3 * error).all()


@pytest.mark.parametrize("job", ["ridge", "network"])
def test_kept_predictions_give_the_loss_and_its_parts(job):
    run(f"ddsweep run {job}.ini --measure.predictions=10")
    assert "nothing" not in run(f"ddsweep run {job}.ini --measure.predictions=120").stderr
    with xr.open_dataset(f"{job}.h5", group="predictions") as kept:
        losses = ((kept.outputs - kept.targets) ** 2).sum("output").mean("example")
        seeds = kept.outputs.values[:stored(f"{job}.h5").seed.nunique()].astype(float)
    np.testing.assert_allclose(losses, stored(f"{job}.h5").test_mse, rtol=1e-5)
    assert table(f"ddtool curves {job}.h5").variance_mean[0] == pytest.approx(seeds.var(0, ddof=1).sum(1).mean())


def test_predicted_risk_matches_an_independent_calculation(shared):
    run("ddsweep run ridge.ini --data.source=mnist --measure.theory=true --sweep.samples=500 --sweep.radius=0 "
        "--sweep.width=50,200,400,600,1000,4000 --sweep.penalty=1e-4,1")
    curves = table("ddtool curves ridge.h5")
    independent = [0.60, 0.59, 0.60, 0.47, 1.37, 0.44, 1.53, 0.42, 0.53, 0.38, 0.32, 0.31]
    # It used another 6,000 images, and gave two digits.
    np.testing.assert_allclose(curves.predicted_mse_mean, independent, rtol=0.04)
    away = curves.query("width < 400 or width > 600")
    np.testing.assert_allclose(away.predicted_mse_mean, away.test_mse_mean, rtol=0.15)


@pytest.mark.parametrize("features", ["relu", "fourier"])
def test_the_prediction_for_a_sample_holds_on_uneven_data(features):
    if not FASHION.exists():
        pytest.skip("needs dataset-fashion-mnist")
    images, labels = (np.frombuffer(gzip.decompress((FASHION / f"t10k-{name}-ubyte.gz").read_bytes()), "u1", offset=header)
                      for name, header in (("images-idx3", 16), ("labels-idx1", 8)))
    np.savez("some.npz", x=images.reshape(-1, 28, 28)[:2000], y=labels[:2000])
    run(f"ddsweep run ridge.ini --data.source=some.npz --model.features={features} --measure.theory=true --sweep.radius=0 "
        "--sweep.samples=300 --sweep.width=30,150,600,2400 --sweep.penalty=1e-4,1 --sweep.label_noise=0,0.2 --sweep.seed=0..19")
    curves = table("ddtool curves ridge.h5")
    np.testing.assert_allclose(curves.sample_predicted_mse_mean, curves.test_mse_mean, rtol=0.15)


def test_curves_can_follow_the_penalty_that_leave_one_out_picks():
    run("ddsweep run ridge.ini --measure.diagnostics=true --sweep.penalty=1e-4..100log7")
    rows = stored("ridge.h5")
    best = rows.loc[rows.groupby(["width", "radius", "seed"]).loo_mse.idxmin()].groupby(["width", "radius"])
    curves = table("ddtool curves ridge.h5 --penalty-by loo_mse")
    np.testing.assert_allclose(curves.test_mse_mean, best.test_mse.mean())
    np.testing.assert_allclose(curves.chosen_penalty_median, best.penalty.median())


def test_a_history_passes_through_the_results_of_shorter_runs():
    run("ddsweep run network.ini --sweep.switch_point=0 --network.epochs=45 --measure.history=true --out long.h5")
    run("ddsweep run network.ini --sweep.switch_point=0")
    assert list(table("ddtool export long.h5 --where epoch=5").test_mse) == list(stored("network.h5").test_mse)
    with h5py.File("long.h5") as file:
        assert sorted(set(file["history/epoch"])) == [1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 45]
