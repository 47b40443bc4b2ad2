"""The examples, on the installed package. They need PyTorch and scikit-learn, so .ci/package runs them."""
import json
from importlib.metadata import version
from pathlib import Path

import ddsweep
import nbclient
import nbformat
from support import ROOT, run, start, stored, wait_until

EXAMPLES = ROOT / "examples"


def test_the_package_carries_the_programs_of_its_version():
    assert not Path(ddsweep.__file__).is_relative_to(ROOT) and Path(ddsweep.__file__).with_name("py.typed").exists()
    for program in ("ddsweep", "ddtool"):
        assert run(f"{program} --version").stdout.startswith(f"{program} {version('ddsweep')}")


def test_pytorch_goes_on_from_its_checkpoint_to_the_same_result():
    job = f"ddsweep run {EXAMPLES}/pytorch/pytorch.ini --sweep.width=4,64 --sweep.seed=0 --params.epochs=1500 --threads 2"
    process = start(job)
    wait_until(lambda: list(Path().glob("pytorch.h5.parts/cells/*/checkpoint.pt")))
    process.kill()
    process.communicate()
    run(job)
    assert any("going on from epoch" in log.read_text() for log in Path().glob("pytorch.h5.parts/cells/*.log"))
    run(f"{job} --out unbroken.h5 --sweep.width=64")
    cube = ddsweep.open("pytorch.h5")
    assert cube.history_test_error.dims == ("width", "lr", "epoch") and cube.train_error.sel(width=64, lr=0.03) == 0
    assert list(cube.test_error.sel(width=64)) == list(stored("unbroken.h5").test_error)


def test_forests_peak_where_one_tree_interpolates():
    run(f"ddsweep run {EXAMPLES}/forest/forest.ini")
    report = json.loads(run("ddtool claims forest.h5 --json").stdout)
    assert report["findings"][0]["peak_at"] == report["findings"][0]["interpolation_at"] == 500
    assert report["claims"][0]["verdict"] == "supported"
    assert ddsweep.open("forest.h5").test_mse.notnull().all()


def test_the_notebook_draws_its_figures():
    notebook = nbformat.read(EXAMPLES / "arrays_to_figure.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2
    assert any("100%" in output.get("text", "") for output in outputs)
