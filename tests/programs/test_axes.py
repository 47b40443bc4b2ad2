"""Lists for any setting, words and ratios, and several files as one table."""
import itertools
import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import ROOT, mpirun, needs, run, start, stored, table, wait_until

FIXTURES = ROOT / "tests" / "fixtures"
RATES = {"step": (0.01, 0.05), "weight_decay": (0, 0.01), "batch": (16, 50)}
MAPS = "ridge.ini --sweep.penalty=1 --sweep.radius=0 --model.features=relu,fourier,forest --model.bandwidth=2,5,10"


def flags(settings):
    return " ".join(f"--network.{key}={','.join(map(str, np.atleast_1d(value)))}" for key, value in settings.items())


def drawn(files, *options):
    """The figure that a report has for these files, which is the one that `plot` draws."""
    run(["ddtool", "report", *files.split(), "--out", "page.html", *options])
    page = Path("page.html").read_text()
    data = json.JSONDecoder().raw_decode(page, page.index('{"where"'))[0]
    return (data["together"] or data["sections"][0]["figures"][0])["views"][0]


def labels(figure):
    return [curve["label"] for curve in figure["curves"]]


def kill_once_it_has_stored(command, out, how):
    before = set(Path(f"{out}.parts").glob("*.h5"))
    process = start(command, start_new_session=True)
    wait_until(lambda: len(set(Path(f"{out}.parts").glob("*.h5")) - before) > 1 or process.poll() is not None)
    process.send_signal(how)
    process.communicate()


@needs("mpirun")
def test_each_cell_of_a_killed_sweep_over_rates_is_its_setting_alone():
    job = "ddsweep run network.ini --network.epochs=300"
    kill_once_it_has_stored(f"{mpirun(3)}{job} {flags(RATES)} --out ranks.h5", "ranks.h5", signal.SIGUSR1)
    run(f"{mpirun(2)}{job} {flags(RATES)} --out ranks.h5")
    for shard, how in enumerate([signal.SIGKILL, signal.SIGTERM, signal.SIGKILL]):
        kill_once_it_has_stored(f"{job} {flags(RATES)} --out shards.h5 --shard {shard}/3", "shards.h5", how)
    for shard in range(3):
        run(f"{job} {flags(RATES)} --out shards.h5 --shard {shard}/3")
    for values in itertools.product(*RATES.values()):
        setting = dict(zip(RATES, values))
        run(f"{job} {flags(setting)} --out alone.h5 --fresh")
        alone = stored("alone.h5").drop(columns="seconds")
        for name in ("ranks.h5", "shards.h5"):
            rows = stored(name).query(" and ".join(f"{key} == {value}" for key, value in setting.items()))
            pd.testing.assert_frame_equal(rows[alone.columns].reset_index(drop=True), alone, check_exact=True)
    assert "weight decay = 0.01" in run("ddtool plot ranks.h5 --curves step --where switch_point=0").stdout


def test_a_key_that_a_cell_does_not_use_does_not_multiply_it():
    run(f"ddsweep run {MAPS}")
    rows = stored("ridge.h5")
    assert len(rows) == 5 * 7 * 3
    assert {type(word) for word in rows.features} == {str}
    assert (rows.bandwidth.isna() == (rows.features != "fourier")).all()
    assert labels(drawn("ridge.h5")) == ["forest", "fourier, bandwidth 2", "fourier, bandwidth 5",
                                         "fourier, bandwidth 10", "relu"]
    assert set(table("ddtool export ridge.h5 --where bandwidth=2,unused").features) == set(rows.features)
    assert len(table("ddtool export ridge.h5 --where features=Forest")) == 21
    run(f"ddsweep run {MAPS} --model.features=fourier --model.bandwidth=10 --out alone.h5")
    np.testing.assert_allclose(rows.query("bandwidth == 10").test_mse, stored("alone.h5").test_mse, rtol=1e-6)
    run(f"ddsweep dump {MAPS} --cell width=20,seed=1,features=relu --out cell.h5")
    assert "name one bandwidth" in run(f"ddsweep dump {MAPS} --cell width=20,seed=1,features=fourier --out cell.h5",
                                       status=2).stderr

    run("ddtool curves ridge.h5 --cube cube.h5")
    with xr.open_dataset("cube.h5") as cube:
        assert cube.test_mse.notnull().all() and (cube.status == 0).all()
        assert (cube.parameters == 3 * cube.width).all()
        assert cube.test_mse.sel(features="relu", bandwidth=5, width=20, seed=1).item() == \
            rows.query("features == 'relu' and width == 20 and seed == 1").test_mse.item()
        assert "model.bandwidth = 2, 5, 10" in cube.attrs["job"]


def test_claims_are_tested_for_each_setting():
    run(f"ddsweep run {MAPS} --sweep.penalty=1e-8")
    found = json.loads(run("ddtool claims ridge.h5 --json").stdout)
    sources = [claim["source"] for claim in found["claims"] if claim["id"] == "double_descent"]
    assert len(set(sources)) == len(found["findings"]) == 5
    assert sources[2].endswith("features fourier, bandwidth 5")


def test_ratios_line_up_across_sample_counts():
    run("ddsweep run --data.source=images --sweep.samples=10,30,all --sweep.ratio=0.5,0.52,1,2")
    rows = stored("results.h5")
    assert list(rows.query("ratio == 0.52").width) == [5, 16, 208]
    assert set(rows.samples_asked) == {"10", "30", "all"}
    run("ddtool curves results.h5 --cube cube.h5")
    with xr.open_dataset("cube.h5") as cube:
        assert cube.test_mse.notnull().all() and cube.width.sel(ratio=2, samples=30).item() == 60
    figure = drawn("results.h5")
    assert labels(figure) == ["10", "30", "400"]
    assert [marker["x"] for line in figure["panels"][0]["lines"] for marker in line["markers"]] == [1, 1, 1]
    assert list(table("ddtool export results.h5 --where width=200..300").width) == [200, 208]
    run("ddsweep run ridge.ini")
    assert "threshold at 1;" in run("ddtool plot ridge.h5 --x ratio").stdout


def test_the_threshold_as_a_switch_point_is_one_curve_over_sample_counts():
    run("ddsweep run network.ini --sweep.samples=100,200,400 --sweep.width=8")
    figure = drawn("network.h5")
    assert labels(figure) == ["0", "never", "threshold"]
    assert [line["dots"].count(";") for line in figure["panels"][0]["lines"]] == [3, 3, 3]
    curves = table("ddtool curves network.h5 --where switch_point=threshold")
    assert list(curves.switch_point) == [3, 6, 12] and set(curves.switch_point_asked) == {"threshold"}


def test_zipped_axes_advance_together_in_the_order_written():
    run("ddsweep run --data.source=gaussian --data.dimension=30,10,20 --data.noise=0,1 --sweep.samples=5,40,15 "
        "--sweep.zip=samples,dimension --model.features=identity --model.bias=false --sweep.width=3,all "
        "--measure.predictions=100 --data.test_samples=100")
    rows = table("ddtool export results.h5")
    assert set(zip(rows.samples, rows.dimension)) == {(5, 30), (40, 10), (15, 20)} and len(rows) == 12
    assert rows.query("samples == 40 and width == 10 and noise == 0").test_mse.item() < 1e-12
    np.testing.assert_allclose(rows.kept_mse, rows.test_mse, rtol=1e-5, atol=1e-9)
    run("ddsweep run --data.source=gaussian --data.dimension=20 --data.noise=1 --sweep.samples=15 "
        "--model.features=identity --model.bias=false --sweep.width=3 --data.test_samples=100 --out alone.h5")
    assert stored("alone.h5").test_mse.item() == pytest.approx(
        rows.query("samples == 15 and width == 3 and noise == 1").test_mse.item(), rel=1e-6)


def test_a_file_gains_an_axis_only_when_the_stored_value_is_listed():
    run("ddsweep run network.ini")
    before = stored("network.h5")
    assert '--network.step="0.01, 0.1"' in run("ddsweep run network.ini --network.step=0.1", status=2).stderr
    assert "18 missing cells" in run("ddsweep run network.ini --network.step=0.01,0.1").stderr
    run("ddsweep run network.ini --network.step=0.2")
    after = stored("network.h5")
    assert list(after.step.value_counts()) == [18, 18, 18]
    pd.testing.assert_frame_equal(after.query("step == 0.01")[before.columns].reset_index(drop=True), before)


def test_whatever_differs_between_files_is_an_axis():
    shutil.copytree(FIXTURES / "format1", "other")
    ridge = "ddsweep run ridge.ini --sweep.penalty=1 --sweep.radius=0 --sweep.samples=12"
    run(ridge)
    run(f"{ridge} --data.source=other --out other.h5")
    run(f"{ridge} --model.bias=false --out unbiased.h5")
    run("ddsweep run network.ini --sweep.switch_point=0 --sweep.samples=12")
    assert labels(drawn("ridge.h5 other.h5")) == ["images", "other"]
    assert labels(drawn("ridge.h5 unbiased.h5")) == ["false", "true"]
    assert labels(drawn("ridge.h5 network.h5")) == ["network", "ridge"]
    rows = table("ddtool export ridge.h5 other.h5 unbiased.h5 network.h5 ridge.h5")
    assert len(rows) == 3 * 21 + 6
    assert (rows.penalty.isna() == (rows.kind == "network")).all()
    assert len(table("ddtool curves ridge.h5 other.h5 --where source=other")) == 7
    run("ddtool merge ridge.h5 unbiased.h5 --out both.h5", status=2)

    run(f"{ridge} --data.test_samples=50 --out fewer.h5")
    assert labels(drawn("ridge.h5 fewer.h5")) == ["0", "50"]
    for name, widths in (("a", "2,5"), ("b", "3,5")):
        run(f"ddsweep run network.ini --sweep.switch_point=never --sweep.width={widths} --out {name}.h5")
    assert labels(drawn("a.h5 b.h5")) == ["a.h5", "b.h5"]


@pytest.mark.parametrize(("option", "cause"), [
    ("--model.bandwidth=0,01", "comma inside a number"),
    ("--model.features=relu,rleu", "'rleu' is not one of"),
    ("--sweep.zip=width,seed", "sweep.width has 7 values and sweep.seed has 3"),
    ("--model.kind=ridge,network", "takes one value"),
    ("--data.source=mnist,fashion-mnist", "takes one value"),
    ("--measure.predictions=1,2", "takes one value"),
    ("--model.features=forest --model.leaves=2..1e6", "fewer than 10,000,000 cells"),
])
def test_a_list_that_cannot_be_run_gets_its_cause(option, cause):
    assert cause in run(f"ddsweep run ridge.ini {option}", status=2).stderr
    assert not list(Path().glob("ridge.h5*"))


def test_networks_of_format_1_open_whole_and_gain_an_axis():
    shutil.copy(FIXTURES / "format1_network.h5", "old.h5")
    before = stored("old.h5")
    groups = {name: xr.load_dataset("old.h5", group=name) for name in ("history", "predictions")}
    job = ["ddsweep", "run", FIXTURES / "format1_network.ini", "--out", "old.h5"]
    assert "nothing to compute" in run(job).stderr
    assert "ladder" in run([*job, "--sweep.width=1,3,5"], status=2).stderr
    run([*job, "--network.momentum=0.5,0.95"])
    assert set(table("ddtool export old.h5 --where momentum=0.95").version) == {"0.2.0"}
    assert "0.2.0" not in set(table("ddtool export old.h5 --where momentum=0.5").version)
    kept = (stored("old.h5").momentum == 0.95).to_numpy()
    order = ["width", "switch_point", "samples", "seed"]
    pd.testing.assert_frame_equal(stored("old.h5")[kept][before.columns].sort_values(order, ignore_index=True), before)
    for name, old in groups.items():
        new = xr.load_dataset("old.h5", group=name)
        values = "test_mse" if name == "history" else "outputs"
        np.testing.assert_array_equal(np.sort(new[values].values[kept[new.row]], None), np.sort(old[values].values, None))


def test_results_of_format_2_still_open_resume_and_reproduce():
    shutil.copy(FIXTURES / "format2.h5", "old.h5")
    job = ["ddsweep", "run", FIXTURES / "format2.ini", "--out", "old.h5"]
    assert "nothing to compute" in run(job).stderr
    before = table("ddtool export old.h5").drop(columns=["seconds", "version"])
    run([*job, "--fresh"])
    pd.testing.assert_frame_equal(table("ddtool export old.h5")[before.columns], before, rtol=1e-6, atol=1e-9)
