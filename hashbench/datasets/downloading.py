"""Getting a pinned file, whole and unchanged, or not at all."""

from pathlib import Path
from time import sleep

import requests
from tqdm import tqdm

from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_DOWNLOAD_BYTES
from hashbench.datasets.catalogue import Download
from hashbench.datasets.sizes import spell_bytes

_ATTEMPTS, _TIMEOUT_SECONDS = 3, 30


class DownloadFailed(InputError):
    """The message gives the address and the cause."""


def download(source: Download, path: Path) -> None:
    """Save it at `path`, which is a scratch file: a failure may leave part of it there."""
    for attempt in range(_ATTEMPTS):
        sleep(attempt)
        try:
            _stream(source.url, path)
        except requests.exceptions.ChunkedEncodingError:
            problem = "the download was cut short"
        except (requests.ConnectionError, requests.Timeout):
            problem = "the server could not be reached, or stopped answering"
        except requests.RequestException as error:
            problem = str(error)
        else:
            if source.matches(path):
                return
            problem = f"the file does not have the checksum {source.checksum} ({source.algorithm})"
    raise DownloadFailed(f"{source.url}: {problem}.")


def _stream(url: str, path: Path) -> None:
    """A server may declare no length, a false one or a compressed one, so the bytes are counted too."""
    with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response, path.open("wb") as out:
        response.raise_for_status()
        length = response.headers.get("Content-Length", "")
        declared = int(length) if length.isdecimal() else 0
        with tqdm(
            desc=path.name, total=declared, unit="B", unit_scale=True, leave=False, disable=None
        ) as bar:
            for chunk in response.iter_content(2**16):
                if max(declared, out.tell() + len(chunk)) > MAX_DOWNLOAD_BYTES:
                    raise DownloadFailed(f"{url}: it is past the limit of {spell_bytes(MAX_DOWNLOAD_BYTES)}.")
                bar.update(out.write(chunk))
