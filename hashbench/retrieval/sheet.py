"""A picture of a query and the photos that it found."""

import logging
import textwrap
from contextlib import ExitStack
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_SHEET_PHOTOS
from hashbench.core.outputs import check_output, write_output
from hashbench.datasets.attachments import PHOTO_ROOT
from hashbench.datasets.extractors.photos import PhotoFinder, UnreadablePhoto, open_photo
from hashbench.datasets.formats.sources import SourceFile
from hashbench.retrieval.index import Index, Neighbours

logger = logging.getLogger(__name__)

RESULTS_PER_LINE = 5
_TILE_INCHES = 2.0
_MARK = "hashbench sheet"
_ACCENT = "#0072b2"


def draw_sheet(path: Path, index: Index, query: Path | str, found: Neighbours, photos: Path | None) -> None:
    """The query, a photo or a sentence, stands to the left of its results."""
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: end the sheet's name with .png.")
    check_output(path, _is_sheet)
    if len(found.ids) != 1 or found.ids.size > MAX_SHEET_PHOTOS:
        raise InputError(f"a sheet shows one query, and at most {MAX_SHEET_PHOTOS} results.")
    if photos is None and PHOTO_ROOT not in index.attachments:
        raise InputError(
            "this index does not know its photos. If its ids are paths, give their folder: --photos DIR"
        )
    n_lines, n_columns = -(-found.ids.size // RESULTS_PER_LINE), 1 + min(found.ids.size, RESULTS_PER_LINE)
    figure = Figure(figsize=(n_columns * _TILE_INCHES, n_lines * (_TILE_INCHES + 0.35)), layout="constrained")
    tiles = figure.subplots(n_lines, n_columns, squeeze=False)
    for tile in tiles.flat:
        tile.set_axis_off()
        tile.set_anchor("N")
    if isinstance(query, Path):
        _draw_photo(tiles[0, 0], SourceFile(query), "Query", query.name, _ACCENT)
    else:
        _draw_words(tiles[0, 0], textwrap.shorten(query, 160))
        tiles[0, 0].set_title("Query\n", fontsize=9, color=_ACCENT)
    with ExitStack() as stack:
        find_photo = PhotoFinder(photos or Path(index.attachments[PHOTO_ROOT][0]), stack)
        results = zip(tiles[:, 1:].flat, found.ids[0], found.distances[0], strict=False)
        for rank, (tile, item, distance) in enumerate(results, start=1):
            _draw_photo(tile, find_photo(item), f"{rank}. distance {distance}", item)
    with write_output(path, _is_sheet) as scratch:
        figure.savefig(scratch, format="png", dpi=110, metadata={"Software": _MARK})


def _is_sheet(path: Path) -> bool:
    content = path.read_bytes()
    return not content or f"Software\0{_MARK}".encode() in content


def _draw_photo(tile: Axes, file: SourceFile, heading: str, name: str, colour: str = "black") -> None:
    shown = name if len(name) <= 26 else f"…{name[-25:]}"
    tile.set_title(f"{heading}\n{shown}", fontsize=9, color=colour, parse_math=False)
    try:
        tile.imshow(open_photo(file))
    except UnreadablePhoto as error:
        logger.warning("%s If the photos have moved, give their folder with --photos.", error)
        _draw_words(tile, "(no photo)")


def _draw_words(tile: Axes, words: str) -> None:
    tile.text(0.5, 0.5, textwrap.fill(words, 22), ha="center", va="center", fontsize=10, parse_math=False)
