"""Running an extractor over many items: in threads, in batches, and so that a killed run can resume."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, RowSource, digest, row_blocks
from hashbench.core.errors import InputError
from hashbench.core.files import atomic_write
from hashbench.core.progress import with_progress
from hashbench.datasets.extractors.base import Extractor
from hashbench.datasets.extractors.photos import UnreadablePhoto
from hashbench.datasets.formats.file_rows import FileRows
from hashbench.datasets.formats.sources import SourceFile

logger = logging.getLogger(__name__)

BATCH = 32  # items that a model takes at once, and whose rows are saved together


@dataclass(frozen=True)
class Batches:
    """How an extraction runs: its threads, and the folder that keeps each batch as it is finished."""

    threads: int
    folder: Path

    def checkpoint(self, settings: object, sources: Sequence[SourceFile | str | int]) -> Path:
        """Where work on `sources` is kept. The name changes if the settings or any of the sources do."""
        return self.folder / f"{digest(settings, [_identity(source) for source in sources])}.npz"

    def each(self, work: Callable[[Any], Any], sources: Sequence[Any], stage: str) -> Iterator[Any]:
        """What `work` makes of each source, in order. A photo that cannot be read gives its error."""

        def attempt(source: Any) -> Any:
            try:
                return work(source)
            except UnreadablePhoto as error:
                return error

        def results() -> Iterator[Any]:
            # Not `pool.map`, which would decode every photo while a slow model is still on the first.
            ahead: deque[Future[Any]] = deque()
            pool = ThreadPoolExecutor(self.threads)  # Pillow, OpenCV and BLAS release the interpreter's lock
            try:
                for source in sources:
                    ahead.append(pool.submit(attempt, source))
                    if len(ahead) > 2 * BATCH + self.threads:
                        yield ahead.popleft().result()
                while ahead:
                    yield ahead.popleft().result()
            finally:
                pool.shutdown(cancel_futures=True)

        return iter(with_progress(results(), stage, len(sources), "item"))

    def extract(
        self,
        extractor: Extractor,
        sources: Sequence[Any],
        stage: str,
        fetch: Callable[[Any], Any] = lambda source: source,
    ) -> tuple[RowSource, Indices]:
        """The rows of the sources that can be read, and their positions. The others are named in warnings.

        Sources may be row numbers, of which `fetch` gives the photo or text. The rows need `folder` to stay.
        """
        settings = digest(extractor.attachments(""))
        batches = [sources[block] for block in row_blocks(len(sources), BATCH)]
        paths = [self.checkpoint(settings, batch) for batch in batches]
        undone = deque(
            (path, batch) for path, batch in zip(paths, batches, strict=True) if not path.is_file()
        )
        remaining = [source for _, batch in undone for source in batch]
        if len(remaining) < len(sources):
            logger.info(
                "Resuming: %s of %s are done.", f"{len(sources) - len(remaining):,}", f"{len(sources):,}"
            )
        prepared = []
        for result in self.each(lambda source: extractor.prepare(fetch(source)), remaining, stage):
            prepared.append(result)
            if len(prepared) == len(undone[0][1]):
                _finish_batch(extractor, prepared, undone.popleft()[0])
                prepared = []
        return _gather(paths)


def save_checkpoint(path: Path, **arrays: Any) -> None:
    """The file appears only when it is whole."""
    with atomic_write(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


def _finish_batch(extractor: Extractor, prepared: list[Any], path: Path) -> None:
    errors = [str(result) if isinstance(result, UnreadablePhoto) else "" for result in prepared]
    readable = [result for result, error in zip(prepared, errors, strict=True) if not error]
    save_checkpoint(path, rows=extractor.combine(readable) if readable else [], errors=errors)


def _gather(paths: list[Path]) -> tuple[RowSource, Indices]:
    """The rows stay in their batches' files, since those of raw photos may not fit in memory."""
    errors, places = [], []
    for path in paths:
        with np.load(path) as saved:
            of_batch = saved["errors"].tolist()
        errors += of_batch
        places += [(path, row) for row in range(of_batch.count(""))]
    if not places:
        raise no_photos(errors[0])
    for error in filter(None, errors):
        logger.warning("Skipped %s", error)

    @lru_cache(maxsize=1)
    def rows_in(path: Path) -> NDArray[Any]:
        with np.load(path) as saved:
            return saved["rows"]

    def read(start: int, stop: int) -> NDArray[Any]:
        return np.array([rows_in(path)[row] for path, row in places[start:stop]])

    first = rows_in(places[0][0])
    rows = FileRows((len(places), first.shape[1]), first.dtype, read)
    return rows, np.flatnonzero([not error for error in errors])


def no_photos(first_error: object) -> InputError:
    """The error for a collection of which nothing can be read."""
    return InputError(
        f"no photo could be read, such as {first_error} "
        "If listed photos are not beside their list, give their folder or zip with --photos."
    )


def _identity(source: SourceFile | str | int) -> object:
    if isinstance(source, str | int):
        return source
    if source.member:
        return str(source), source.size, source.member[1].CRC
    try:
        status = source.path.stat()
    except (OSError, ValueError):
        return str(source)
    return str(source.path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns
