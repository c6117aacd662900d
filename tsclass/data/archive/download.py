"""Downloading a set's zip into the user's cache, which only ever receives checked files."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import pooch
import requests

from tsclass.data.archive.catalogue import DatasetInfo
from tsclass.data.archive.locate import find_splits
from tsclass.progress import progress_bar

ARCHIVE_URL = "https://timeseriesclassification.com/aeon-toolkit"
TIMEOUT_SECONDS = 30.0
RETRIES = 2

Loaded = TypeVar("Loaded")


def cache_folder() -> Path:
    """`TSCLASS_CACHE`, or else the platform's cache folder for this user."""
    return Path(os.environ.get("TSCLASS_CACHE") or pooch.os_cache("tsclass")).expanduser()


def load_through_cache(info: DatasetInfo, load: Callable[[Path], Loaded]) -> Loaded:
    """Call `load` on the cached set, downloading it first if need be.

    The archive publishes no checksums, so a download counts once `load` has accepted it. Each
    process downloads to a folder of its own and renames, so two at once need no lock.
    """
    cache = cache_folder()
    if cache.is_dir() and find_splits(cache, {info.name, info.current_name}, None):
        return load(cache)
    name = f"{info.current_name}.zip"
    url = f"{(os.environ.get('TSCLASS_ARCHIVE_URL') or ARCHIVE_URL).rstrip('/')}/{name}"
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=cache, ignore_cleanup_errors=True) as folder:
        try:
            download = _fetch(url, Path(folder) / name)
            loaded = load(download)
        except (OSError, ValueError) as error:
            cause = _describe(error).replace(folder + os.sep, "").rstrip(".")
            raise OSError(
                f"Could not download {url}: {cause}. Put {name}, or the set's _TRAIN and _TEST "
                f"files (also at https://zenodo.org/records/{info.zenodo_record}), "
                f"in {cache} by hand, or name their folder with --data-dir."
            ) from error
        download.replace(cache / name)
    return loaded


def _fetch(url: str, target: Path) -> Path:
    def download(*arguments: Any) -> None:
        with progress_bar(0, f"Downloading {target.name}", unit="B") as bar:
            bar.unit_scale = True
            # pooch asks the bar for its truth value, which tqdm derives from the total.
            bar.total = 1
            try:
                pooch.HTTPDownloader(bar, chunk_size=1 << 16, timeout=TIMEOUT_SECONDS)(*arguments)
            except requests.HTTPError as error:
                if error.response is not None and error.response.status_code in (403, 404, 410):
                    raise OSError(_describe(error)) from error  # a kind that is not retried
                raise

    fetcher = pooch.create(
        target.parent,
        base_url="",
        registry={target.name: None},
        urls={target.name: url},
        retry_if_failed=RETRIES,
    )
    # pooch would announce the temporary folder.
    logger = pooch.get_logger()
    was_disabled, logger.disabled = logger.disabled, True
    try:
        fetcher.fetch(target.name, downloader=download)
    finally:
        logger.disabled = was_disabled
    return target


def _describe(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.Timeout):
        return f"no answer in {TIMEOUT_SECONDS:g} seconds"
    if isinstance(error, requests.ConnectionError | requests.exceptions.ChunkedEncodingError):
        return "the connection failed or broke off"
    return str(error)
