"""Small generated photos."""

import numpy as np
import pytest
from PIL import Image

TEXTS = ["A red café, by the sea", "blue sea and sky", "red brick wall", "green field"]


@pytest.fixture(scope="session")
def blotches():
    def draw(seed):
        coarse = np.random.default_rng(seed).integers(0, 256, (9, 12), dtype=np.uint8)
        return Image.fromarray(coarse).resize((96, 72), Image.Resampling.BICUBIC)

    return draw


@pytest.fixture
def album(tmp_path, blotches):
    """A folder of 16 photos, img/0.png to img/15.png, with their items.csv."""
    folder = tmp_path / "album"
    (folder / "img").mkdir(parents=True)
    lines = ["image,text,labels"]
    for number in range(16):
        blotches(number).convert("RGB").save(folder / f"img/{number}.png")
        lines.append(f'img/{number}.png,"{TEXTS[number % 4]}",{["sea|red", "sea", "red", ""][number % 4]}')
    (folder / "items.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder


@pytest.fixture
def list_items(album):
    """Writes the album's items.csv anew, with these columns beside `image`."""

    def write(**columns):
        rows = [[f"img/{n}.png", *cells] for n, cells in enumerate(zip(*columns.values(), strict=True))]
        lines = [",".join(f'"{cell}"' for cell in row) for row in [["image", *columns], *rows]]
        (album / "items.csv").write_text("\n".join(lines), encoding="utf-8")
        return album / "items.csv"

    return write


@pytest.fixture
def extract(cli):
    """Runs `data extract`, which must succeed, and returns the dataset."""
    import hashbench

    def run(*arguments):
        few_words = [] if "--image-features" in arguments else ["--visual-words", 30]
        result = cli("data", "extract", *few_words, "--jobs", 2, *arguments, "--name", "made", "--replace")
        assert result.exit_code == 0, result.stderr
        return hashbench.load_dataset("made")

    return run
