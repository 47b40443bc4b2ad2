"""Runs one peer program on other sizes or data, by replacing the constants of its common.py.

usage: peer.py PEERS_FOLDER ridge|network METHOD CONSTANTS_AS_JSON

Besides the peers' own methods there is `ridge ridgecv`: scikit-learn's RidgeCV at each width.
"""
import importlib
import json
import runpy
import sys
import time
from pathlib import Path


def time_ridgecv() -> None:
    ridge = importlib.import_module("ridge")
    models = importlib.import_module("sklearn.linear_model")
    began = time.perf_counter()
    problem = ridge.Problem()
    for width in ridge.RIDGE_WIDTHS:
        model = models.RidgeCV(ridge.RIDGE_PENALTIES, fit_intercept=False)
        model.fit(problem.train[:, :width], problem.targets).predict(problem.test[:, :width])
    print(json.dumps({"seconds": time.perf_counter() - began}))


def main() -> None:
    folder, program, method, constants = sys.argv[1:]
    sys.path.insert(0, folder)
    common = importlib.import_module("common")
    for name, value in json.loads(constants).items():
        setattr(common, name, Path(value) if name == "MNIST" else value)
    if method == "ridgecv":
        time_ridgecv()
    else:
        sys.argv = [program, method]
        runpy.run_path(f"{folder}/{program}.py", run_name="__main__")


if __name__ == "__main__":
    main()
