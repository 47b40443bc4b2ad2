"""Flow, truncation, logistic fits, the kernel limit, further maps and generators, and choosing by validation."""
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.special
from support import (
    ROOT,
    assert_checker_accepts,
    assert_same_results,
    mpirun,
    run,
    stored,
    table,
)

BASE = "--data.source=images --sweep.samples=40 --sweep.width=7,40,90"
KINDS = {"ridge": "--sweep.penalty=0.001,1 --model.penalty_scale=both --sweep.width=7,40,90,inf",
         "flow": "--model.kind=flow --sweep.time=0.1,1e4 --sweep.radius=3",
         "truncated": "--model.kind=truncated --sweep.components=3,1000 --sweep.radius=3",
         "logistic": "--model.kind=logistic --sweep.penalty=1e-8,1"}


def dumped(job):
    run(f"ddsweep dump {job} --out cell.h5")
    with h5py.File("cell.h5") as file:
        return {name: file[name][()] for name in file}


def save(x, y, train):
    np.savez("data.npz", x_train=x[:train], y_train=y[:train], x_test=x[train:], y_test=y[train:])
    return "--data.source=data.npz --data.scale=none"


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_accurate_from_its_dump_on_any_ranks_and_reaches_every_reader(kind):
    job = f"{BASE} {KINDS[kind]} --sweep.seed=0,1 --sweep.label_noise=0.2 --measure.predictions=3 --measure.validation=9"
    run(f"ddsweep run {job}")
    run(f"{mpirun(3)} ddsweep run {job} --out ranks.h5")
    assert_same_results("ranks.h5", "results.h5")
    assert "nothing to compute" in run(f"ddsweep run {job}").stderr
    axis = KINDS[kind].split("--sweep.")[1].split("=")[0]
    for _, row in stored("results.h5").query("seed == 1 and width > 7").iterrows():
        assert_checker_accepts("results.h5", "results.h5", f"width={row.width:g},seed=1,{axis}={row[axis]:g}")
    for command in ("plot", "claims", "report", "curves", f"plot --best {axis}", "export --best width", "plot --x ratio"):
        run(f"ddtool {command} results.h5")


@pytest.mark.parametrize("features", ["relu", "fourier", "linear"])
@pytest.mark.parametrize("scale", ["none", "width"])
def test_infinite_width_is_where_wide_fits_go(features, scale):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 6))
    job = save(x, x[:, 0] * x[:, 1] + 3, 20)
    run(f"ddsweep run {job} --model.features={features} --model.penalty_scale={scale} --sweep.samples=15 "
        "--sweep.penalty=0.01,30 --sweep.width=100000,inf")
    rows = stored("results.h5")
    for name in ("train_mse", "test_mse"):
        np.testing.assert_allclose(rows[name][:2], rows[name][2:], rtol=0.1, atol=0.01)
    assert "at infinite width" in run("ddtool plot results.h5").stdout


def test_the_kernel_is_the_mean_product_of_the_features():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(12, 5))
    job = f"{save(x, x[:, 0], 8)} --sweep.samples=8 --model.bias=false --sweep.width=inf"
    kernel = dumped(f"{job} --model.features=fourier --model.bandwidth=2")["test_features"]
    distances = np.square(x[8:, None] - x[:8]).sum(2)
    np.testing.assert_allclose(np.sort(kernel), np.sort(np.exp(-distances / 8) / 2), rtol=1e-12)
    wide = dumped(f"{job} --sweep.width=200000")
    np.testing.assert_allclose(dumped(job)["test_features"], wide["test_features"] @ wide["train_features"].T / 200000, atol=0.01)


def test_a_scaled_penalty_is_the_product():
    run(f"ddsweep run {BASE} --sweep.penalty=0.5 --model.penalty_scale=none,width,samples,both")
    run(f"ddsweep run {BASE} --sweep.penalty=0.5,20,45,1800 --sweep.width=90 --out plain.h5")
    assert sorted(stored("results.h5").query("width == 90").weight_norm) == pytest.approx(sorted(stored("plain.h5").weight_norm), 1e-6)


def test_the_further_maps_are_what_they_are_called():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 4)) * [1, 5, 0.2, 2] + 1
    job = f"{save(x, x[:, 0], 50)} --sweep.samples=9 --model.bias=false --sweep.width=4 --model.features="
    sums = dumped(job + "linear")["test_features"]
    for name, function in (("tanh", np.tanh), ("erf", scipy.special.erf), ("relu", lambda sums: sums.clip(min=0))):
        np.testing.assert_allclose(dumped(job + name)["test_features"], function(sums), atol=1e-12)
    mean = x[:50].mean(0)
    np.testing.assert_allclose(np.abs(dumped(job + "pca")["test_features"]),
                               np.abs((x[50:] - mean) @ np.linalg.svd(x[:50] - mean)[2].T), atol=1e-9)
    x = rng.uniform(-1, 1, (30, 1))
    features = dumped(f"{save(x, x[:, 0], 20)} --sweep.samples=9 --sweep.width=500 --model.features=legendre")["test_features"]
    np.testing.assert_allclose(features, scipy.special.eval_legendre(np.arange(500), x[20:]), atol=1e-11)


def test_two_classes_have_one_output_whose_probabilities_are_predicted():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(50, 3))
    run(f"ddsweep run {save(x, x[:, 0] > x[:, 1], 40)} --model.kind=logistic --sweep.samples=40 --sweep.width=9 --sweep.penalty=0.1")
    cell = dumped("results.h5")
    chances = scipy.special.expit(cell["train_features"] @ cell["weights"])
    assert cell["weights"].shape == (9, 1) and stored("results.h5").parameters[0] == 9
    np.testing.assert_allclose(cell["train_features"].T @ (cell["train_targets"][:, 1:] - chances), 0.2 * cell["weights"], atol=1e-5)
    np.save("new.npy", x[40:])
    np.testing.assert_allclose(table("ddsweep predict results.h5 --inputs new.npy").iloc[:, 2],
                               scipy.special.expit(cell["test_features"] @ cell["weights"])[:, 0])


def test_a_fit_that_does_not_converge_fails_its_cell_alone():
    x = np.random.default_rng(0).normal(size=(50, 3)) * [1, 1, 1e200]
    run(f"ddsweep run {save(x, x[:, 0] > 0, 40)} --model.kind=logistic --model.features=identity --sweep.samples=40 --sweep.width=3,4", None)
    rows = table("ddtool export results.h5")
    assert list(rows.status > 0) == [False, True] and "did not converge" in rows.reason[1] and np.isnan(rows.test_error[1])


def test_generated_data_has_its_spectrum_signal_and_teacher():
    job = "--data.source=gaussian --data.dimension=4 --data.noise=0 --model.features=identity --model.bias=false --sweep.samples=4 --sweep.width=4"
    cell = dumped(f"{job} --data.spectrum=1 --data.signal=2")
    powers = 1 / np.arange(1, 5)
    np.testing.assert_allclose(cell["test_features"].var(0), powers / powers.mean(), rtol=0.05)
    np.testing.assert_allclose(cell["weights"][:, 0], powers**2 / np.sqrt(powers**5 @ np.ones(4) / powers.mean()), rtol=1e-5)
    one = dumped(f"{job} --data.teacher=sign --data.teacher_width=1")["test_targets"][:, 0]
    assert len(set(one)) == 2 and one.min() == -one.max()
    signs = dumped(f"{job} --data.teacher=sign --data.teacher_width=1 --data.labels=sign")["test_targets"]
    assert (signs[:, 1] == (one > 0)).all()


def test_the_gaussian_formula_gives_the_published_risks_and_those_of_the_runs():
    job = "--data.source=gaussian --model.features=identity --model.bias=false --measure.theory=true"
    run(f"ddsweep run {job} --data.dimension=500 --sweep.width=all --sweep.penalty=125 --sweep.samples=250,500,1000 --data.test_samples=1")
    assert list(stored("results.h5").predicted_mse) == pytest.approx([0.89039, 0.64039, 0.42539], abs=1e-5)
    run(f"ddsweep run {job} --data.dimension=400 --data.spectrum=1 --sweep.width=50,150,400 --sweep.penalty=0.001 "
        "--sweep.samples=100 --sweep.label_noise=0,1 --sweep.seed=0..99 --out spectrum.h5")
    means = stored("spectrum.h5").groupby(["label_noise", "width"])[["predicted_mse", "test_mse"]].mean()
    assert list(means.predicted_mse[0]) == pytest.approx([1.13035, 1.44056, 0.75907], abs=1e-5)
    np.testing.assert_allclose(means.test_mse, means.predicted_mse, rtol=0.06)


@pytest.mark.parametrize("keys", ["--sweep.width=1..40", "--model.kind=network --network.epochs=0 --network.init_scale=0 --sweep.width=3"])
def test_validation_is_the_rest_of_the_pool_and_changes_no_result(keys):
    y = np.random.default_rng(0).normal(size=40)
    job = f"{save(np.zeros((40, 1)), y, 30)} --sweep.samples=12 {keys}" + ("" if "network" in keys else " --model.bias=false")
    run(f"ddsweep run {job} --measure.validation=18")
    run(f"ddsweep run {job} --out plain.h5")
    rows = stored("results.h5")
    np.testing.assert_allclose(12 * rows.train_mse + 18 * rows.validation_mse, np.square(y[:30]).sum(), rtol=1e-6)
    assert list(rows.test_mse) == list(stored("plain.h5").test_mse)


@pytest.mark.parametrize("job, axis, history", [
    (f"{BASE} --model.kind=flow --sweep.time='0.01..100 log 5'", "time", ""),
    ("network.ini --sweep.switch_point=0 --network.step=0.001,0.1", "step", ""),
    ("network.ini --sweep.switch_point=0 --network.step=0.3 --measure.history=true", "epoch", "--history"),
])
def test_best_follows_the_least_validation_loss(job, axis, history):
    run(f"ddsweep run {job} --sweep.seed=0..2 --measure.validation=50 --out job.h5")
    rows = table(f"ddtool export job.h5 {history}")
    best = rows.loc[rows.groupby(["width", "seed"]).validation_mse.idxmin()]
    chosen = table(f"ddtool export job.h5 --best {axis} --by validation_mse")
    assert list(chosen.test_mse) == list(best.test_mse) and list(chosen[f"chosen_{axis}"]) == list(best[axis])


def test_results_of_format_2_gain_the_new_axes():
    for name in ("format2.h5", "format2.ini"):
        shutil.copy(ROOT / "tests" / "fixtures" / name, ".")
    old = table("ddtool export format2.h5")
    run("ddsweep run format2.ini --model.penalty_scale=none,width --data.spectrum=0,1")
    rows = table("ddtool export format2.h5")
    assert len(rows) == 4 * len(old) and set(rows.query("penalty_scale == 'none' and spectrum == 0").version) == {"0.3.0"}


@pytest.mark.parametrize("keys, cause", [
    ("--sweep.width=inf --model.features=tanh", "needs features that have a limit"),
    ("--sweep.width=5,inf --sweep.radius=0,2", "needs radius 0"),
    ("--sweep.width=inf --model.kind=network", "no limit at sweep.width = inf"),
    ("--model.kind=logistic --data.source=gaussian", "needs classes"),
    ("--model.kind=logistic --sweep.penalty=0,1", "above 0"),
    ("--model.kind=flow", "sweep.time is required"),
    ("--model.features=legendre", "polynomials of one input, and this data has 100"),
    ("--model.features=pca --sweep.width=102", "end at width 101"),
    ("--model.features=identity --measure.theory=true", "identity features of gaussian data"),
    ("--measure.validation=361", "validation for 361 more"),
])
def test_bad_jobs_get_their_cause(keys, cause):
    assert cause in run(f"ddsweep run {BASE} {keys}", 2).stderr
    assert not Path("results.h5").exists()
