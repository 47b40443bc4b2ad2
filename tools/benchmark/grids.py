"""The jobs that the benchmark starts from. They have the cells that the peers time."""


def job(data: str, kind: str, samples: object, width: object, **sections: dict[str, object]) -> str:
    keys: dict[str, dict[str, object]] = {
        "data": {"source": data}, "model": {"kind": kind}, "sweep": {"samples": samples, "width": width}}
    for name, more in sections.items():
        keys[name] = {**keys.get(name, {}), **more}
    return "".join(f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in own.items())
                   for name, own in keys.items())


DEEP: dict[str, object] = {"loss": "cross_entropy", "init": "pytorch", "batch": 100, "step": 0.01, "momentum": 0.9}

GRIDS = {
    "ridge": job("mnist", "ridge", 3000,
                 "10, 20, 50, 100, 200, 300, 500..2500 by 250, 2700, 2850, 2950, 2990, 3000, 3010, 3050, 3150, 3300, "
                 "3500, 3750, 4000..9000 by 500, 10000..12000 by 1000",
                 sweep={"penalty": "1e-8..1e-2 log 4, 0.1..100 log 4", "radius": "0, 1..1000 log 4"}),
    "kernel": job("mnist", "ridge", "100, 200, 500, 1000..8000 by 1000", "inf",
                  model={"features": "fourier", "bandwidth": 5, "penalty_scale": "width"},
                  sweep={"penalty": "5e-9, 5e-7, 5e-5..5 log 6"}),
    "flow": job("mnist", "flow", 2000, "20, 50, 100, 200, 500..3000 by 500, 1800, 2200, 4000..8000 by 2000",
                sweep={"time": "1e-5..1e5 log 21"}),
    "logistic": job("mnist", "logistic", 2000, "10, 20..120 by 20, 150, 200, 300, 500, 1000, 2000",
                    sweep={"penalty": "1e-4..1 log 5"}),
    "network": job("mnist", "network", 4200, "4, 8, 13, 20, 30, 40, 53, 70, 100, 200", network={"epochs": 200}),
    "mlp": job("mnist1d", "network", 4000, "2..5, 7, 9, 12, 16, 21, 27, 36, 47, 61, 80, 104, 135, 177, 230, 300",
               network={**DEEP, "depth": 2, "epochs": 200}),
    "cnn": job("mnist1d", "network", 4000, "2..20 by 2, 24, 28, 35, 50, 70, 100",
               network={**DEEP, "kernels": "5 3 3", "stride": 2, "padding": 1, "epochs": 50}),
}
