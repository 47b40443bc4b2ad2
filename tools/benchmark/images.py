"""Data sets of other shapes, cut from Fashion-MNIST's stream of pixels."""
import gzip
import struct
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
