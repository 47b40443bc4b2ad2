"""Many writers, slow file systems, and runs that get in each other's way."""
import os
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from support import (
    LONG,
    assert_same_results,
    faulty,
    run,
    start,
    stored,
    table,
    wait_until,
)

ENDLESS = "network.ini --network.epochs=2000 --sweep.seed=0..99999 --sweep.width=2 --sweep.switch_point=0"


def stop(process, status=75):
    process.send_signal(signal.SIGTERM)
    messages = process.communicate(timeout=60)[1]
    assert process.returncode == status, messages
    return messages


def test_shards_on_a_slow_file_system_finish_with_a_complete_file():
    job = "ddsweep run network.ini --network.epochs=1000 --sweep.seed=0..15 --threads 1"
    shards = [start(f"{job} --shard {index}/16", env=faulty("fsync,rename", "sleep 0.1")) for index in range(16)]
    assert [shard.wait(200) for shard in shards] == [0] * 16
    run(f"{job} --out alone.h5")
    assert_same_results("network.h5", "alone.h5")


def test_shards_that_end_together_share_their_folds():
    slow_folds = faulty("rename", "sleep 2", name="ridge.h5", log="folds")
    shards = [start(f"ddsweep run ridge.ini --sweep.seed=0..31 --shard {index}/32", env=slow_folds)
              for index in range(32)]
    assert [shard.wait(200) for shard in shards] == [0] * 32
    assert len(stored("ridge.h5")) == 32 * 42
    assert len(Path("folds").read_text().split()) <= 16


def test_a_fold_that_hangs_holds_up_neither_commits_nor_a_stop():
    process = start(f"ddsweep run {ENDLESS}", env=faulty("rename", "sleep 1000", name="network.h5", log="folds"))
    wait_until(Path("folds").exists)
    rows = len(table("ddtool export network.h5"))
    wait_until(lambda: len(table("ddtool export network.h5")) > rows + 10)
    assert "only in network.h5.parts" in stop(process)
    run("ddtool merge network.h5")
    assert len(stored("network.h5")) > rows + 10


def test_a_disk_that_hangs_does_not_hold_up_the_work():
    # The third sync is the first commit's; the two before it are of the part that names the grid.
    process = start(f"ddsweep run {ENDLESS}", env=faulty("fsync", "sleep 8", at=3))
    progress = next(line for line in process.stderr if "%" in line)
    assert int(progress.split()[1].replace(",", "")) > 20
    stop(process)


def test_the_turn_of_a_process_that_died_on_another_host_runs_out():
    run("ddsweep run ridge.ini --sweep.seed=0")
    Path("ridge.h5.parts/folding").write_text("1 another-host 0\n")
    process = start("ddsweep run ridge.ini")
    wait_until(lambda: len(table("ddtool export ridge.h5")) == 126)
    assert len(stored("ridge.h5")) == 42
    os.utime("ridge.h5.parts/folding", (0, 0))
    assert process.wait(60) == 0 and len(stored("ridge.h5")) == 126


def test_parts_of_another_experiment_are_kept_apart():
    run("ddsweep run ridge.ini --sweep.seed=5")
    run("ddsweep run ridge.ini --model.bias=false --out other.h5")
    shutil.move("other.h5", "ridge.h5")
    status = run("ddtool status ridge.h5")
    assert "done     126" in status.stdout and "false in ridge.h5, but true in a part" in status.stderr
    run("ddsweep run ridge.ini --model.bias=false --sweep.seed=0..3")
    assert set(stored("ridge.h5").seed) == {0, 1, 2, 3}
    (aside,) = Path("ridge.h5.parts").glob("*.other")
    run(f"ddtool merge {aside} --out back.h5")
    assert list(stored("back.h5").seed) == [5] * 42


def test_starting_over_with_another_setting_ends_the_old_run_and_keeps_the_file_usable():
    old = start(f"ddsweep run {ENDLESS}")
    wait_until(Path("network.h5").exists)
    new = "ddsweep run network.ini --network.step=0.02"
    assert "already being computed" in run(f"{new} --fresh").stderr
    assert old.wait(60) == 1 and "has become another experiment" in old.stderr.read()
    assert "nothing to compute" in run(new).stderr
    assert len(table("ddtool export network.h5")) == len(stored("network.h5")) == 18
    assert list(Path("network.h5.parts").glob("*.other"))


def test_a_second_run_says_that_the_work_is_in_progress():
    first = start(f"ddsweep run {ENDLESS} --shard 0/2")
    wait_until(Path("network.h5").exists)
    for shard, overlaps in (("0/2", True), ("1/2", False), ("0/1", True)):
        said = run(f"ddsweep run {ENDLESS} --shard {shard} --time-limit 0s", 75).stderr
        assert (f"already being computed by process {first.pid}" in said) == overlaps
    first.kill()
    first.wait()
    assert "already" not in run(f"ddsweep run {ENDLESS} --time-limit 0s", 75).stderr


def test_ctrl_c_saves_the_work_although_it_also_ends_the_reader_of_the_messages():
    process = start(f"ddsweep run network.ini {LONG} --sweep.seed=0..9", restore_signals=True)
    assert any("to compute" in line for line in process.stderr)
    process.stderr.close()
    wait_until(Path("network.h5").exists)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 75 and list(Path("network.h5.parts").glob("*.checkpoint"))


def test_a_fold_keeps_the_permissions():
    run("ddsweep run ridge.ini --sweep.seed=0")
    os.chmod("ridge.h5", 0o600)
    run("ddsweep run ridge.ini")
    for path in [Path("ridge.h5"), *Path("ridge.h5.parts").iterdir()]:
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("command", ["ddsweep run ridge.ini", "ddsweep dump network.ini --cell width=2,switch_point=0,seed=0",
                                     "ddtool report made.h5", "ddtool merge made.h5"])
def test_an_output_that_is_a_link_stays_one(command):
    run("ddsweep run ridge.ini --out made.h5")
    name = "out.html" if "report" in command else "out.h5"
    Path("elsewhere").mkdir()
    Path("middle").symlink_to(f"elsewhere/{name}")
    Path(name).symlink_to("middle")
    subprocess.run([*command.split(), "--out", name], check=True)
    assert Path(name).is_symlink() and Path("middle").is_symlink() and Path("elsewhere", name).stat().st_size > 0
