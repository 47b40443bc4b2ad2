"""A stored cell, fitted again and applied to new inputs."""
import io
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from support import ROOT, run, stored, table

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"size": RNG.normal(50, 9, 90), "site": RNG.choice(["North", "Côte sud"], 90), "age": RNG.normal(size=90),
                      "kind": RNG.choice(["Ant", "=Bee"], 90), "price": RNG.normal(1e4, 1e3, 90)})
GRID = "--sweep.samples=40 --sweep.width=7,30,80 --sweep.seed=0..1"
MODELS = ["--sweep.radius=2", "--model.features=forest", "--model.features=fourier",
          "--model.kind=network --network.epochs=9 --sweep.switch_point=never"]


def run_on_table(options):
    FRAME[:60].to_csv("train.csv", index=False)
    FRAME[60:].to_csv("test.csv", index=False)
    run(f"ddsweep run --data.source=train.csv {GRID} {options}")


@pytest.mark.parametrize("model", MODELS)
def test_predictions_for_the_test_file_give_the_stored_loss(model):
    run_on_table(f"--data.test=test.csv --data.label=price {model}")
    run(f"ddsweep run --data.source=train.csv --data.test=test.csv --data.label=price {model} {GRID} --sweep.seed=5")
    FRAME[60:][["kind", "age", "site", "size"]].assign(other="x").to_csv("new.csv", sep=";", decimal=",")
    for file in ("test.csv", "new.csv"):
        predictions = table(f"ddsweep predict results.h5 --cell width=30,seed=1 --inputs {file}").prediction
        loss = stored("results.h5").query("width == 30 and seed == 1").test_mse.item()
        assert np.mean((predictions - FRAME.price[60:].to_numpy()) ** 2) == pytest.approx(loss, rel=2e-6)


def test_classes_come_back_as_they_were_spelled_with_the_scaling_of_their_seed():
    run_on_table("--data.label=kind --sweep.samples=all --sweep.width=300")
    predictions = table("ddsweep predict results.h5 --cell seed=1 --inputs train.csv")
    assert list(predictions) == ["prediction", "output_=Bee", "output_Ant"]
    wrong = (predictions.prediction.str.lstrip("'") != FRAME.kind[:60]).sum()
    assert wrong == pytest.approx(12 * stored("results.h5").test_error[1])
    Path("one.csv").write_text(FRAME[3:4].drop(columns="kind").to_csv(index=False, header=False))
    assert table("ddsweep predict results.h5 --cell seed=1 --inputs one.csv").output_Ant.item() == pytest.approx(predictions.output_Ant[3])


def test_images_and_the_weights_of_a_network():
    run("ddsweep run network.ini")
    cell = "network.h5 --cell width=17,switch_point=threshold,seed=1"
    run(f"ddsweep predict {cell} --inputs images/t10k-images-idx3-ubyte --out p.csv")
    run(f"ddsweep dump {cell} --weights --out weights.h5")
    pixels = np.fromfile("images/t10k-images-idx3-ubyte", np.uint8)[16:].reshape(120, 100) / 255
    with h5py.File("weights.h5") as w:
        outputs = np.maximum(pixels @ w["hidden_weights"] + w["hidden_bias"], 0) @ w["output_weights"] + w["output_bias"]
    np.testing.assert_allclose(pd.read_csv("p.csv").iloc[:, 1:], outputs, atol=1e-5)


def test_results_of_the_first_format_predict_too():
    shutil.copy(ROOT / "tests" / "fixtures" / "format1.h5", ".")
    folder, row = ROOT / "tests" / "fixtures" / "format1", stored("format1.h5").iloc[-1]
    cell = ",".join(f"{axis}={row[axis]:g}" for axis in ("width", "penalty", "radius", "samples", "label_noise", "seed"))
    said = run(f"ddsweep predict format1.h5 --data.source={folder} --cell {cell} --inputs {folder}/t10k-images-idx3-ubyte").stdout
    labels = np.fromfile(folder / "t10k-labels-idx1-ubyte", np.uint8)[8:]
    assert np.mean(pd.read_csv(io.StringIO(said)).prediction != labels) == pytest.approx(row.test_error)


def test_inputs_that_the_model_could_not_have_seen_are_refused():
    run_on_table("--data.label=price")
    predict = "ddsweep predict results.h5 --cell width=7,seed=0 --inputs"
    for change, cause in [(FRAME.drop(columns="age"), "no column 'age'"), (FRAME.assign(site="West"), "no training example had 'West'"),
                          (FRAME.assign(age=FRAME.age.where(FRAME.index != 2)), "line 4, column 'age': the value is missing")]:
        change.to_csv("new.csv", index=False)
        assert cause in run(f"{predict} new.csv", 2).stderr
    np.save("new.npy", np.ones((2, 4)))
    assert "must be a table too" in run(f"{predict} new.npy", 2).stderr
    assert "left alone" in run(f"{predict} test.csv --out train.csv", 2).stderr
    assert "name one seed of: 0, 1" in run("ddsweep predict results.h5 --cell width=7 --inputs test.csv", 2).stderr
    FRAME[1:61].to_csv("train.csv", index=False)
    assert "no longer the data" in run(f"{predict} test.csv", 2).stderr
