"""Getting a pinned file, whole and unchanged, or not at all."""

import hashlib
import logging
import time
from pathlib import Path

import requests
from tqdm import tqdm

from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_DOWNLOAD_BYTES
from hashbench.datasets.catalogue_entries import Download
from hashbench.datasets.sizes import spell_bytes

PAUSES = (1.0, 4.0)  # seconds before each further attempt
_TIMEOUT_SECONDS = 30
_WORTH_RETRYING = {408, 429, 500, 502, 503, 504}


class DownloadFailed(InputError):
    pass


def download(source: Download, path: Path) -> None:
    for pause in (*PAUSES, None):
        if (problem := _attempt(source, path)) is None:
            return
        if pause is None:
            raise DownloadFailed(f"{source.url}: {problem}, in {len(PAUSES) + 1} attempts.")
        logging.getLogger(__name__).info(f"{source.url}: {problem}. Trying again.")
        time.sleep(pause)


def _attempt(source: Download, path: Path) -> str | None:
    """What went wrong, if another attempt may go better."""
    try:
        with requests.get(source.url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            answer = f"the server answered {response.status_code} {response.reason}"
            if response.status_code in _WORTH_RETRYING:
                return answer
            if not response.ok:
                raise DownloadFailed(f"{source.url}: {answer}.")
            _save(response, path)
    except requests.exceptions.ChunkedEncodingError:
        return "the download was cut short"
    except (requests.ConnectionError, requests.Timeout):
        return "the server could not be reached, or stopped answering"
    except requests.RequestException as error:
        raise DownloadFailed(f"{source.url}: {error}") from None
    if (found := _checksum(path, source.algorithm)) != source.checksum:
        return f"the file has the {source.algorithm} checksum {found}, not {source.checksum}"
    return None


def _save(response: requests.Response, path: Path) -> None:
    length = response.headers.get("Content-Length", "")
    total = int(length) if length.isdecimal() else None
    bar = tqdm(desc=path.name, total=total, unit="B", unit_scale=True, leave=False, disable=None)
    with bar, path.open("wb") as stream:
        for chunk in response.iter_content(2**16):
            bar.update(stream.write(chunk))
            if max(stream.tell(), total or 0) > MAX_DOWNLOAD_BYTES:
                raise DownloadFailed(
                    f"{response.url}: it is past the limit of {spell_bytes(MAX_DOWNLOAD_BYTES)}."
                )


def _checksum(path: Path, algorithm: str) -> str:
    state = hashlib.sha1(b"blob %d\0" % path.stat().st_size) if algorithm == "git-blob" else hashlib.sha256()
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: state).hexdigest()
