"""Times JAX or PyTorch on the networks that the peers' deep.py does not have, in the same way.

usage: deep_peer.py jax|torch CASE_AS_JSON

Both train on cross-entropy with the data already in memory. JAX compiles an epoch as one scan, which is
not timed. For convolutions it takes the faster of a product over patches and of its own, which are
compiled a step at a time because they are far slower inside a scan.
"""
import importlib
import itertools
import json
import sys
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

CLASSES = 10


@dataclass(frozen=True)
class Case:
    data: str
    samples: int
    widths: list[int]
    epochs: int
    batch: int = 100
    optimizer: str = "sgd"
    depth: int = 2
    kernels: str = ""
    stride: int = 2

    def sizes(self) -> list[int]:
        return [int(size) for size in self.kernels.split()]


def with_torch(case: Case, width: int, inputs: Any, labels: Any) -> float:
    torch = importlib.import_module("torch")
    nn = torch.nn
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    x, y = torch.from_numpy(inputs).movedim(-1, 1), torch.from_numpy(labels).long()
    convolution = nn.LazyConv2d if x.dim() == 4 else nn.LazyConv1d
    hidden = ([convolution(width, size, case.stride, 1) for size in case.sizes()]
              or [nn.LazyLinear(width) for _ in range(case.depth)])
    net = nn.Sequential(*(one for layer in hidden for one in (layer, nn.ReLU())), nn.Flatten(), nn.LazyLinear(CLASSES))
    net(x[:case.batch])
    optimizer = (torch.optim.Adam(net.parameters(), fused=True) if case.optimizer == "adam"
                 else torch.optim.SGD(net.parameters(), 0.01, 0.9))
    began = time.perf_counter()
    for _ in range(case.epochs):
        for rows in torch.randperm(len(x)).split(case.batch):
            optimizer.zero_grad()
            nn.functional.cross_entropy(net(x[rows]), y[rows]).backward()
            optimizer.step()
    return time.perf_counter() - began


def with_jax(case: Case, width: int, inputs: Any, labels: Any, by_patches: bool) -> float:
    jax = importlib.import_module("jax")
    jnp, rng = jax.numpy, np.random.default_rng(0)
    axes = inputs.ndim - 2

    def product(x: Any, weights: Any, size: int) -> Any:
        if not by_patches:
            names = ("NWC", "WIO", "NWC") if axes == 1 else ("NHWC", "HWIO", "NHWC")
            return jax.lax.conv_general_dilated(x, weights.reshape(*[size] * axes, -1, width), [case.stride] * axes,
                                                [(1, 1)] * axes, dimension_numbers=names)
        x = jnp.pad(x, [(0, 0), *[(1, 1)] * axes, (0, 0)])
        taps = [[slice(first, first + length - size + 1, case.stride) for first in range(size)]
                for length in x.shape[1:-1]]
        return jnp.concatenate([x[(slice(None), *tap)] for tap in itertools.product(*taps)], -1) @ weights

    def features(layers: Any, x: Any) -> Any:
        for (weights, bias), size in itertools.zip_longest(layers, case.sizes()):
            x = jax.nn.relu((product(x, weights, size) if size else x @ weights) + bias)
        return x.reshape(len(x), -1)

    def layer(fan_in: int, outputs: int) -> list[Any]:
        return [jnp.asarray(rng.uniform(-1, 1, shape) / fan_in**0.5, "float32") for shape in ([fan_in, outputs], [outputs])]

    def loss(layers: Any, x: Any, y: Any) -> Any:
        logits = features(layers[:-1], x) @ layers[-1][0] + layers[-1][1]
        return -jnp.take_along_axis(jax.nn.log_softmax(logits), y[:, None], 1).mean()

    def step(state: Any, rows: Any, x: Any, y: Any) -> Any:
        layers, mean, square, count = state
        gradient = jax.grad(loss)(layers, x[rows], y[rows])
        if case.optimizer == "sgd":
            mean = jax.tree.map(lambda m, g: 0.9 * m + g, mean, gradient)
            return jax.tree.map(lambda w, m: w - 0.01 * m, layers, mean), mean, square, count
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, square, gradient)
        size, root = 0.001 / (1 - 0.9**count), (1 - 0.999**count) ** -0.5
        layers = jax.tree.map(lambda w, m, s: w - size * m / (jnp.sqrt(s) * root + 1e-8), layers, mean, square)
        return layers, mean, square, count + 1

    def scanned(state: Any, batches: Any, x: Any, y: Any) -> Any:
        return jax.lax.scan(lambda state, rows: (step(state, rows, x, y), None), state, batches)[0]

    compiled = jax.jit(scanned if by_patches else step)

    def epoch(state: Any) -> Any:
        batches = rng.permutation(len(x)).reshape(-1, case.batch)
        for rows in batches[None] if by_patches else batches:
            state = compiled(state, rows, x, y)
        return state

    taps = [size**axes for size in case.sizes()] or [1] * case.depth
    layers = [layer(count * (width if number else inputs.shape[-1]), width) for number, count in enumerate(taps)]
    layers.append(layer(features(layers, inputs[:1]).size, CLASSES))
    zeros = jax.tree.map(jnp.zeros_like, layers)
    state, x, y = (layers, zeros, zeros, jnp.float32(1)), jnp.asarray(inputs), jnp.asarray(labels)
    jax.block_until_ready(epoch(state))
    began = time.perf_counter()
    for _ in range(case.epochs):
        state = epoch(state)
    jax.block_until_ready(state)
    return time.perf_counter() - began


def main() -> None:
    case = Case(**json.loads(sys.argv[2]))
    with np.load(case.data) as data:
        inputs, labels = data["x_train"][:case.samples], data["y_train"][:case.samples].astype(np.int32)
    inputs = (inputs / 255 if inputs.dtype == np.uint8 else inputs).astype(np.float32)
    if case.kernels and inputs.ndim < 4:
        inputs = inputs[..., None]

    def seconds(width: int) -> float:
        if sys.argv[1] == "torch":
            return with_torch(case, width, inputs, labels)
        return min(with_jax(case, width, inputs, labels, way) for way in {True, not case.kernels})

    print(json.dumps({"seconds": sum(map(seconds, case.widths))}))


if __name__ == "__main__":
    main()
