"""Runs one peer program on other sizes or data, by replacing the constants of its common.py.

usage: peer.py PEERS_FOLDER PROGRAM METHOD CONSTANTS_AS_JSON

The constant SHAPE is the rows, inputs and classes of data that is not shaped like MNIST. Beside the
peers' own methods, ridge has:

ridgecv  scikit-learn's RidgeCV at each width
seeds    the SciPy program for one seed, as the mean of a hundred, with the data already loaded
blas     the widest Gram matrix and one factorisation of it, at the rate of a large BLAS product
"""
import ast
import importlib
import json
import sys
import time
import timeit
from pathlib import Path
from typing import Any

MNIST_SHAPE = (60000, 784, 10)


def load(path: Path, name: str, shape: tuple[int, ...]) -> Any:
    """Runs a peer's file as the module `name`. The peers spell out MNIST's sizes as numbers."""
    sizes = dict(zip(MNIST_SHAPE, shape))
    tree = ast.parse(path.read_text())
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) is int:
            node.value = sizes.get(node.value, node.value)
    module = type(sys)(name)
    module.__file__ = str(path)
    exec(compile(tree, path, "exec"), vars(module))
    return module


def time_ridgecv(ridge: Any) -> float:
    models = importlib.import_module("sklearn.linear_model")
    began = time.perf_counter()
    problem = ridge.Problem()
    for width in ridge.RIDGE_WIDTHS:
        model = models.RidgeCV(ridge.RIDGE_PENALTIES, fit_intercept=False)
        model.fit(problem.train[:, :width], problem.targets).predict(problem.test[:, :width])
    return time.perf_counter() - began


def time_seed(ridge: Any) -> float:
    data = ridge.load_mnist(ridge.RIDGE_SAMPLES, ridge.np.random.default_rng(0))
    ridge.load_mnist = lambda *_: data
    return timeit.timeit(lambda: ridge.with_scipy(ridge.Problem()), number=100) / 100


def time_blas(ridge: Any) -> float:
    square = ridge.np.random.default_rng(0).random((3000, 3000))
    seconds_per_operation = min(timeit.repeat(lambda: square @ square, number=1)) / (2 * 3000**3)
    short, long = sorted((ridge.RIDGE_SAMPLES, ridge.RIDGE_WIDTHS[-1]))
    return float(short**2 * (long + short / 3) * seconds_per_operation)


def main() -> None:
    folder, program, method, text = sys.argv[1:]
    constants = json.loads(text)
    shape = constants.pop("SHAPE", MNIST_SHAPE)
    common = sys.modules["common"] = load(Path(folder, "common.py"), "common", shape)
    for name, value in constants.items():
        setattr(common, name, Path(value) if name == "MNIST" else value)
    own = {"ridgecv": time_ridgecv, "seeds": time_seed, "blas": time_blas}.get(method)
    sys.argv = [program, *method.split()]
    peer = load(Path(folder, f"{program}.py"), program if own else "__main__", shape)
    if own:
        print(json.dumps({"seconds": own(peer)}))


if __name__ == "__main__":
    main()
