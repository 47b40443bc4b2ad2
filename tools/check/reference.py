"""ddsweep's models computed the slow, plain way, with none of its code."""
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.linalg
import scipy.special
from numpy.typing import NDArray

Array = NDArray[Any]
Values = dict[str, float]

EPSILON = 2.0 ** -52
RIDGE_ACCURACY = 1e-6
LOGISTIC_ACCURACY = 1e-5
NETWORK_ACCURACY = 1e-3  # float32 against float64, after a few epochs
LOSS_SLACK = 1e-9  # absolute, for the loss of an exact fit


def misfit(name: str, value: float, expected: float, accuracy: float = RIDGE_ACCURACY) -> float:
    """The difference as a share of the one that is allowed, so that above 1 it is a miss."""
    allowed = accuracy * abs(expected) + (LOSS_SLACK if name.endswith(("_mse", "entropy")) else 1e-300)
    return abs(value - expected) / allowed if np.isfinite(value) else np.inf


def mean_squared_error(outputs: Array, targets: Array) -> float:
    return float(np.square(outputs - targets).sum() / len(targets))


class Svd:
    """Any `shuffle` but 0 reorders the matrix and takes LAPACK's other driver, to round differently."""

    def __init__(self, features: Array, shuffle: int = 0) -> None:
        self.features = features
        if shuffle == 0:
            left, values, right = np.linalg.svd(features, full_matrices=False)
        else:
            rows, columns = map(np.random.default_rng(shuffle).permutation, features.shape)
            left, values, right = scipy.linalg.svd(features[rows][:, columns], full_matrices=False,
                                                   lapack_driver="gesvd")
            left, right = left[np.argsort(rows)], right[:, np.argsort(columns)]
        kept = values > values[0] * max(features.shape) * EPSILON
        self.left, self.values, self.right = left[:, kept], values[kept, None], right[kept]

    def weights(self, targets: Array, anchor: Array, penalty: float, kind: str = "ridge") -> Array:
        """`penalty` is the time of a flow, and the components of a truncated fit."""
        if kind == "flow":
            gains = -np.expm1(-penalty * self.values ** 2) / self.values
        elif kind == "truncated":
            gains = (np.arange(len(self.values)) < penalty)[:, None] / self.values
        else:
            gains = self.values / (self.values ** 2 + penalty)
        found: Array = anchor + self.right.T @ (self.left.T @ (targets - self.features @ anchor) * gains)
        return found


@dataclass
class RidgeCell:
    targets: Array
    anchor: Array
    penalty: float
    kind: str = "ridge"


def ridge_values(features: Array, test_features: Array, test_targets: Array,
                 cells: Sequence[RidgeCell], shuffle: int = 0) -> Iterator[Values]:
    svd = Svd(features, shuffle)
    for cell in cells:
        weights = svd.weights(cell.targets, cell.anchor, cell.penalty, cell.kind)
        yield {"train_mse": mean_squared_error(features @ weights, cell.targets),
               "test_mse": mean_squared_error(test_features @ weights, test_targets),
               "weight_norm": float(np.linalg.norm(weights))}


def limit_values(features: Array, test_features: Array, test_targets: Array, cells: Sequence[RidgeCell],
                 scaled: bool, shuffle: int = 0) -> Iterator[Values]:
    """The features are the bias, if there is one, and the kernel. If the penalty is not `scaled` by the
    width it acts only on the bias, which takes what the kernel cannot reach."""
    count = len(features)
    kernel, order = features[:, -count:], np.random.default_rng(shuffle).permutation(count)
    values, vectors = scipy.linalg.eigh(kernel[order][:, order], driver="ev" if shuffle else "evd")
    cut = values[-1] * count * EPSILON
    for cell in cells:
        penalty = cell.penalty if scaled else 0
        kept = (values > cut) | (penalty > cut)
        reached, unreached = (vectors[np.argsort(order)][:, some] for some in (kept, ~kept))
        ones = unreached.sum(0)
        has_bias = features.shape[1] > count and penalty == 0 and ones @ ones > 1e-10 * count
        bias = ones @ unreached.T @ cell.targets / (ones @ ones + cell.penalty) if has_bias else 0
        along = reached.T @ (cell.targets - bias) / (values[kept, None] + penalty)
        yield {"train_mse": mean_squared_error(reached @ (values[kept, None] * along) + bias, cell.targets),
               "test_mse": mean_squared_error(test_features[:, -count:] @ (reached @ along) + bias, test_targets)}


def cross_entropies(logits: Array, targets: Array) -> Array:
    """Exact however small they are."""
    gaps = np.where(targets > 0, -np.inf, logits - (logits * targets).sum(1, keepdims=True))
    losses: Array = np.logaddexp(0, scipy.special.logsumexp(gaps, 1))
    return losses


def logistic_values(features: Array, test_features: Array, test_targets: Array,
                    cells: Sequence[RidgeCell], shuffle: int = 0) -> Iterator[Values]:
    """Newton's method with the whole Hessian, within the features' range, and down from a large penalty."""
    svd, classes = Svd(features, shuffle), test_targets.shape[1]
    x = svd.left * svd.values.T
    # The logits are outputs @ coding: 0 and the one output for two classes, and else with a sum of zero.
    coding = np.array([[0.0, 1.0]]) if classes == 2 else scipy.linalg.null_space(np.ones((1, classes))).T
    differences = coding.T[:, None] - coding.T[None]

    def objective(weights: Array, targets: Array, penalty: float) -> float:
        return float(cross_entropies(x @ weights @ coding, targets).sum() + penalty * np.square(weights).sum())

    def minimise(weights: Array, targets: Array, penalty: float) -> Array:
        for _ in range(200):
            chances = scipy.special.softmax(x @ weights @ coding, 1)
            wrong = chances * (1 - targets)
            gradient = x.T @ (wrong - targets * wrong.sum(1, keepdims=True)) @ coding.T + 2 * penalty * weights
            curvatures = np.einsum("nk,nl,kla,klb->nab", chances, chances, differences, differences / 2, optimize=True)
            hessian = np.tensordot(x, x[:, None, :, None] * curvatures[:, :, None], (0, 0)).reshape(weights.size, -1)
            step = np.linalg.solve(hessian + 2 * penalty * np.eye(weights.size), -gradient.ravel()).reshape(weights.shape)
            if np.abs(x @ step).max(initial=0) < 1e-7:
                return np.asarray(weights + step)
            while objective(weights + step, targets, penalty) > objective(weights, targets, penalty) * (1 + 1e-12):
                step /= 2
            weights = weights + step
        return weights

    for cell in cells:
        weights = np.zeros((x.shape[1], classes - 1))
        for factor in (1e6, 1e3, 1):
            weights = minimise(weights, cell.targets, factor * cell.penalty)
        yield {"train_cross_entropy": float(cross_entropies(x @ weights @ coding, cell.targets).mean()),
               "test_cross_entropy": float(cross_entropies(test_features @ svd.right.T @ weights @ coding, test_targets).mean()),
               "weight_norm": float(np.linalg.norm(weights))}


def linear_values(kind: str, dump: dict[str, Array], cells: Sequence[RidgeCell], scaled: bool = False,
                  shuffle: int = 0) -> list[Values]:
    """`kind` is the model's, or `limit` for ridge at infinite width."""
    arrays = dump["train_features"], dump["test_features"], dump["test_targets"]
    if kind == "limit":
        return list(limit_values(*arrays, cells, scaled, shuffle))
    return list((logistic_values if kind == "logistic" else ridge_values)(*arrays, cells, shuffle))


def leave_one_out(features: Array, cells: Sequence[RidgeCell], shuffle: int = 0) -> list[float]:
    """By refitting without each example in turn."""
    losses = [0.0] * len(cells)
    for out in range(len(features)):
        others = (np.arange(len(features)) != out)[:, None]
        svd = Svd(features * others, shuffle)
        for i, cell in enumerate(cells):
            output = features[out] @ svd.weights(cell.targets * others, cell.anchor, cell.penalty)
            losses[i] += float(np.square(output - cell.targets[out]).sum()) / len(features)
    return losses


def network_values(dump: dict[str, Array], settings: Values) -> Values:
    """Repeats the dumped batches of constant-step SGD, in float64."""
    layers = [dump[f"initial/{layer}_{kind}"].copy()
              for layer in ("hidden", "output") for kind in ("weights", "bias")]
    velocities = [np.zeros_like(layer) for layer in layers]

    def activations(inputs: Array) -> tuple[Array, Array]:
        units = (inputs @ layers[0] + layers[1]).clip(min=0)
        return units, units @ layers[2] + layers[3]

    size = int(settings["batch"])
    for order in dump["batch_order"]:
        for batch in (order[first:first + size] for first in range(0, len(order), size)):
            inputs = dump["train_inputs"][batch]
            units, outputs = activations(inputs)
            slope = (outputs - dump["train_targets"][batch]) * (2 / outputs.size)
            unit_slope = np.where(units > 0, slope @ layers[2].T, 0)
            for i, gradient in enumerate([inputs.T @ unit_slope, unit_slope.sum(0),
                                          units.T @ slope, slope.sum(0)]):
                velocities[i] = (settings["momentum"] * velocities[i] + gradient
                                 + settings["weight_decay"] * layers[i])
                layers[i] = layers[i] - settings["step"] * velocities[i]
    factors = dump.get("target_factors", np.ones(1))  # losses are in the targets' own units
    values = {f"{split}_mse": mean_squared_error(activations(dump[f"{split}_inputs"])[1] / factors,
                                                 dump[f"{split}_targets"] / factors)
              for split in ("train", "test")}
    return {**values, "weight_norm": float(np.sqrt(sum(np.square(layer).sum() for layer in layers)))}
