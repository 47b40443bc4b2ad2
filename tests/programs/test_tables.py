"""What a user's own table gives by default, and what is then said of it."""
import json
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from support import (
    ROOT,
    assert_checker_accepts,
    assert_same_results,
    mpirun,
    needs,
    run,
    stored,
    table,
)

RNG = np.random.default_rng(0)
INPUTS = RNG.normal(size=(300, 8))
PRICES = np.round(150 + 60 * INPUTS[:, 0] + 40 * RNG.normal(size=300))
NETWORK = "--model.kind=network --network.epochs=5 --sweep.width=3,20"


def write_job(name, targets, sweep="samples = 60\nwidth = 5, 30, 60, 240\nseed = 0..3", inputs=INPUTS):
    targets = np.reshape(targets, (len(inputs), -1))
    labels = [f"y{i}" for i in range(targets.shape[1])]
    pd.DataFrame(np.c_[inputs, targets], columns=[f"x{i}" for i in range(inputs.shape[1])] + labels).to_csv(f"{name}.csv", index=False)
    Path(f"{name}.ini").write_text(f"[data]\nsource = {name}.csv\nlabel = {', '.join(labels)}\n[sweep]\n{sweep}\n")


def claims(arguments):
    return json.loads(run(f"ddtool claims --json {arguments}").stdout)


def verdicts(report):
    return [(claim["id"], claim["verdict"]) for claim in report["claims"]]


def test_bands_are_as_wide_as_over_random_splits():
    write_job("prices", PRICES, "samples = 240\nwidth = all\nseed = 0..299")
    run("ddsweep run prices.ini --model.features=identity")
    design, losses = np.c_[np.ones(300), INPUTS], []
    for _ in range(1000):
        test, train = np.split(RNG.permutation(300), [60])
        losses.append(np.mean((design[test] @ np.linalg.lstsq(design[train], PRICES[train], None)[0] - PRICES[test]) ** 2))
    curve = table("ddtool curves prices.h5").iloc[0]
    np.testing.assert_allclose([curve.test_mse_q25, curve.test_mse_q75], np.percentile(losses, [25, 75]), rtol=0.04)


@pytest.mark.parametrize("model", ["--sweep.radius=0,100 --sweep.penalty=1e-8,1", "--sweep.width=1..200 --sweep.radius=3", NETWORK])
def test_nothing_depends_on_the_units_of_the_targets(model):
    both = np.c_[PRICES + 0.5, INPUTS[:, 1] + RNG.normal(size=300)]
    for name, targets in {"plain": both, "other": 1e-5 * both + 7, "mixed": both * [1, 1e6]}.items():
        write_job(name, targets)
        run(f"ddsweep run {name}.ini {model} --data.split=fixed --measure.predictions=5")
    np.testing.assert_allclose(stored("other.h5").test_mse, 1e-10 * stored("plain.h5").test_mse, rtol=1e-4)
    with h5py.File("plain.h5") as plain, h5py.File("mixed.h5") as mixed:
        for name in ("outputs", "targets"):
            np.testing.assert_allclose(mixed[f"predictions/{name}"][:] / [1, 1e6], plain[f"predictions/{name}"], rtol=1e-4, atol=1e-3)
    plain, other = claims("plain.h5"), claims("other.h5")
    assert verdicts(plain) == verdicts(other)
    assert all(plain["findings"][0][key] == other["findings"][0][key] for key in ("threshold", "peak_at", "interpolation_at"))


@pytest.mark.parametrize(("model", "cell"), [("--sweep.radius=2", "width=60"), (NETWORK, "width=20")])
def test_cells_on_standardised_targets_match_the_reference_on_any_ranks(model, cell):
    write_job("prices", np.c_[PRICES, 1e3 * INPUTS[:, 1]])
    job = f"prices.ini {model} --sweep.label_noise=10"
    run(f"ddsweep run {job}")
    assert_checker_accepts(job, "prices.h5", f"{cell},seed=2")
    if shutil.which("mpirun"):
        run(f"{mpirun(2)}ddsweep run {job} --out ranks.h5")
        assert_same_results("ranks.h5", "prices.h5")


def test_predictions_need_one_test_set():
    write_job("prices", PRICES)
    assert "data.split = fixed" in run("ddsweep run prices.ini --measure.predictions=5", 2).stderr


def test_results_of_format_2_go_on_with_the_keys_that_the_refusal_gives():
    for suffix in ("csv", "ini", "h5"):
        shutil.copy(ROOT / "tests" / "fixtures" / f"format2_table.{suffix}", ".")
    keys = re.search(r"give (--.*)\. Or", run("ddsweep run format2_table.ini", 2).stderr)[1]
    assert keys == "--data.split=fixed --data.target_scale=none"
    assert "nothing to compute" in run(f"ddsweep run format2_table.ini {keys}").stderr
    run(f"ddsweep run format2_table.ini {keys} --out again.h5")
    assert_same_results("again.h5", "format2_table.h5", same_machine=False)
    assert "every unit is dead" in run("ddtool status format2_table.h5").stdout


def test_results_of_format_3_still_open_resume_and_reproduce():
    for name in ("format2_table.csv", "format3.ini", "format3.h5"):
        shutil.copy(ROOT / "tests" / "fixtures" / name, ".")
    assert "nothing to compute" in run("ddsweep run format3.ini").stderr
    assert "in 4 cells, every unit is dead" in run("ddtool status format3.h5").stdout
    run("ddsweep run format3.ini --out again.h5")
    assert_same_results("again.h5", "format3.h5", same_machine=False)


@pytest.mark.parametrize("targets", [PRICES, PRICES > 150], ids=["prices", "classes"])
def test_the_example_of_the_readme_shows_the_peak(targets):
    write_job("my_table", targets)
    example = (ROOT / "README.md").read_text().split("```ini\n")[1].split("```")[0]
    Path("job.ini").write_text(example.replace("my_column", "y0"))
    assert "note" not in run("ddsweep run job.ini").stderr
    report = claims("job.h5")
    assert ("double_descent", "supported") in verdicts(report) and report["findings"][0]["peak_at"] == 240


def test_a_grid_that_misses_its_threshold_is_told():
    write_job("prices", PRICES, "samples = 200\nwidth = 5, 10, 20")
    assert "every cell is below the threshold, width 200" in run("ddsweep run prices.ini").stderr
    assert "misses the threshold, which is at width 200" in run("ddtool claims prices.h5").stdout


@pytest.mark.parametrize(("grid", "axis", "place"), [
    ("--sweep.width=40 --sweep.samples=10..160 by 10", "samples", 40),
    ("--sweep.samples=40 --sweep.width=all --model.features=identity --model.bias=false --data.dimension=10..160 by 10", "dimension", 40),
    ("--sweep.samples=20,40 --sweep.ratio=0.25,0.5,1,2,4", "width", 40),
    ("--sweep.zip=samples,width --sweep.samples=20..80 by 10 --sweep.width=80,70,60,50,40,30,20", "width", 50),
])
def test_the_peak_is_found_along_whatever_varies(grid, axis, place):
    options = [f"--{option.strip()}" for option in grid.split("--")[1:]]
    run(["ddsweep", "run", "--data.source=gaussian", "--data.test_samples=300", "--sweep.seed=0..19", *options])
    report = claims("results.h5")
    assert [(found["axis"], found["peak_at"], found["threshold"]) for found in report["findings"]] == [(axis, place, place)]
    assert ("double_descent", "supported") in verdicts(report)


def test_the_threshold_follows_the_rank():
    inputs = RNG.normal(size=(300, 20))
    write_job("rank", RNG.normal(size=300), "samples = 5..80\nwidth = all\nseed = 0..9", np.c_[inputs, inputs @ RNG.normal(size=(20, 15))])
    for penalty in (0, 1e-8, 1e-4):
        run(f"ddsweep run rank.ini --model.features=identity --sweep.penalty={penalty},1 --fresh")
        found = claims("rank.h5")["findings"][0]
        assert (found["threshold"], found["nominal_threshold"]) == (21, 36)
        assert "\nthreshold at 21;" in run("ddtool plot rank.h5").stdout


def test_a_model_that_never_interpolates_tests_no_claim():
    write_job("few", np.sin(INPUTS[:, :2].sum(1)) + 0.1 * INPUTS[:, 2], "samples = 100\nwidth = 10..1000 log 9\nseed = 0..4", INPUTS[:, :2])
    run("ddsweep run few.ini --model.features=fourier")
    assert "double_descent: the model never interpolates" in run("ddtool claims few.h5").stdout
    assert "nominal threshold at 100" in run("ddtool plot few.h5").stdout


def test_failed_and_dead_networks_show_everywhere():
    said = run("ddsweep run network.ini --sweep.switch_point=0 --network.init_scale=0 --measure.history=true").stderr
    for text in (said, *(run(f"ddtool {command} network.h5").stdout for command in ("status", "claims", "plot", "export"))):
        assert "every unit is dead" in text
    run("ddsweep run network.ini --sweep.switch_point=0 --network.step=0.01,1e6 --measure.history=true --out failed.h5", 1)
    assert np.isinf(table("ddtool curves failed.h5 --where step=1e6").test_mse_median).all()
    for options in ("", "--x epoch"):
        assert "× failed seeds" in run(f"ddtool plot failed.h5 {options}").stdout
    assert "6 cells of this curve failed" in run("ddtool claims failed.h5").stdout


def script_of(arguments):
    run(f"ddtool plot {arguments} --out figure.svg --script")
    return Path("figure.svg.gp").read_text()


@needs("gnuplot")
def test_a_map_of_samples_and_width_has_one_threshold_line():
    run("ddsweep run ridge.ini --sweep.samples=10,20,40,80 --sweep.radius=0 --sweep.penalty=1e-8")
    for axes in ("--heat samples", "--heat width"):
        script = script_of(f"ridge.h5 {axes}")
        line = np.loadtxt(script.split("# x, y; threshold\n")[1].split("END")[0].splitlines())
        assert "graph 0 to" not in script and len(line) >= 4 and (line[:, 0] == line[:, 1]).all()


@needs("gnuplot")
def test_legends_keep_their_extremes():
    run(["ddsweep", "run", "ridge.ini", "--sweep.radius=0", "--sweep.penalty=1e-10,1e-8,0.001..30 log 11,1e5"])
    labels = re.findall(r"'(.+?)' (\S+?)[,)]", re.search(r"set cbtics (.*)", script_of("ridge.h5"))[1])
    assert (labels[0][0], labels[-1][0]) == ("10⁻¹⁰", "10⁵") and np.diff([float(at) for _, at in labels]).min() >= 2
    assert re.search(r"penalty λ: ━ 10⁻¹⁰ .* 10⁵\n", run("ddtool plot ridge.h5").stdout)
