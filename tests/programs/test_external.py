"""Other people's programs as the model."""
import json
import os
import random
import shutil
import signal
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
import xarray as xr
from support import mpirun, needs, run, start, stored, table, wait_until

# Serves as a function and, through its arguments, as a command.
FRAME = """import json, os, subprocess, sys, time
def fit({names}):
    {body}
if __name__ == "__main__":
    print("starting")
    print(json.dumps(fit(*[int(word) if word.isdigit() else word for word in sys.argv[1:]])))
"""
both_ways = pytest.mark.parametrize("way", ["command", "function"])


def write_job(way, names, body, sections):
    Path("code").mkdir(exist_ok=True)
    Path("code/train.py").write_text(FRAME.format(names=", ".join(names.split()), body="\n    ".join(body.splitlines())))
    model = (f"command = {sys.executable} -S train.py " + " ".join(f"{{{name}}}" for name in names.split())
             if way == "command" else f"function = train.py:fit\npython = {sys.executable}")
    Path("code/job.ini").write_text(f"[model]\nkind = external\n{model}\n{sections}\n")
    return "ddsweep run code/job.ini"


def noted(name="calls"):
    path = Path("code", name)
    return path.read_text().splitlines() if path.exists() else []


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@both_ways
def test_results_become_columns_histories_figures_and_findings(way):
    command = write_job(way, "width Rule seed", """error = {4: 0.3, 8: 0.2, 16: 0.5, 32: 0.1}[width] + seed / 1000
print('{"test_error": 9}')
return {"test_error": error, "train_error": float(width < 16), "val/loss": len(Rule), "more": {"steps": 3}, "width": width,
        "status": 7, "note": "text", "history": [{"epoch": e, "test_error": error / e, "seed": -1} for e in (1, 2, 4)]}""",
                        "[params]\nRule = adam, sgd\n[sweep]\nwidth = 4..32 log 4\nseed = 0..2")
    run(command)
    rows = stored("job.h5")
    assert len(rows) == 24 and "samples" not in rows and set(rows.status) == {0}
    assert (rows.val_loss == rows.Rule.str.len()).all() and set(rows.more_steps) == {3} and set(rows.result_status) == {7}
    assert list(table("ddtool curves job.h5 --where Rule=sgd --where epoch=2").test_error_median) == [0.1505, 0.1005, 0.2505, 0.0505]
    assert "test error" in run("ddtool plot job.h5").stdout
    claims = run("ddtool claims job.h5").stdout
    assert "peaks at width 16" in claims and "no training error from width 16" in claims and "supported" in claims
    run("ddtool report job.h5")
    assert "8 missing cells" in run(command + " --sweep.seed=0..3").stderr
    assert "time     about" in run("ddsweep plan code/job.ini --sweep.seed=0..9").stdout


@both_ways
def test_values_reach_the_program_as_typed(way):
    typed = r"""two  words, it's, say "hi", $(touch oops), `touch oops`, {width}, {"a": [1, 2]}, "a, b # c", '''quoted''', ../x, 007, Größe, *, a\b"""
    words = ["two  words", "it's", 'say "hi"', "$(touch oops)", "`touch oops`", "{width}", '{"a": [1, 2]}', "a, b # c", "'quoted'",
             "../x", "007", "Größe", "*", "a\\b"]
    command = write_job(way, "text", 'print(json.dumps(text if __name__ != "__main__" else sys.argv[1]), file=open("calls", "a"))\nreturn {"n": 1}',
                        f"[params]\ntext = {typed}")
    run((mpirun(2) if shutil.which("mpirun") else "") + command)
    assert sorted(map(json.loads, noted())) == sorted(words) == sorted(stored("job.h5").text)
    assert "nothing to compute" in run(command).stderr and not list(Path().rglob("oops"))
    assert len(table(["ddtool", "export", "job.h5", "--where", 'text="a, b # c",007'])) == 2


def test_numbers_keep_their_types_and_an_axis_may_gain_words():
    command = write_job("function", "a b c", 'print(repr((a, b, c)), file=open("calls", "a"))\nreturn {"n": 1}',
                        "[params]\na = 1.0\nb = -2, 3\nc = true")
    run((mpirun(2) if shutil.which("mpirun") else "") + command)
    run([*command.split(), "--params.b=3, 0.5, None, \"3\""])
    assert sorted(noted()) == ["(1.0, '3', True)", "(1.0, -2, True)", "(1.0, 0.5, True)", "(1.0, 3, True)", "(1.0, None, True)"]
    assert "nothing to compute" in run(command).stderr
    assert list(stored("job.h5").b) == ["-2", "0.5", "3", '"3"', "None"]


@both_ways
def test_a_cell_fails_with_its_last_words_and_the_rest_go_on(way):
    command = write_job(way, "case", """print(case, file=open("calls", "a"))
if os.path.exists("mended"): return {"loss": 2}
print('{"loss": 0}' if case == "diverges" else "", flush=True)
if case == "raises": raise ValueError("bad \\udcff shape")
if case == "crashes": print("about to", file=sys.stderr); os.kill(os.getpid(), 11)
if case == "hangs": print("waiting", file=sys.stderr); time.sleep(100)
if case == "silent": sys.exit(0)
return {"loss": float("nan") if case == "diverges" else 1}""", "timeout = 2s\n[params]\ncase = fine, raises, crashes, hangs, silent, diverges, well")
    assert "the cells' output is in job.h5.parts/cells" in run(command, 1).stderr
    reasons = table("ddtool export job.h5").set_index("case").reason
    assert reasons.isna().sum() == 2 and reasons["diverges"] == "loss is not finite"
    assert reasons["raises"].startswith("exit status 1: ") and "ValueError: bad" in reasons["raises"]
    assert reasons["crashes"].endswith("(Segmentation fault): about to") and reasons["hangs"] == "timed out after 2.0 s: waiting"
    log = run("ddtool status job.h5").stdout.split("case=raises\n  output: ")[1].splitlines()[0]
    assert "Traceback" in Path(log).read_text()
    Path("code/mended").touch()
    run(command)
    assert Counter(noted()) == {"fine": 1, "well": 1, "raises": 2, "crashes": 2, "hangs": 2, "silent": 2, "diverges": 2}


@both_ways
def test_twenty_kills_leave_each_cell_once_and_rerun_none_that_was_committed(way):
    command = write_job(way, "width seed", 'print(width, seed, file=open("calls", "a"))\ntime.sleep(0.04)\nreturn {"loss": width + seed / 100}',
                        "[sweep]\nwidth = 1..30\nseed = 0..9")
    chance = random.Random(0)
    for _ in range(20):
        listing = run("ddtool export job.h5", None).stdout.splitlines()[1:]
        committed, before = {" ".join(line.split(",")[:2]) for line in listing}, len(noted())
        process = start(command + " --threads 2")
        wait_until(lambda before=before, process=process: len(noted()) > before or process.poll() is not None)
        time.sleep(chance.uniform(0, 0.4))
        process.kill()
        process.communicate()
        assert not committed & set(noted()[before:])
    assert committed
    run(command)
    rows = stored("job.h5")
    assert len(rows) == 300 and (rows.loss == rows.width + rows.seed / 100).all()


@both_ways
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_ddsweep_and_a_checkpoint_does(way, how):
    command = write_job(way, "seed dir", """if os.path.exists(dir + "/checkpoint"): return {"resumed": 1}
open(dir + "/checkpoint", "w").close()
print(os.getpid(), subprocess.Popen(["sh", "-c", "trap '' TERM; sleep 100"]).pid, file=open("calls", "a"))
time.sleep(100)""", "[sweep]\nseed = 0..1")
    process = start(command + " --threads 2")
    wait_until(lambda: len(noted()) == 2)
    process.send_signal(how)
    process.communicate(timeout=20)
    assert process.returncode == (75 if how == signal.SIGINT else -how)
    wait_until(lambda: not any(map(is_alive, " ".join(noted()).split())), 10)
    run(command)
    assert list(stored("job.h5").resumed) == [1, 1]
    run(command + " --fresh --model.timeout=0.5", 1)


@needs("mpirun")
@both_ways
def test_children_get_their_cores_and_a_gpu_and_no_part_in_mpi(way):
    command = write_job(way, "seed", """time.sleep(0.3)
joined = [name for name in os.environ if name.startswith(("OMPI_COMM", "OMPI_MCA", "PMIX_", "PMI_"))]
return {"mpi": len(joined), "cores": int(os.environ["OMP_NUM_THREADS"]), "gpu": int(os.environ["CUDA_VISIBLE_DEVICES"])}""",
                        "[sweep]\nseed = 0..5")
    seen = {**os.environ, "CUDA_VISIBLE_DEVICES": "4,6,7,9"}
    assert "2 ranks with 3 threads" in run(f"{mpirun(2)}{command} --gpus 3", env=seen).stderr
    rows = stored("job.h5")
    assert set(rows.mpi) == {0} and set(rows.gpu) == {4, 6, 7}
    run(f"{command} --gpus 1 --fresh --sweep.seed=0", env=seen)
    assert f"with {stored('job.h5').cores[0]:.0f} thread" in run(f"{command} --fresh --sweep.seed=0", env={**seen, "CUDA_VISIBLE_DEVICES": "1"}).stderr
    assert "is '4,6,7,9'" in run(f"{command} --gpus 5", 2, env=seen).stderr
    script = run("ddsweep submit code/job.ini --gpus 2 --array 2 --dry-run").stdout
    assert "#SBATCH --gres=gpu:2" in script and "'--gpus=2'" in script and "#SBATCH --mem" not in script and "--time=11" in script
    assert "runs on CPUs" in run("ddsweep run ridge.ini --gpus 1", 2).stderr


@both_ways
def test_edited_code_is_refused_with_a_remedy_unless_it_never_worked(way):
    sections = "[sweep]\nseed = 0..3"
    run(write_job(way, "seed", "raise KeyError", sections), 1)
    command = write_job(way, "seed", 'return {"loss": 1}', sections)
    for shard in [start(f"{command} --shard {i}/2") for i in range(2)]:
        assert shard.communicate() and shard.returncode == 0
    assert list(stored("job.h5").loss) == [1] * 4
    write_job(way, "seed", 'return {"loss": 2}', sections)
    assert "vouch for it with --model.version=1" in run(f"{command} --sweep.seed=0..4", 2).stderr
    run(f"{command} --sweep.seed=0..4 --model.version=1")
    write_job(way, "seed", 'return {"loss": 3}', sections)
    run(f"{command} --sweep.seed=0..5 --model.version=1")
    assert list(stored("job.h5").loss) == [1, 1, 1, 1, 2, 3]
    for version in ("", "2"):
        run(f"{command} --model.version={version}", 2)


def test_a_script_that_is_edited_during_the_run_gives_no_more_results():
    command = write_job("command", "seed", 'print("#", file=open("train.py", "a"))\nreturn {"loss": 1}', "[sweep]\nseed = 0..2")
    assert "2 cells failed: its code was edited during the run" in run(command + " --threads 1", 1).stderr


@pytest.mark.parametrize(("keys", "cause"), [
    (["--model.command=trian {seed}"], "no program 'trian'"),
    (["--model.command=./train.py"], "chmod +x"),
    (["--model.command=sh trian.sh"], "trian.sh"),
    (["--model.command=echo {sede}"], "{sede} is not given"),
    (["--model.command=echo 'a"], "quote is never closed"),
    (["--model.command=echo a > b"], "no shell reads it"),
    (["--model.function=train.py:fti"], "has no function 'fti'"),
    (["--model.function=trian.py:fit"], "there is no"),
    (["--model.function=nowhere:fit"], "No module named"),
    (["--model.function=train.py:fit", "--params.lr=1"], "unexpected keyword argument 'lr'"),
    (["--model.function=train.py:fit", "--model.python=python9"], "no program 'python9'"),
    ([], "give one of model.command and model.function"),
    (["--model.command=echo", "--params.width=1"], "give it as sweep.width"),
    (["--model.command=echo", "--params.test_mse=1"], "choose another"),
    (["--model.command=echo", "--params.lr=0,01"], "comma inside a number"),
    (["--model.command=echo", "--sweep.width=threshold"], "is not a number"),
    (["--model.kind=ridge", "--params.lr=1"], "which is for model.kind = external"),
])
def test_what_cannot_run_is_refused_before_any_cell(keys, cause):
    Path("train.py").write_text("def fit(seed): return {}\n")
    assert cause in run(["ddsweep", "run", "--model.kind=external", "--sweep.seed=0", *keys], 2).stderr
    assert not list(Path().glob("results.h5*"))


def test_other_keys_or_another_command_are_another_experiment():
    job = ["ddsweep", "run", "--model.kind=external", """--model.command=echo '{"loss": {a}}'""", "--params.a=1,2"]
    run(job)
    assert list(stored("results.h5").loss) == [1, 2]
    for key, cause in {"--params.b=1": "params.b: unset", "--sweep.seed=0": "sweep.seed: unset",
                       "--model.command=echo {a}": "model.command: echo"}.items():
        assert cause in run([*job, key, "--model.version=1"], 2).stderr
    for command in ("predict results.h5 --inputs x.npy", "dump results.h5 --out cell.h5"):
        assert "is ever run" in run(f"ddsweep {command}", 2).stderr
    run("ddsweep run results.h5 --out other.h5", 2)


def test_zipped_axes_are_one_dimension_of_a_compact_cube():
    run(["ddsweep", "run", "--model.kind=external", """--model.command=echo '{"loss": {a}{b}}'""",
         "--params.a=1,1,2", "--params.b=5,6,7", "--params.c=word", "--sweep.zip=a,b"])
    run("ddtool curves results.h5 --cube cube.h5 --compact")
    with xr.open_dataset("cube.h5", drop_variables="c") as cube:
        assert cube.loss.dims == ("b",) and list(cube.loss) == [15, 16, 27] and list(cube.a) == [1, 1, 2]
