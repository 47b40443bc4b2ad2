"""Depth, convolutions, losses and optimisers as users meet them. with_torch.py checks their numbers."""
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from support import ROOT, assert_same_results, mpirun, run, stored, table

CNN = "network.ini --network.kernels='3 2' --network.stride=2 --network.loss=cross_entropy --network.optimizer=adam"


def test_convolutions_do_not_depend_on_ranks_threads_or_the_other_widths():
    job = f"{CNN} --sweep.width=2,5,17,120 --sweep.switch_point=0,never --measure.history=true"
    run(f"ddsweep run {job} --threads 1")
    run(f"{mpirun(3)} ddsweep run {job} --threads 2 --out ranks.h5")
    assert_same_results("ranks.h5", "network.h5")
    run(f"ddsweep run {job} --sweep.width=5 --sweep.switch_point=0 --out alone.h5")
    rows = stored("network.h5").query("width == 5 and switch_point == 0")
    assert list(stored("alone.h5").test_cross_entropy) == list(rows.test_cross_entropy)


def test_every_key_is_swept_stored_selected_and_drawn():
    keys = ("--network.kernels='none, 3, 3 2' --network.depth=1,2 --network.padding=0,1 --network.activation=relu,tanh "
            "--network.loss=mse,cross_entropy --network.optimizer=sgd,adamw --network.init=he,pytorch")
    run(f"ddsweep run network.ini {keys} --sweep.switch_point=0 --sweep.seed=0 --network.epochs=1 --measure.history=true")
    rows = table("ddtool export network.h5")
    assert len(rows) == 3 * 6 * 16 and (rows.status == 0).all()
    assert (rows.step == np.where(rows.optimizer == "sgd", 0.01, 0.001)).all()
    assert (rows.test_cross_entropy.isna() == (rows.loss == "mse")).all() and (rows.depth.isna() == (rows.kernels != "none")).all()
    chosen = table("ddtool export network.h5 --where 'kernels=3  2' --where padding=0 --where width=5")
    assert set(chosen.parameters) == {(9 + 1) * 5 + (4 * 5 + 1) * 5 + (7 * 7 * 5 + 1) * 3}
    assert "tasks    0" in run(f"ddsweep plan network.ini {keys} --sweep.switch_point=0 --sweep.seed=0 --network.epochs=1").stdout
    for command in ("plot network.h5 --where init=he --where activation=relu --where loss=mse --where kernels=none",
                    "report network.h5", "claims network.h5"):
        run(f"ddtool {command}")


def test_results_of_earlier_formats_gain_the_new_axes():
    for name in ("format1_network.h5", "format1_network.ini"):
        shutil.copy(ROOT / "tests" / "fixtures" / name, ".")
    shutil.copytree(ROOT / "tests" / "fixtures" / "format1", "format1")
    old = table("ddtool export format1_network.h5")
    run("ddsweep run format1_network.ini --network.depth=1,2 --network.optimizer=sgd,adam")
    rows = table("ddtool export format1_network.h5")
    kept = rows.query("depth == 1 and optimizer == 'sgd'")
    assert len(rows) == 4 * len(old) and sorted(kept.test_mse) == sorted(old.test_mse) and set(kept.version) == {"0.2.0"}


def test_predictions_are_the_probabilities_that_were_scored():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(130, 2, 5, 6)), rng.integers(3, size=130)
    np.savez("data.npz", x_train=x[:100], y_train=y[:100], x_test=x[100:], y_test=y[100:])
    np.save("new.npy", x[100:])
    run(f"ddsweep run {CNN} --data.source=data.npz --sweep.switch_point=0 --sweep.seed=0 --sweep.width=5")
    outputs = table("ddsweep predict network.h5 --inputs new.npy").to_numpy()[:, 1:]
    assert -np.log(outputs[np.arange(30), y[100:]]).mean() == pytest.approx(stored("network.h5").test_cross_entropy[0], 1e-6)


def test_the_same_numbers_in_another_shape_are_another_experiment():
    run(f"ddsweep run {CNN}")
    error = run(f"ddsweep run {CNN} --data.shape=100 --sweep.seed=2", 2).stderr
    assert "data.shape: 10 x 10 in network.h5, but 100 in the job" in error
    run(f"ddsweep run {CNN} --data.shape='(10, 10, 1)' --sweep.seed=2")
    with xr.open_dataset("network.h5") as results:
        assert results.input_shape == "10 x 10"


@pytest.mark.parametrize("keys, cause", [
    ("--data.source=gaussian --network.kernels=3", "needs inputs with a shape"),
    ("--data.ignore=0 --network.kernels=3", "give data.shape"),
    ("--network.kernels='5 5 3' --network.stride=2", "too short for convolution 2, whose kernel of 5 gets 3 x 3 points"),
    ("--network.kernels=5,3,3", "write 5 3 3"),
    ("--network.kernels=3x3", "not a list of sizes"),
    ("--network.kernels='3 0'", "the least is 1"),
    ("--network.kernels=3 --network.depth=2", "network.depth has no effect with network.kernels = 3"),
    ("--network.stride=2", "network.stride has no effect with network.kernels = none"),
    ("--data.shape='9 x 9'", "makes 81 inputs, but an example has 100"),
    ("--data.shape='5 x 4 x 5'", "write the word channels"),
    ("--data.shape=square", "is not a shape"),
    ("--data.source=gaussian --network.loss=cross_entropy", "needs classes"),
    ("--network.optimizer=adam --network.momentum=0.95", "network.momentum has no effect with network.optimizer = adam"),
    ("--network.schedule=cosine --network.scratch_epochs=cumulative", "a constant schedule"),
    ("--network.depth=100 --sweep.width=1e8", "the most is"),
])
def test_bad_networks_get_their_cause(keys, cause):
    assert cause in run(f"ddsweep run network.ini {keys}", 2).stderr


def test_an_override_may_leave_the_momentum_of_a_file_idle():
    Path("own.ini").write_text(Path("network.ini").read_text().replace("[network]", "[network]\nmomentum = 0.5"))
    assert "network.momentum has no effect" in run("ddsweep run own.ini --network.optimizer=adam").stderr


def test_the_stored_job_is_one_that_runs():
    Path("own.ini").write_text(Path("network.ini").read_text().replace("[network]", "[network]\nmomentum = 0.5"))
    run("ddsweep run own.ini --network.optimizer=adam --network.kernels=3,10")
    with xr.open_dataset("own.h5") as results:
        Path("stored.ini").write_text(results.job)
    assert "nothing to compute" in run("ddsweep run stored.ini --out own.h5").stderr


def test_under_cross_entropy_the_threshold_is_where_training_error_vanishes():
    run("ddsweep run network.ini --network.loss=cross_entropy --network.epochs=150 --sweep.label_noise=1 "
        "--sweep.width=1,2,3,5,8,13,21 --sweep.switch_point=0 --sweep.seed=0")
    rows = stored("network.h5")
    first = rows.width[rows.train_error == 0].min()
    assert first != rows.threshold[0]
    said = run("ddtool claims network.h5").stdout
    assert "test cross-entropy" in said and f"threshold is at width {first}" in said
