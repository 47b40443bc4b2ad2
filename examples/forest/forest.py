"""Regression trees on one-hot digits with noisy labels, as in Belkin et al. (PNAS 116:15849, 2019)."""
import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestRegressor

PIXELS, DIGITS = load_digits(return_X_y=True)
SAMPLES = 1000


def fit(width: int, trees: int, seed: int) -> dict[str, float]:
    """`width` is the most leaves of all the trees together."""
    rng = np.random.default_rng(seed)
    train, test = np.split(rng.permutation(len(DIGITS)), [SAMPLES])
    labels = DIGITS.copy()
    labels[train[:SAMPLES // 5]] = rng.integers(10, size=SAMPLES // 5)
    targets = np.eye(10)[labels]
    # With no bootstrap each tree can interpolate, and the trees differ only in the features that they try.
    forest = RandomForestRegressor(trees, max_leaf_nodes=width // trees, max_features="sqrt", bootstrap=False,
                                   random_state=seed).fit(PIXELS[train], targets[train])
    result = {"parameters": float(sum(tree.get_n_leaves() for tree in forest.estimators_))}
    for name, rows in {"train": train, "test": test}.items():
        outputs = forest.predict(PIXELS[rows])
        result[f"{name}_mse"] = np.square(outputs - targets[rows]).sum(1).mean()
        result[f"{name}_error"] = np.mean(outputs.argmax(1) != labels[rows])
    return result
