"""Every layer, loss and optimiser, trained again by PyTorch from a dump. .ci/package runs these."""
import os
import shutil
import sys

import numpy as np
import pytest
from support import ROOT, run, stored

sys.path.insert(0, str(ROOT / "tools" / "check"))
import torch_reference  # noqa: E402
from files import read_arrays  # noqa: E402

CASES = {
    "deep tanh": ((23,), "--network.depth=3 --network.activation=tanh --network.momentum=0.8 --network.weight_decay=0.02"),
    "wide adam": ((23,), "--network.depth=2 --network.optimizer=adam --network.loss=cross_entropy --network.init=he "
                         "--network.weight_decay=0.01 --sweep.width=5,171 --network.batch=133"),
    "grown signal": ((19,), "--network.kernels='5 3 3' --network.stride=2 --network.padding=1 --network.loss=cross_entropy "
                            "--network.init=pytorch --sweep.switch_point=never --sweep.label_noise=0.2"),
    "channels last": ((7, 9, 3), "--network.kernels='3 2' --network.optimizer=adamw --network.weight_decay=2 "
                                 "--network.schedule=cosine --network.stride=2 --network.padding=2"),
    "channels first": ((2, 5, 6), "--network.kernels='2 3' --network.activation=tanh --network.schedule=cosine"),
    "named channels": ((22,), "--data.shape='11 x 2 channels' --network.kernels=4 --network.optimizer=adam "
                              "--network.patience=1 --network.validation_samples=9 --network.step=0.03"),
    "regression": ((6, 5), "--data.task=regression --network.kernels='3 1' --network.optimizer=adamw"),
}
# qemu has no AVX-512, so these are Highway's other targets on x86-64.
CPUS = ["Haswell", "Westmere", "core2duo"] if os.uname().machine == "x86_64" and shutil.which("qemu-x86_64") else []


@pytest.mark.parametrize("cpu", ["", *CPUS])
@pytest.mark.parametrize("case", CASES)
def test_short_runs_match_pytorch(case, cpu):
    shape, keys = CASES[case]
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(170, *shape))
    labels = inputs.reshape(170, -1)[:, :5].argmax(1)
    np.savez("data.npz", x_train=inputs[:150], y_train=labels[:150], x_test=inputs[150:], y_test=labels[150:])
    job = "--data.source=data.npz --model.kind=network --sweep.samples=141"
    for key, value in (("sweep.width", "3,37"), ("network.batch", 47), ("network.epochs", 3), ("data.task", "classification")):
        job += "" if key in keys else f" --{key}={value}"
    program = shutil.which("ddsweep")
    run(f"{f'qemu-x86_64 -cpu {cpu}' if cpu else ''} {program} run {job} {keys} --threads 1")
    row = stored("results.h5").iloc[-1]
    run(f"ddsweep dump results.h5 --cell width={row.width} --out cell.h5")
    for name, value in torch_reference.network_values(*read_arrays("cell.h5")).items():
        assert row[name] == pytest.approx(value, rel=2e-5), name
