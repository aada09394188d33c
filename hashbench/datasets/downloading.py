"""Getting a pinned file, whole and unchanged, or not at all."""

import hashlib
from pathlib import Path

import pooch
import requests
from tqdm import tqdm

from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_DOWNLOAD_BYTES
from hashbench.datasets.catalogue_entries import Download
from hashbench.datasets.sizes import spell_bytes

_RETRIES, _TIMEOUT_SECONDS = 2, 30


class DownloadFailed(InputError):
    pass


class _TooLarge(Exception):
    """Not a ValueError, which pooch would answer with another attempt."""


class _Progress(tqdm):  # type: ignore[misc]
    def update(self, n: float = 1) -> None:
        if self.total > MAX_DOWNLOAD_BYTES:
            raise _TooLarge
        super().update(n)


def download(source: Download, path: Path) -> None:
    is_blob = source.algorithm == "git-blob"  # pooch cannot check these
    fetcher = pooch.create(
        path=path.parent,
        base_url="",
        registry={path.name: None if is_blob else f"{source.algorithm}:{source.checksum}"},
        urls={path.name: source.url},
        retry_if_failed=_RETRIES,
    )
    try:
        with _Progress(desc=path.name, total=1, unit="B", unit_scale=True, leave=False, disable=None) as bar:
            downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=_TIMEOUT_SECONDS)
            fetcher.fetch(path.name, downloader=downloader)
    except _TooLarge:
        problem = f"it is past the limit of {spell_bytes(MAX_DOWNLOAD_BYTES)}"
    except requests.exceptions.ChunkedEncodingError:
        problem = "the download was cut short"
    except (requests.ConnectionError, requests.Timeout):
        problem = "the server could not be reached, or stopped answering"
    except requests.RequestException as error:
        problem = str(error)
    except ValueError:
        problem = f"the file does not have the checksum {source.checksum}"
    else:
        if not is_blob or _git_blob_id(path.read_bytes()) == source.checksum:
            return
        problem = f"the file does not have the checksum {source.checksum} (a git blob id)"
    raise DownloadFailed(f"{source.url}: {problem}.")


def _git_blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
