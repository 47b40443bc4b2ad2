"""Trains any dumped network again with PyTorch's own layers, losses, optimisers and schedule, in float64."""
import importlib
from typing import Any

import numpy as np
from reference import Array, Values

torch: Any = importlib.import_module("torch")


def word(settings: dict[str, Any], name: str) -> str:
    value = settings[name]
    return value.decode() if isinstance(value, bytes) else str(value)


def shaped(inputs: Array, shape: str) -> Any:
    """Rows as PyTorch's convolutions take them, with the channels first."""
    parts = shape.split(" x ")
    tensor = torch.tensor(inputs).reshape(-1, *(int(part.split()[0]) for part in parts))
    if parts[0].endswith("channels"):
        return tensor
    return tensor.movedim(-1, 1) if parts[-1].endswith("channels") else tensor.unsqueeze(1)


class Network:
    def __init__(self, dump: dict[str, Array], settings: dict[str, Any]) -> None:
        self.settings = settings
        self.kernels = [int(size) for size in word(settings, "kernels").replace("none", "").split()]
        depth = len(self.kernels) or int(settings["depth"])
        names = ["hidden", *(f"hidden{number}" for number in range(2, depth + 1)), "output"]
        self.layers = [[torch.tensor(dump[f"initial/{name}_{kind}"], requires_grad=True)
                        for kind in ("weights", "bias")] for name in names]
        self.parameters = [tensor for layer in self.layers for tensor in layer]

    def __call__(self, inputs: Array) -> Any:
        activation = getattr(torch, word(self.settings, "activation"))
        values = shaped(inputs, word(self.settings, "shape")) if self.kernels else torch.tensor(inputs)
        for number, (weights, bias) in enumerate(self.layers[:-1]):
            if not self.kernels:
                values = activation(values @ weights + bias)
                continue
            axes = values.dim() - 2
            kernel = weights.reshape(*[self.kernels[number]] * axes, values.shape[1], -1).movedim((-1, -2), (0, 1))
            convolve = torch.conv1d if axes == 1 else torch.conv2d
            values = activation(convolve(values, kernel, bias, int(self.settings["stride"]),
                                         int(self.settings["padding"])))
        return values.movedim(1, -1).flatten(1) @ self.layers[-1][0] + self.layers[-1][1]


def network_values(dump: dict[str, Array], settings: dict[str, Any]) -> Values:
    network = Network(dump, settings)
    options = {"lr": settings["step"], "weight_decay": settings["weight_decay"]}
    if "momentum" in settings:
        options["momentum"] = settings["momentum"]
    kinds = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam, "adamw": torch.optim.AdamW}
    optimizer = kinds[word(settings, "optimizer")](network.parameters, **options)
    cosine = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, int(settings["max_epochs"]))
    is_softmax = word(settings, "loss") == "cross_entropy"
    loss = torch.nn.functional.cross_entropy if is_softmax else torch.nn.functional.mse_loss
    size = int(settings["batch"])
    for order in dump["batch_order"]:
        for batch in (order[first:first + size] for first in range(0, len(order), size)):
            optimizer.zero_grad()
            loss(network(dump["train_inputs"][batch]), torch.tensor(dump["train_targets"][batch])).backward()
            optimizer.step()
        if word(settings, "schedule") == "cosine":
            cosine.step()

    values = {"weight_norm": float(torch.cat([one.detach().flatten() for one in network.parameters]).norm())}
    for split in ("train", "test"):
        outputs, targets = network(dump[f"{split}_inputs"]).detach(), dump[f"{split}_targets"]
        if is_softmax:
            values[f"{split}_cross_entropy"] = float(loss(outputs, torch.tensor(targets)))
            outputs = outputs.softmax(1)
        misses = (outputs.numpy() - targets) / dump.get("target_factors", np.ones(1))
        values[f"{split}_mse"] = float(np.square(misses).sum(1).mean())
    return values
