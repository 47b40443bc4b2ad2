"""Data sets of other shapes, cut from Fashion-MNIST's stream of pixels."""
import gzip
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

FASHION = Path("/usr/share/datasets/fashion-mnist")


@dataclass(frozen=True)
class Shape:
    rows: int = 60000
    inputs: int = 784
    classes: int = 10
    dense: bool = False  # every zero pixel is raised to one

    def write(self, folder: Path) -> None:
        """The last 10,000 rows are the test set. A row's class follows from its ink."""
        folder.mkdir()
        with gzip.open(FASHION / "train-images-idx3-ubyte.gz") as source:
            source.read(16)
            for prefix, rows in (("train", self.rows), ("t10k", 10000)):
                with (gzip.open(folder / f"{prefix}-images-idx3-ubyte.gz", "wb", 1) as images,
                      gzip.open(folder / f"{prefix}-labels-idx1-ubyte.gz", "wb", 1) as labels):
                    images.write(struct.pack(">4I", 0x803, rows, 1, self.inputs))
                    labels.write(struct.pack(">2I", 0x801, rows))
                    for _ in range(rows):
                        row = source.read(self.inputs)
                        images.write(row.replace(b"\0", b"\1") if self.dense else row)
                        labels.write(bytes([sum(row) // 100 % self.classes]))


def write_pictures(path: Path, shape: tuple[int, ...]) -> None:
    """4,000 and 1,000 of Fashion-MNIST's images with their labels, padded to a shape, with a shifted copy for each channel."""
    import numpy as np  # only here, since a process that is timed starts with its parent's memory

    with gzip.open(FASHION / "train-images-idx3-ubyte.gz") as images, gzip.open(FASHION / "train-labels-idx1-ubyte.gz") as labels:
        x = np.frombuffer(images.read(16 + 5000 * 784)[16:], np.uint8).reshape(-1, 28, 28)
        y = np.frombuffer(labels.read(8 + 5000)[8:], np.uint8)
    x = np.pad(x, [(0, 0), *[((size - 28) // 2,) * 2 for size in shape[:2]]])
    if len(shape) == 3:
        x = np.stack([np.roll(x, channel, 2) for channel in range(shape[2])], -1)
    np.savez(path, x_train=x[:4000], y_train=y[:4000], x_test=x[4000:], y_test=y[4000:])


if __name__ == "__main__":
    write_pictures(Path(sys.argv[1]), tuple(map(int, sys.argv[2:])))
