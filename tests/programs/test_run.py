"""Running, resuming and refusing, as one process."""
import os
import pty
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import pandas as pd
import pytest
from support import (
    LONG,
    ROOT,
    assert_same_results,
    mpirun,
    needs,
    run,
    start,
    stored,
    table,
    wait_until,
)


@needs("ncdump")
def test_the_file_opens_everywhere_and_can_be_moved_alone():
    run("ddsweep run ridge.ini --measure.predictions=5")
    shutil.move("ridge.h5", "moved.h5")
    rows = stored("moved.h5")
    assert list(rows.columns) == ["width", "penalty", "radius", "samples", "label_noise", "seed",
                                  "parameters", "threshold", "train_mse", "test_mse", "train_error",
                                  "test_error", "weight_norm", "status", "seconds"]
    assert len(rows) == 126 and (rows.parameters == 3 * rows.width).all()
    assert rows.equals(rows.sort_values(list(rows.columns[:6])))
    assert "double test_mse(cell)" in run("ncdump -h moved.h5").stdout
    with h5py.File("moved.h5") as file:
        assert file["status"].dtype == "int8" and file.attrs["format_version"] == 3
    assert table("ddtool export moved.h5").test_mse.equals(rows.test_mse)


def test_a_second_run_computes_only_what_is_new():
    run("ddsweep run ridge.ini")
    first = stored("ridge.h5")
    assert "nothing to compute" in run("ddsweep run ridge.ini").stderr
    assert "to do    42" in run("ddsweep plan ridge.ini --sweep.seed=0..3").stdout
    assert "wrote 42 cells" in run("ddsweep run ridge.ini --sweep.seed=0..3").stderr
    pd.testing.assert_frame_equal(stored("ridge.h5").query("seed < 3").reset_index(drop=True), first)
    run("ddsweep run ridge.ini --fresh --model.bias=false --sweep.seed=7")
    assert set(stored("ridge.h5").seed) == {7}


def test_a_failed_row_keeps_no_measurement():
    run("ddsweep run ridge.ini --sweep.width=60 --sweep.radius=1e300 --measure.diagnostics=true", 1)
    assert stored("ridge.h5")[["test_mse", "loo_mse", "max_singular_value"]].isna().all(axis=None)
    run("ddsweep run network.ini --network.step=1e9", 1)
    assert stored("network.h5")[["test_mse", "dead_units", "best_epoch"]].isna().all(axis=None)


def test_an_empty_value_unsets_any_key():
    Path("job.ini").write_text(Path("ridge.ini").read_text() + "[data]\ntask = regression\ntest_samples = 9\n")
    said = run("ddsweep plan job.ini --data.task= --data.test_samples= --sweep.seed=").stdout
    assert "3 classes" in said and "120 test examples" in said and "cells    42" in said


def test_the_script_of_a_dry_run_works_by_hand():
    script = run("ddsweep submit ridge.ini --sweep.seed=7 --array 1 --dry-run").stdout
    assert not list(Path().glob("ridge.h5*"))
    run(["bash", "-c", script.split("#!/bin/bash")[1]], cwd="/",
        env={**os.environ, "SLURM_JOB_ID": "1", "SLURM_ARRAY_TASK_ID": "0"})
    assert list(stored("ridge.h5").seed) == [7] * 42


def test_data_is_known_by_its_checksum_and_not_its_path():
    run("ddsweep run ridge.ini")
    shutil.move("images", "elsewhere")
    assert "nothing to compute" in run("ddsweep run ridge.ini --data.source=elsewhere").stderr
    message = run("ddsweep run ridge.ini --data.source=elsewhere --data.test_samples=9", 2).stderr
    assert "data.test_samples: 0 in ridge.h5, but 9 in the job" in message


def test_a_chain_extends_but_does_not_change():
    run("ddsweep run network.ini --sweep.width=2,5")
    run("ddsweep run network.ini")
    run("ddsweep run network.ini --out whole.h5")
    assert_same_results("network.h5", "whole.h5")
    assert "ladder" in run("ddsweep run network.ini --sweep.width=2,3,5", 2).stderr
    run("ddsweep run network.ini --sweep.width=3 --sweep.switch_point=0")


BAD_INPUT = {
    "--data.source=mnist": "ddtool fetch mnist",
    "--data.source=cut": "t10k-images-idx3-ubyte: truncated",
    "--sweep.widht=3": "did you mean --sweep.width?",
    "--learning-rate=3": "did you mean --network.step?",
    "--thraeds=3": "did you mean --threads?",
    "--dropout=0.5": "run takes --out,",
    "--sweep.width=1..10by4": "miss 10",
    "--sweep.samples=401": "has only 400 training examples",
    "--out no/folder/r.h5": "cannot write no/folder/r.h5",
    "--out notes.txt": "notes.txt is not a ddsweep results file",
    "--out other.h5 --fresh": "other.h5 is not a ddsweep results file",
    "--sweep.width=1..9999 --sweep.seed=0..999": "fewer than 10,000,000 cells",
    "--data.source=gaussian --sweep.samples=1e6 --sweep.width=1e7": "TB of memory",
}


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("options", BAD_INPUT)
def test_bad_input_gets_one_message_and_changes_nothing(options, ranks):
    if "mnist" in options and Path("/usr/share/datasets/mnist").exists():
        pytest.skip("MNIST is installed")
    shutil.copytree("images", "cut")
    os.truncate("cut/t10k-images-idx3-ubyte", 5000)
    Path("notes.txt").write_text("precious")
    with h5py.File("other.h5", "w") as file:
        file["precious"] = [1]
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    message = run(f"{mpirun(ranks)}ddsweep run ridge.ini {options}", 2).stderr
    assert message.count("ddsweep: ") == 1 and BAD_INPUT[options] in message
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_a_dump_never_replaces_results():
    run("ddsweep run ridge.ini")
    run("ddsweep dump ridge.ini --cell width=5,penalty=1,radius=0,seed=0 --out ridge.h5", 2)
    assert len(stored("ridge.h5")) == 126


def test_a_job_that_cannot_fit_is_refused_with_the_numbers():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    message = run("ddsweep run ridge.ini --sweep.samples=400 --sweep.width=1e6", 2, preexec_fn=cap).stderr
    assert "GB of memory for width 1000000 with 400 samples" in message


@pytest.mark.parametrize("how", ["--time-limit 0.3s", signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_stopped_run_saves_its_training_and_goes_on(how):
    job = f"ddsweep run network.ini {LONG} --sweep.seed=0 --threads 1"
    if isinstance(how, str):
        run(f"{job} {how}", 75)
    else:
        process = start(job)
        wait_until(Path("network.h5").exists)
        assert "missing" in run("ddtool status network.h5").stdout
        process.send_signal(how)
        assert process.wait() == 75
    assert list(Path("network.h5.parts").glob("*.checkpoint"))
    run(job)
    assert len(list(Path("network.h5.parts").glob("*.checkpoint"))) == 1  # the end of the chain
    run(f"{job} --out whole.h5")
    assert_same_results("network.h5", "whole.h5")


def test_a_terminal_gets_a_bar_with_the_time_left():
    reader, writer = pty.openpty()
    subprocess.run(["ddsweep", "run", "network.ini", "--network.epochs=10000000", "--time-limit=1s"],
                   stderr=writer, check=False)
    shown = os.read(reader, 1 << 16).decode()
    assert "\r[" in shown and "of 18 cells" in shown


@pytest.mark.parametrize("job", sorted((ROOT / "jobs").glob("*.ini")), ids=lambda path: path.stem)
def test_the_example_jobs_are_valid(job, shared):
    assert "to do" in run(["ddsweep", "plan", job], None).stdout


def test_the_help_holds_a_job_that_works_and_the_docs_hold_every_key():
    text = run("ddsweep --help").stdout
    Path("help.ini").write_text(text[text.index("  [data]"):text.index("A list has")])
    assert "cells    " in run("ddsweep plan help.ini --data.source=images --sweep.samples=9").stdout
    manual = "".join((ROOT / "docs" / f"{page}.md").read_text() for page in ("jobs", "data", "linear", "networks", "external"))
    keys = [line.split()[0] for line in text[text.index("their defaults"):].splitlines()
            if line.startswith("  ") and line[2] != " "]
    assert len(keys) > 30 and [key for key in keys if f"`{key}`" not in manual] == []
    groups = {group.split(":")[0]: group for group in text.split("\nFor ")[1:]}
    assert "sweep.seed" in groups["every model"] and "network.step" in groups["model.kind = network"]
    assert "sweep.time" in groups["model.kind = flow"]
    assert run("ddsweep --version").stdout.startswith("ddsweep 0.")


def test_results_of_format_1_still_open_resume_and_extend():
    shutil.copy(ROOT / "tests" / "fixtures" / "format1.h5", "old.h5")
    before = stored("old.h5")
    job = ["ddsweep", "run", ROOT / "tests" / "fixtures" / "format1.ini", "--out", "old.h5"]
    assert "nothing to compute" in run(job).stderr
    run([*job, "--sweep.seed=0..2", "--measure.diagnostics=true"])
    after = stored("old.h5")
    pd.testing.assert_frame_equal(after.query("seed < 2")[before.columns].reset_index(drop=True), before)
    assert after.loo_mse.notna().all()
    run([*job, "--fresh"])
    results = before.columns.drop("seconds")
    pd.testing.assert_frame_equal(stored("old.h5")[results], before[results], rtol=1e-6, atol=1e-9)
