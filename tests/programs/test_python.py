"""The Python package, from its source unless it is installed."""
import fcntl
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import ROOT, run, stored, wait_until

for needed in ("cloudpickle", "tqdm"):
    pytest.importorskip(needed)
sys.path.append(str(ROOT / "tools" / "python"))
ddsweep = pytest.importorskip("ddsweep")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 6)).astype(np.float32)
Y = X[:, 0] + RNG.normal(size=120)
SWEEP = {"samples": 40, "width": np.array([10, 40, 160]), "seed": range(3)}


def script(text):
    Path("main.py").write_text(f"import sys\nsys.path.append({sys.path[-1]!r})\nimport ddsweep\n" + textwrap.dedent(text))
    return [sys.executable, "-B", "main.py"]


def test_arrays_give_the_numbers_of_the_shell_with_a_dimension_for_each_axis_that_varies():
    cube = ddsweep.run(data={"x": X, "y": Y}, sweep=SWEEP, model={"features": ["relu", "fourier"]}, out="r.h5")
    np.savez("same.npz", x=X, y=Y)
    run("ddsweep run --data.source=same.npz --sweep.samples=40 --sweep.width=10,40,160 --sweep.seed=0..2")
    assert cube.test_mse.dims == ("width", "features", "seed") and cube.samples == 40
    np.testing.assert_allclose(cube.test_mse.sel(features="relu").values.ravel(), stored("results.h5").test_mse, rtol=1e-9)
    xr.testing.assert_identical(ddsweep.open("r.h5"), cube)
    assert ddsweep.open("r.h5", where="width=40").width == 40
    assert ddsweep.run("ridge.ini", sweep={"seed": 0}).test_mse.dims == ("width", "penalty", "radius")


def test_a_frame_is_fitted_and_predicted_with_its_own_words():
    frame = pd.DataFrame(X).add_prefix("x").assign(zone=pd.Categorical(RNG.choice([10, 20], 120)), kind=np.where(Y > 0, "Größer", "less"))
    for data in ({"table": frame, "label": "kind"}, {"x": frame.drop(columns="kind"), "y": frame.kind}):
        cube = ddsweep.run(data=data, sweep={"samples": "all", "width": 500}, out="r.h5")
        wrong = ddsweep.predict("r.h5", frame.iloc[:, ::-1]) != frame.kind
        assert wrong.sum() == round(24 * cube.test_error.item())
    assert ddsweep.predict("r.h5", frame[:1], outputs=True).shape == (1, 2)
    assert ddsweep.weights("r.h5")["input_centres"].shape == (8,)


def test_weights_give_the_predictions():
    ddsweep.run(data={"x": X[:90], "y": Y[:90], "x_test": X[90:], "y_test": Y[90:]}, model={"features": "identity"},
                sweep={"samples": 50, "width": [3, 7]})
    w = ddsweep.weights("results.h5", width=7)
    features = np.c_[np.ones(120), (X - w["input_centres"]) * w["input_factors"]]
    np.testing.assert_allclose(ddsweep.predict("results.h5", X, width=7), (features @ w["weights"] + w["target_centres"])[:, 0])


def test_an_infinite_width_and_default_steps_are_coordinates():
    assert list(ddsweep.run("ridge.ini", sweep={"width": [5, np.inf], "radius": 0}).width) == [5, np.inf]
    cube = ddsweep.run("network.ini", network={"optimizer": ["adam", "sgd"]})
    assert cube.step.dims == ("optimizer",) and list(cube.step) == [0.001, 0.01]


def test_histories_have_an_epoch():
    cube = ddsweep.run("network.ini", measure={"history": True})
    assert cube.history_test_mse.dims == ("width", "switch_point", "seed", "epoch")
    np.testing.assert_array_equal(cube.history_test_mse.sel(epoch=5), cube.test_mse)


def test_bad_input_raises_with_the_programs_message_and_loses_nothing():
    with pytest.raises(ddsweep.InputError, match="sweep.samples asks for 500, but"):
        ddsweep.run(data={"x": X, "y": Y}, sweep={"samples": 500, "width": 5})
    assert not list(Path().glob("results.h5*"))
    ddsweep.run(data={"x": X, "y": Y}, sweep=SWEEP)
    with pytest.raises(ValueError, match="different experiments"):
        ddsweep.run(data={"x": X, "y": -Y}, sweep=SWEEP)
    assert len(os.listdir("results.h5.inputs")) == 1 and ddsweep.predict("results.h5", X[:2], width=10, seed=0).shape == (2,)
    for sections, cause in [({"sweep": {"widht": 3}}, "did you mean --sweep.width"), ({"sweep": {"seed": []}}, "no value is given"),
                            ({"data": {"x": X, "y": ["a", None] * 60}}, "value 1 is missing")]:
        with pytest.raises(ddsweep.InputError, match=cause):
            ddsweep.run("ridge.ini", **sections)
    with pytest.raises(ddsweep.InputError, match="no results at"):
        ddsweep.open("none.h5")


def test_a_function_of_main_resumes_in_a_new_process_and_an_edit_is_refused():
    def program(factor="2", table="[1, 2]", above=""):
        return script(f"""{above}
        import numpy as np
        TABLE, NAMES = np.array({table}), {{"a", "b", "c", "d"}}
        class Model:
            def loss(self, seed): return {factor} * seed + TABLE.sum()
        def fit(seed, word):
            print(seed, file=open("calls", "a"))
            return {{"loss": Model().loss(seed), "known": word in NAMES, "length": len(word)}}
        print(ddsweep.run(model={{"function": fit}}, params={{"word": ["a", 'b, "c"']}}, sweep={{"seed": range(int(sys.argv[1]))}}).loss.sum().item())
        """)
    assert run([*program(), "2"]).stdout == "16.0\n"
    assert run([*program(above="\n\n        # moved"), "3"]).stdout == "30.0\n"
    assert len(Path("calls").read_text().split()) == 6 and list(stored("results.h5").length[:4]) == [1, 1, 1, 6]
    for edit in ({"factor": "3"}, {"table": "[1, 3]"}):
        assert "vouch for it" in run([*program(**edit), "4"], 1).stderr


def test_failed_cells_give_a_warning_and_the_rest():
    with pytest.warns(UserWarning) as caught:
        cube = ddsweep.run(model={"function": lambda depth: {"loss": np.float32(6 // (depth or 0))}}, params={"depth": [2, 3, None]})
    assert "ZeroDivisionError" in str(caught[0].message)
    np.testing.assert_array_equal(cube.loss.sel(depth=["2", "3", "None"]), [3, 2, np.nan])


SLOW = """
import time
def fit(seed):
    print(seed, file=open("calls", "a"))
    time.sleep(0.1 if seed < 5 else 100)
    return {"loss": seed}
ddsweep.run(model={"function": fit}, sweep={"seed": range(9)}, threads=1)
"""


def test_ctrl_c_on_a_terminal_saves_and_raises():
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    # A shell that runs the tests in the background has them ignore SIGINT, and a terminal's programs do not.
    process = subprocess.Popen(script(SLOW), stdin=subprocess.DEVNULL, stderr=terminal, start_new_session=True,
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    os.close(terminal)
    shown = b""
    while b"5 of 9 cells" not in shown:
        shown += os.read(screen, 4096)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(20) == -signal.SIGINT and list(stored("results.h5").loss) == [0, 1, 2, 3, 4]
    os.close(screen)


def test_the_run_ends_with_the_python_that_started_it():
    process = subprocess.Popen(script(SLOW), stdin=subprocess.DEVNULL)
    wait_until(lambda: Path("calls").exists() and "5" in Path("calls").read_text())
    child = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()[0]
    process.kill()
    process.wait()
    wait_until(lambda: not Path(f"/proc/{child}/exe").exists(), 20)
    assert len(stored("results.h5")) == 5
