"""ddsweep's models computed the slow, plain way, with none of its code."""
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Array = NDArray[Any]
Values = dict[str, float]

EPSILON = 2.0 ** -52
RIDGE_ACCURACY = 1e-6
NETWORK_ACCURACY = 1e-3  # float32 against float64, after a few epochs
LOSS_SLACK = 1e-9  # absolute, for the loss of an exact fit


def misfit(name: str, value: float, expected: float, accuracy: float = RIDGE_ACCURACY) -> float:
    """The difference as a share of the one that is allowed, so that above 1 it is a miss."""
    allowed = accuracy * abs(expected) + (LOSS_SLACK if name.endswith("_mse") else 1e-300)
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

    def weights(self, targets: Array, anchor: Array, penalty: float) -> Array:
        along = self.left.T @ (targets - self.features @ anchor)
        found: Array = anchor + self.right.T @ (along * self.values / (self.values ** 2 + penalty))
        return found


@dataclass
class RidgeCell:
    targets: Array
    anchor: Array
    penalty: float


def ridge_values(features: Array, test_features: Array, test_targets: Array,
                 cells: Sequence[RidgeCell], shuffle: int = 0) -> Iterator[Values]:
    svd = Svd(features, shuffle)
    for cell in cells:
        weights = svd.weights(cell.targets, cell.anchor, cell.penalty)
        yield {"train_mse": mean_squared_error(features @ weights, cell.targets),
               "test_mse": mean_squared_error(test_features @ weights, test_targets),
               "weight_norm": float(np.linalg.norm(weights))}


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
