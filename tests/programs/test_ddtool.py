import functools
import gzip
import http.server
import json
import os
import shutil
import threading
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import xarray as xr
from support import AXES, FASHION, ROOT, assert_same_results, needs, run, stored, table


@pytest.mark.parametrize("job", ["ridge", "network"])
def test_curves_agree_with_pandas(job):
    run(f"ddsweep run {job}.ini --sweep.seed=0..5")
    rows, curves = table(f"ddtool export {job}.h5"), table(f"ddtool curves {job}.h5")
    groups = rows.groupby([axis for axis in AXES[:-1] if axis in rows])
    assert list(curves["count"]) == list(groups.size())
    for metric in ("train_mse", "test_error", "weight_norm"):
        expected = groups[metric].describe()
        for ours, theirs in {"mean": "mean", "std": "std", "q25": "25%", "median": "50%", "q75": "75%"}.items():
            np.testing.assert_allclose(curves[f"{metric}_{ours}"], expected[theirs], rtol=1e-12, atol=1e-15)


def test_failed_and_missing_seeds_show_in_counts_and_in_the_cube():
    run("ddsweep run ridge.ini --sweep.radius=0,1e300 --shard 0/3", 1)
    curves = table("ddtool curves ridge.h5 --where width=50..200 --where penalty=1")
    assert curves[["width", "count", "failed", "missing"]].values.tolist() == [
        [60, 1, 0, 2], [60, 0, 1, 2], [160, 1, 0, 2], [160, 0, 1, 2]]
    assert "missing  84" in run("ddtool status ridge.h5").stdout
    run("ddtool curves ridge.h5 --cube cube.h5")
    row = stored("ridge.h5").query("width == 60 and penalty == 1 and radius == 0").iloc[0]
    with xr.open_dataset("cube.h5") as cube:
        seeds = cube.test_mse.sel(width=60, penalty=1, radius=0).squeeze()
        assert seeds.sel(seed=row.seed) == row.test_mse and seeds.count() == 1
    run("ddtool curves ridge.h5 --cube ridge.h5", 2)
    assert "penalty has: 0, 1e-08, 1" in run("ddtool curves ridge.h5 --where penalty=5", 2).stderr


def test_merge_joins_results_from_different_places():
    run("ddsweep run ridge.ini")
    run("ddsweep run ridge.ini --sweep.seed=0..1 --out a.h5")
    run("ddsweep run ridge.ini --sweep.seed=1..2 --out b.h5")
    os.remove("b.h5")  # only its parts are left
    run("ddtool merge a.h5 b.h5 --out both.h5")
    assert_same_results("both.h5", "ridge.h5")
    run("ddtool merge nothing.h5", 2)


def test_status_tells_when_the_file_alone_lacks_rows():
    run("ddsweep run ridge.ini --sweep.seed=0")
    assert "parts" not in run("ddtool status ridge.h5").stdout
    run("ddsweep run ridge.ini --sweep.seed=1 --out more.h5")
    shutil.copy("more.h5", "ridge.h5.parts")  # as a run leaves it that is killed before its fold
    assert "parts    42 rows not yet in the file" in run("ddtool status ridge.h5").stdout
    run("ddtool merge ridge.h5")
    assert "parts" not in run("ddtool status ridge.h5").stdout and len(stored("ridge.h5")) == 84
    os.remove("ridge.h5")
    assert "parts    84 rows" in run("ddtool status ridge.h5").stdout
    assert "no results at other.h5" in run("ddtool status other.h5", 2).stderr


def test_claims_come_as_text_and_json():
    run("ddsweep run ridge.ini --sweep.seed=0..19")
    report = json.loads(run("ddtool claims ridge.h5 --json").stdout)
    verdicts = {claim["id"]: claim["verdict"] for claim in report["claims"]}
    assert verdicts["double_descent"] == "supported" and verdicts["switch_point"] == "not tested by this grid"
    assert report["findings"][0]["interpolation_width"] == 40
    text = run("ddtool claims ridge.h5").stdout
    tested, untested = text.split("not tested by this grid:\n")
    assert "supported: With an anchor near the origin" in tested and "the weight norm falls" in tested
    assert "  switch_point: run a job with model.kind = network\n" in untested


def test_an_unknown_option_gets_those_of_its_command():
    assert "export takes --where, --history" in run("ddtool export ridge.h5 --out a.csv", 2).stderr
    assert "status takes none" in run("ddtool status ridge.h5 --json", 2).stderr


def svg_text(path):
    return {"".join(node.itertext()).strip() for node in ElementTree.parse(path).iter() if node.tag.endswith("}text")}


@needs("gnuplot")
def test_plot_writes_each_format_with_what_varies():
    run("ddsweep run ridge.ini")
    for suffix, magic in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}.items():
        run(f"ddtool plot ridge.h5 --out figure.{suffix}")
        assert Path(f"figure.{suffix}").read_bytes().startswith(magic)
    assert {"test loss", "training loss", "threshold", "penalty λ", "radius R = 100"} <= svg_text("figure.svg")


@needs("gnuplot")
@pytest.mark.parametrize(("job", "options", "label"), [
    ("ridge", "--x parameters --metric test_error+train_error", "parameters"),
    ("ridge", "--x penalty --where width=40", "penalty λ"),
    ("ridge", "--x weight_norm --curves radius --mean", "weight norm"),
    ("ridge", "--heat penalty --where radius=0", "penalty λ"),
    ("ridge", "--where width=5 --where penalty=1 --where radius=0 --where seed=0", "one seed"),
    ("network", "", "reuse off"),
    ("network", "--x epoch", "epoch"),
    ("network", "--heat epoch --where switch_point=0", "epoch"),
])
def test_plot_options(job, options, label):
    run(f"ddsweep run {job}.ini " + ("--measure.history=true" if job == "network" else ""))
    run(f"ddtool plot {job}.h5 --out figure.svg {options}")
    assert label in svg_text("figure.svg")


@needs("gnuplot")
def test_users_text_stays_text_in_gnuplot():
    run("ddsweep run ridge.ini")
    title = "'f''(x) =1 <script> it's \"a\" `touch oops` @x_1 \\"
    run(["ddtool", "plot", "ridge.h5", "--title", title, "--out", "|touch oops.svg", "--script"])
    os.remove("|touch oops.svg")
    run(["gnuplot", "./|touch oops.svg.gp"])
    assert title in svg_text("|touch oops.svg") and not list(Path().glob("oops*"))


def test_without_gnuplot_everything_else_works():
    run("ddsweep run ridge.ini")
    bare = {**os.environ, "PATH": os.environ["DDSWEEP_BIN"]}
    assert "need gnuplot" in run("ddtool plot ridge.h5 --out figure.svg", 1, env=bare).stderr
    drawing = run("ddtool plot ridge.h5", env=bare).stdout
    assert "threshold at 40" in drawing and any("\u2801" <= letter <= "\u28ff" for letter in drawing)
    run("ddtool report ridge.h5", env=bare)


def test_exact_theory_is_drawn_beside_the_mean():
    run(f"ddsweep run {ROOT}/jobs/gaussian.ini --sweep.seed=0..3 --sweep.width=10,20,80")
    assert "mean of 4 seeds" in run("ddtool plot gaussian.h5").stdout
    assert "median of 4 seeds" in run("ddtool plot gaussian.h5 --metric test_mse").stdout


@pytest.fixture
def mirror(monkeypatch):
    """Serves the folder "served" on loopback."""
    if not FASHION.exists():
        pytest.skip("needs dataset-fashion-mnist")
    shutil.copytree(FASHION, "served")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=Path("served").resolve())
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_fetch_keeps_only_files_with_the_right_checksum(mirror):
    labels, cache = Path("served/t10k-labels-idx1-ubyte.gz"), Path("cache/ddsweep/fashion-mnist")
    good = labels.read_bytes()
    for bad in (good[:1000], gzip.compress(b"something else")):
        labels.write_bytes(bad)
        assert "checksum is wrong" in run(f"ddtool fetch fashion-mnist --from {mirror}", 1).stderr
        assert len(list(cache.iterdir())) == 3
    labels.write_bytes(good)
    said = run(f"ddtool fetch fashion-mnist --from {mirror}/absent --from {mirror}").stderr
    assert said.count("fetching") == 2 and len(list(cache.iterdir())) == 4
