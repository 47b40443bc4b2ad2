import os
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from support import (
    LONG,
    assert_same_results,
    children_of,
    mpirun,
    needs,
    run,
    start,
    wait_until,
)


def test_thirty_two_oversubscribed_ranks():
    run(f"{mpirun(32)}ddsweep run ridge.ini --sweep.seed=0..99")
    run("ddsweep run ridge.ini --sweep.seed=0..99 --out alone.h5")
    assert_same_results("ridge.h5", "alone.h5")


@pytest.mark.parametrize("how", ["warn", "kill the master", "kill a worker"])
def test_an_interrupted_mpirun_resumes(how):
    job = f"ddsweep run network.ini {LONG}"
    process = start(mpirun(2) + job)
    wait_until(Path("network.h5").exists)
    if how == "warn":
        process.send_signal(signal.SIGUSR1)
    else:
        os.kill(sorted(children_of(process))[how == "kill a worker"], signal.SIGKILL)
    assert process.wait(60) == (75 if how == "warn" else 137)
    run(mpirun(3) + job)
    run(f"{job} --out alone.h5")
    assert_same_results("network.h5", "alone.h5")


@pytest.mark.parametrize("busy", [True, False])
def test_a_frozen_worker_is_named_and_does_not_hold_up_the_end(busy):
    job = "--network.epochs=10000000 --time-limit 4s" if busy else f"{LONG} --sweep.seed=0 --sweep.switch_point=never"
    process = start(f"{mpirun(2)}ddsweep run network.ini {job} --threads 1")
    assert any("to compute" in line for line in process.stderr)
    time.sleep(0.3)
    (worker,) = [pid for pid in children_of(process)
                 if b"OMPI_COMM_WORLD_RANK=1" in Path(f"/proc/{pid}/environ").read_bytes()]
    os.kill(worker, signal.SIGSTOP)
    assert process.wait(60) == (75 if busy else 0)
    assert ("rank 1 on" if busy else "no answer from rank 1") in process.stderr.read()
    assert list(Path("network.h5.parts").glob("*.checkpoint"))


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_cores_that_mpirun_keeps_from_the_ranks_get_a_word():
    assert "--bind-to none" in run("mpirun -n 1 --bind-to hwthread ddsweep run ridge.ini --threads 16").stderr
    assert "--bind-to none" not in run("mpirun -n 1 --bind-to none ddsweep run ridge.ini --fresh").stderr


@pytest.fixture
def two_hosts():
    """Two network namespaces joined by a cable, and by nothing else."""
    names = [f"ddsweep-{os.getpid()}-{side}" for side in "ab"]
    if run(f"ip netns add {names[0]}", None).returncode != 0:
        pytest.skip("needs the right to make network namespaces")
    try:
        run(f"ip netns add {names[1]}")
        run(f"ip link add cable netns {names[0]} type veth peer name cable netns {names[1]}")
        for number, name in enumerate(names, 1):
            for command in (f"addr add 10.77.0.{number}/24 dev cable", "link set cable up", "link set lo up"):
                run(f"ip -n {name} {command}")
        yield names
    finally:
        for name in names:
            run(f"ip netns delete {name}", None)


@needs("ip", "unshare")
@pytest.mark.parametrize(("rows", "shared_memory"), [(500, "100m"), (100_000, "100m"), (100_000, "8m")])
def test_workers_on_another_host_need_neither_the_data_nor_the_output(two_hosts, tmp_path_factory, rows, shared_memory):
    here = Path.cwd()
    inputs = np.random.default_rng(0).normal(size=(rows, 30))
    np.savez("data.npz", x_train=inputs[200:], y_train=inputs[200:, 0], x_test=inputs[:200], y_test=inputs[:200, 0])
    agent = tmp_path_factory.mktemp("agent") / "login"
    agent.write_text(f"""#!/bin/sh
shift
exec ip netns exec {two_hosts[1]} unshare --mount --uts sh -c \\
  "hostname remote && mount -t tmpfs hidden {here} && mount -t tmpfs -o size={shared_memory} own /dev/shm && cd / && $*"
""")
    agent.chmod(0o755)
    environment = {**os.environ, "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_plm_rsh_agent": str(agent),
                   "OMPI_MCA_oob_tcp_if_include": "cable", "OMPI_MCA_btl_tcp_if_include": "cable",
                   "PRTE_MCA_plm_ssh_agent": str(agent), "PRTE_MCA_prte_if_include": "cable"}  # version 5
    launch = f"ip netns exec {two_hosts[0]} mpirun --host 10.77.0.1:1,10.77.0.2:2 --bind-to none -n 3"
    assert sorted(run(f"{launch} sh -c 'ls {here} | wc -l'", env=environment).stdout.split()) == ["0", "0", "4"]
    job = "run network.ini --data.source=data.npz --sweep.seed=0..9"
    said = run(f"{launch} {shutil.which('ddsweep')} {job}", env=environment).stderr
    assert ("/dev/shm on remote has no room" in said) == (shared_memory == "8m")
    run(f"ddsweep {job} --out alone.h5")
    assert_same_results("network.h5", "alone.h5")
