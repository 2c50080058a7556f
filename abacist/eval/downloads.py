"""Fetch a publisher's file once, and only if it is byte for byte the one that was pinned."""

import hashlib
import http.client
import logging
import shutil
import tarfile
import tempfile
import urllib.request
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from filelock import FileLock

from abacist.errors import SetupError
from abacist.paths import cache_dir

log = logging.getLogger(__name__)

MAX_BYTES = 256 << 20
SILENCE_SECONDS = 30


@dataclass(frozen=True)
class Source:
    url: str
    sha256: str
    members: tuple[str, ...] = ()  # if it is a tar archive, the files to keep from it


def fetch(source: Source) -> Path:
    """The cached folder that holds the file, or the archive's members."""
    folder = cache_dir() / "datasets" / source.sha256[:16]
    names = [PurePosixPath(name).name for name in source.members or [source.url]]
    try:
        if not all((folder / name).is_file() for name in names):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / ".lock"):
                if not all((folder / name).is_file() for name in names):
                    _fill(folder, source, names)
    except (OSError, http.client.HTTPException) as error:
        reason = getattr(error, "reason", error)
        raise SetupError(f"Can't download {source.url}: {reason}. With a copy of your own, use --data.") from None
    return folder


def _fill(folder: Path, source: Source, names: list[str]) -> None:
    """Files take their place only when whole, so that a download that is cut short leaves nothing to be trusted."""
    with tempfile.TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        download = scratch / PurePosixPath(source.url).name
        _download(source, download)
        if source.members:
            with tarfile.open(download) as archive:
                for member, kept in zip(source.members, names, strict=True):
                    with archive.extractfile(member) as packed, (scratch / kept).open("wb") as file:  # type: ignore[union-attr]
                        shutil.copyfileobj(packed, file)
        for kept in names:
            (scratch / kept).replace(folder / kept)


def _download(source: Source, path: Path) -> None:
    log.info("Downloading %s", source.url)
    digest = hashlib.sha256()
    with urllib.request.urlopen(source.url, timeout=SILENCE_SECONDS) as response, path.open("wb") as file:
        while file.tell() < MAX_BYTES and (chunk := response.read(1 << 20)):
            digest.update(chunk)
            file.write(chunk)
    if digest.hexdigest() != source.sha256:
        raise SetupError(
            f"{source.url} is not the file that was pinned: its SHA-256 differs. Try again, or use --data."
        )
