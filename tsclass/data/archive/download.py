"""Downloading a set into the user's cache, which only ever receives checked files."""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

import tsclass
from tsclass._core.resources import cache_folder
from tsclass.data.archive.catalogue import ZENODO_RECORDS
from tsclass.progress import progress_bar

ARCHIVE_URL = "https://timeseriesclassification.com/aeon-toolkit"
ZENODO_URL = "https://zenodo.org"
TIMEOUT_SECONDS = 20.0
TRIES = 3  # that may fail in a row, over all sets, before a host counts as down
_LONGEST_WAIT, _DOWN_FOR = 300, 600  # seconds

_given_up: dict[str, tuple[float, str]] = {}


class HostsDownError(OSError):
    """No host answers, so other sets need not be tried either."""


def download[Loaded](name: str, load: Callable[[Path], Loaded]) -> Loaded:
    """Fetch a set from the first host that has it, and keep it once `load` has accepted it.

    Each process downloads to a folder of its own and renames, so two at once need no lock.
    """
    cache, causes = cache_folder(), []
    named = [os.environ.get(f"TSCLASS_{host}_URL") for host in ("ARCHIVE", "ZENODO")]
    urls = named if any(named) else [ARCHIVE_URL, ZENODO_URL]
    hosts = [
        (u.rstrip("/"), f) for u, f in zip(urls, (_from_archive, _from_zenodo), strict=True) if u
    ]
    cache.mkdir(parents=True, exist_ok=True)
    for host, fetch in hosts:
        with tempfile.TemporaryDirectory(
            prefix=".", dir=cache, ignore_cleanup_errors=True
        ) as folder:
            try:
                path = fetch(host, name, Path(folder))
                loaded = load(path)
            except (OSError, ValueError) as error:
                causes.append(f"{host}: {str(error).replace(folder + os.sep, '').rstrip('.')}")
                continue
            if not (cache / path.name).is_dir():
                path.replace(cache / path.name)
            return loaded
    kind = HostsDownError if all(host in _given_up for host, _ in hosts) else OSError
    raise kind(
        f"Could not download {name} from {'; or from '.join(causes)}. Put {name}.zip, or the set's "
        f"_TRAIN and _TEST files (also at {ZENODO_URL}/records/{ZENODO_RECORDS[name]}), in {cache} "
        "by hand, or name their folder with --data-dir."
    )


def _from_archive(host: str, name: str, folder: Path) -> Path:
    return _fetch(host, f"{host}/{name}.zip", folder / f"{name}.zip")


def _from_zenodo(host: str, name: str, folder: Path) -> Path:
    record = (
        f"{host.removesuffix('/records').removesuffix('/api')}/api/records/{ZENODO_RECORDS[name]}"
    )
    listing = _fetch(host, record, folder / "record.json").read_bytes()
    (folder / name).mkdir()
    for file in (f"{name}_TRAIN.ts", f"{name}_TEST.ts"):
        try:
            entry = {item["key"]: item for item in json.loads(listing)["files"]}[file]
            url = entry.get("links", {}).get("self") or f"{record}/files/{file}/content"
            method, _, digest = entry["checksum"].rpartition(":")
        except LookupError, TypeError, ValueError, AttributeError:
            raise ValueError(f"its record does not list {file} with a checksum") from None
        with _fetch(host, url, folder / name / file).open("rb") as fetched:
            if hashlib.file_digest(fetched, method or "md5").hexdigest() != digest:
                raise ValueError(f"{file} does not match its checksum")
    return folder / name


def _fetch(host: str, url: str, target: Path) -> Path:
    until, cause = _given_up.pop(host, (0.0, ""))
    for attempt in range(1, 1 + TRIES * (until < time.monotonic())):
        pause = float(attempt)
        try:
            return _stream(url, target)
        except requests.HTTPError as error:
            status = error.response.status_code
            cause = f"the server answered {status}"
            if status in (404, 410):
                raise OSError(cause) from None
            with suppress(InvalidHeader):
                pause = Retry().get_retry_after(error.response.raw) or pause
        except requests.Timeout:
            cause = f"no answer in {TIMEOUT_SECONDS:g} seconds"
        except requests.RequestException:
            cause = "the connection failed or broke off"
        until = time.monotonic() + _DOWN_FOR
        if pause > _LONGEST_WAIT:
            cause += f", and asks to wait {pause:.0f} seconds"
            break
        time.sleep(pause * (attempt < TRIES))
    _given_up[host] = until, cause
    raise OSError(cause)


def _stream(url: str, target: Path) -> Path:
    headers = {"User-Agent": f"tsclass/{tsclass.__version__}"}
    with (
        progress_bar(0, f"Downloading {target.name}", unit="B") as bar,
        requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response,
        target.open("wb") as file,
    ):
        response.raise_for_status()
        bar.total, bar.unit_scale = int(response.headers.get("Content-Length", 0)), True
        for chunk in response.iter_content(2**16):
            bar.update(file.write(chunk))
    return target
