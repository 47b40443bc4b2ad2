"""Cells of whole-grid runs, recomputed by an independent program."""
import sys
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, assert_checker_accepts, run, stored, write_idx_folder

MNIST = "ridge.ini --data.source=mnist --data.test_samples=2000 --sweep.samples=300 --sweep.seed=0"


def test_ridge_on_every_path(shared):
    job = f"{MNIST} --sweep.width=1,150,299,300,301,320,1200 --sweep.penalty=0,1e-8,0.01,1e4 --sweep.radius=0,1e4"
    run(f"ddsweep run {job}")
    for width in (1, 299, 300, 301, 1200):
        for penalty, radius in ((0, 1e4), (1e-8, 0), (1e4, 1e4)):
            assert_checker_accepts(job, "ridge.h5", f"width={width},penalty={penalty},radius={radius}")


@pytest.mark.parametrize("features", ["relu", "fourier", "forest", "identity"])
def test_each_feature_map_at_every_width(shared, features):
    job = f"{MNIST} --model.features={features} --sweep.width=1..700 --sweep.penalty=1e-8"
    if features == "identity":
        job += " --sweep.width=290..330,700"
    run(f"ddsweep run {job}")
    for width in (297, 300, 700):
        assert_checker_accepts(job, "ridge.h5", f"width={width},radius=100")


@pytest.mark.parametrize("data", ["mnist", "dense", "gaussian"])
def test_networks_from_scratch_and_grown(request, data):
    if data == "mnist":
        request.getfixturevalue("shared")
    write_idx_folder(Path("dense"), ink=1)
    job = f"network.ini --data.source={data} --data.test_samples=100 --sweep.label_noise=0.1"
    run(f"ddsweep run {job}")
    for switch_point in ("0", "never"):
        assert_checker_accepts(job, "network.h5", f"width=17,seed=1,switch_point={switch_point}")


@pytest.mark.parametrize("job", [283, 1009])
def test_smooth_features_whose_dual_coefficients_cancel(job):
    run([sys.executable, "-B", ROOT / "tools" / "check" / "campaign.py", "--kind=ridgeless", "--jobs=1", f"--first={job}"])


@pytest.mark.parametrize("kind, jobs, solvers", [("ridge", 150, 7), ("flow", 30, 2), ("truncated", 30, 2), ("limit", 30, 3),
                                                 ("logistic", 20, 1), ("ridgeless", 40, 6)])
def test_random_jobs_match_the_svd_on_every_solver(kind, jobs, solvers):
    lines = run([sys.executable, "-B", ROOT / "tools" / "check" / "campaign.py", f"--jobs={jobs}", f"--kind={kind}"]).stdout
    counts = {name: int(count) for name, count in map(str.split, lines.splitlines())}
    assert counts.pop("missed_jobs") == 0 and counts.pop("undetermined") < (0.02 if kind == "ridge" else 0.2) * counts["cells"]
    assert counts.pop("float32") > 0.01 * counts["cells"] or kind != "ridge"
    if kind == "ridge":
        counts.pop("qr", 0)  # it serves only widths that have no other penalty left
    assert counts.pop("jobs") == jobs and len(counts) == solvers + 1 and min(counts.values()) > 0.01 * counts["cells"]
    assert kind != "ridge" or counts["svd"] < 0.15 * counts["cells"]


def test_mnist_needs_neither_the_svd_nor_float64(shared):
    run("ddsweep run ridge.ini --data.source=mnist --sweep.samples=600 --sweep.seed=0 --measure.solver=true "
        "--sweep.width=300,599,600,605,1500..2400by300 --sweep.penalty=1e-8,1e-4,0.01,0.1,1")
    rows = stored("ridge.h5")
    assert {1, 5} <= set(rows.solver) and 7 not in set(rows.solver)
    assert (rows.query("width >= 1500").prediction_bits == 32).all()


def array_job(x, y, train, settings):
    np.savez("data.npz", x_train=x[:train], y_train=y[:train], x_test=x[train:], y_test=y[train:])
    Path("job.ini").write_text("data.source = data.npz\ndata.target_scale = none\nmeasure.solver = true\n" + settings)
    run("ddsweep run job.ini")
    return stored("job.h5")


def test_penalties_that_share_a_lanczos_run_on_repeated_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1200, 20))
    x[:40] = x[rng.integers(40, 1000, 40)]
    y = np.tanh(x.sum(1) / 20 ** 0.5) + 0.3 * rng.normal(size=1200)
    rows = array_job(x, y, 1000, "[sweep]\nsamples = 300\nwidth = 150..600 log 10\n"
                                 "penalty = 1e-8, 1e-6, 1e-4\nseed = 1")
    assert rows.query("width == 378 and penalty == 1e-4").test_mse.item() == pytest.approx(0.7846527, 2e-7)


@pytest.mark.parametrize("features", ["relu", "fourier", "identity"])
@pytest.mark.parametrize("flaw", ["outlier", "cancelling"])
def test_a_late_test_example_counts_against_float32(features, flaw):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(9000, 40))
    labels = (x @ rng.normal(size=(40, 10))).argmax(1)
    if flaw == "outlier":
        x[8500, 3] = 99999999
    else:
        rare = np.r_[:2000:30, 2100:9000:30]
        x[rare, :2] += np.exp(2 * rng.normal(size=(len(rare), 1)) + 10)
    width = 41 if features == "identity" else 300
    rows = array_job(x, labels, 2000, f"data.scale = none\nmodel.features = {features}\n"
                                      f"[sweep]\nsamples = 2000\nwidth = {width}")
    assert rows.prediction_bits.item() == 64
    assert_checker_accepts("job.ini", "job.h5", "seed=0")


@pytest.mark.parametrize("widths", ["199..201", "170..230"])
def test_the_training_loss_at_the_threshold_with_large_targets(widths):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(400, 30))
    array_job(x, 1e7 * (3 + np.tanh(x[:, 0])), 200, f"[sweep]\nsamples = 200\nwidth = {widths}\npenalty = 0, 1e-8")
    for width in (199, 200, 201):
        for penalty in (0, 1e-8):
            assert_checker_accepts("job.ini", "job.h5", f"width={width},penalty={penalty}")


def test_leave_one_out_with_nearly_repeated_rows(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools" / "check")
    import files
    import reference
    rng = np.random.default_rng(3)
    x = rng.normal(size=(100, 100))
    x[:8] = x[8:16] + 1e-7 * rng.normal(size=(8, 100))
    rows = array_job(x, rng.normal(size=100), 60, "model.features = fourier\nmeasure.diagnostics = true\n"
                                                  "[sweep]\nsamples = 60\nwidth = 56\npenalty = 1e-12, 1e-8, 1e-4")
    run("ddsweep dump job.ini --cell penalty=1e-8 --out cell.h5")
    dump, _ = files.read_arrays("cell.h5")
    cells = [reference.RidgeCell(dump["train_targets"], dump["anchor"], penalty) for penalty in rows.penalty]
    assert list(rows.loo_mse) == pytest.approx(reference.leave_one_out(dump["train_features"], cells), 1e-6)
