"""The manual's commands work, and its links lead somewhere."""
import re
from pathlib import Path

import pytest
from support import FASHION, ROOT, run, stored

PAGES = [ROOT / "README.md", ROOT / "jobs" / "README.md", *(ROOT / "docs").glob("*.md")]


@pytest.mark.skipif(not FASHION.exists(), reason="needs Fashion-MNIST")
def test_the_tutorial():
    pieces = (ROOT / "docs" / "tutorial.md").read_text().split("```")
    for before, block in zip(pieces[::2], pieces[1::2]):
        language, text = block.split("\n", 1)
        if language == "sh":
            run(["bash", "-e", "-c", text])
        else:
            Path(re.findall(r"as `([\w.]+)`", before)[-1]).write_text(text)
    first = stored("first.h5")
    assert first.seed.nunique() == 40 and first.status.eq(0).all()
    losses = first.groupby(["penalty", "width"]).test_mse.median()
    assert losses[1e-8].idxmax() == 500 and losses[10][500] < losses[0.1][500] < losses[1e-8][500]
    assert losses[10].idxmax() == 10
    houses = stored("houses.h5").groupby("ratio").test_mse.median()
    assert houses.idxmax() == 1 and houses[20] < houses[1] / 10
    bins = stored("bins.h5").groupby("width").test_mse.median()
    assert bins.idxmin() < 30 and bins[300] > 1.3 * bins.min()


def test_every_link_has_its_file_and_heading():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")) for text in headings], f"{page.name}: {anchor}"


def test_every_job_is_in_the_index():
    index = (ROOT / "jobs" / "README.md").read_text()
    assert sorted(re.findall(r"`(\w+\.ini)`", index)) == sorted(path.name for path in (ROOT / "jobs").glob("*.ini"))
