"""Fetch a publisher's file once, and only if it is byte for byte the one that was pinned."""

import hashlib
import http.client
import logging
import shutil
import tarfile
import urllib.request
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from abacist.errors import SetupError
from abacist.storage import Cache

log = logging.getLogger(__name__)

MAX_BYTES = 256 << 20
SILENCE_SECONDS = 30
DOWNLOADS = Cache("datasets", max_bytes=1 << 30)


@dataclass(frozen=True)
class Source:
    url: str
    sha256: str
    members: tuple[str, ...] = ()  # if it is a tar archive, the files to keep from it

    @property
    def names(self) -> list[str]:
        return [PurePosixPath(name).name for name in self.members or [self.url]]


def fetch(source: Source) -> Path:
    """The cached folder that holds the file, or the archive's members."""
    entry = source.sha256[:16]
    try:
        if (found := DOWNLOADS.find(entry)) and not all((found / name).is_file() for name in source.names):
            shutil.rmtree(found)
        return DOWNLOADS.get(entry, lambda folder: _fill(folder, source))
    except (OSError, http.client.HTTPException) as error:
        reason = getattr(error, "reason", error)
        raise SetupError(f"Can't download {source.url}: {reason}. With a copy of your own, use --data.") from None


def _fill(folder: Path, source: Source) -> None:
    folder.mkdir()
    download = folder / PurePosixPath(source.url).name
    _download(source, download)
    if source.members:
        with tarfile.open(download) as archive:
            for member, name in zip(source.members, source.names, strict=True):
                with archive.extractfile(member) as packed, (folder / name).open("wb") as file:  # type: ignore[union-attr]
                    shutil.copyfileobj(packed, file)
        download.unlink()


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
