"""A PyTorch network on noisy digits. It goes on from its checkpoint after a stop or a kill."""
import argparse
import json
from pathlib import Path

import torch
from sklearn.datasets import load_digits
from torch import nn

SAMPLES = 400


def noisy_digits() -> tuple[torch.Tensor, torch.Tensor]:
    """Shuffled, with a fifth of the training labels redrawn."""
    pixels, digits = load_digits(return_X_y=True)
    order = torch.randperm(len(digits))
    inputs, labels = torch.tensor(pixels, dtype=torch.float32)[order] / 16, torch.tensor(digits)[order]
    labels[:SAMPLES // 5] = torch.randint(10, (SAMPLES // 5,))
    return inputs, labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in {"width": int, "lr": float, "epochs": int, "seed": int, "dir": Path}.items():
        parser.add_argument(f"--{name}", type=kind, required=True)
    cell = parser.parse_args()
    torch.manual_seed(cell.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    inputs, labels = (tensor.to(device) for tensor in noisy_digits())
    network = nn.Sequential(nn.Linear(64, cell.width), nn.ReLU(), nn.Linear(cell.width, 10)).to(device)
    optimizer = torch.optim.Adam(network.parameters(), lr=cell.lr)

    history: list[dict[str, float]] = []
    checkpoint = cell.dir / "checkpoint.pt"
    if checkpoint.exists():
        weights, moments, history = torch.load(checkpoint, map_location=device)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
        print("going on from epoch", history[-1]["epoch"])

    for epoch in range(int(history[-1]["epoch"]) + 1 if history else 1, cell.epochs + 1):
        optimizer.zero_grad()
        nn.CrossEntropyLoss()(network(inputs[:SAMPLES]), labels[:SAMPLES]).backward()
        optimizer.step()
        if epoch % 100 == 0 or epoch == cell.epochs:
            wrong = (network(inputs).argmax(1) != labels).float()
            history.append({"epoch": epoch, "train_error": wrong[:SAMPLES].mean().item(),
                            "test_error": wrong[SAMPLES:].mean().item()})
            # Renamed into place, so that a kill cannot leave half a checkpoint.
            torch.save((network.state_dict(), optimizer.state_dict(), history), cell.dir / "draft.pt")
            (cell.dir / "draft.pt").replace(checkpoint)

    parameters = sum(weight.numel() for weight in network.parameters())
    print(json.dumps({"train_error": history[-1]["train_error"], "test_error": history[-1]["test_error"],
                      "parameters": parameters, "history": history}))


if __name__ == "__main__":
    main()
