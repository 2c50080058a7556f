"""A file that goes into a sandbox or comes out of it."""

import base64
import codecs
import itertools
import mimetypes
import os
import re
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from abacist.errors import InputError
from abacist.reading import check_encoding, decode

MAX_FILE_BYTES = 48 * 2**20
_MAX_NAME_BYTES = 255
_SAMPLE_BYTES = 2**16
_UNSAFE = re.compile(r"[/\\\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_UNSAFE_ON_SOME_SYSTEM = re.compile(_UNSAFE.pattern + r'|[:*?"<>|\u202a-\u202e\u2066-\u2069]')
# The built-in table alone, so that a type doesn't depend on the machine.
_MEDIA_TYPES = mimetypes.MimeTypes()


def safe_name(name: str, taken: Container[str] = ()) -> str:
    """The nearest name that stays inside the folder that it is joined to, on any system, and isn't taken."""
    name = _UNSAFE_ON_SOME_SYSTEM.sub("_", name).strip(". ") or "file"
    stem, suffix = PurePosixPath(name).stem.encode()[:200].decode(errors="ignore"), PurePosixPath(name).suffix[:10]
    numbered = (f"{stem}-{number}{suffix}" for number in itertools.count(2))
    return next(each for each in itertools.chain([stem + suffix], numbered) if each not in taken)


@dataclass(frozen=True)
class File:
    """A file in a session's working folder. Its name has no folder part."""

    name: str
    data: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if self.name in ("", ".", "..") or _UNSAFE.search(self.name) or len(self.name.encode()) > _MAX_NAME_BYTES:
            raise InputError(
                f"{self.name[:80]!r} can't be a file name: it must have 1 to {_MAX_NAME_BYTES} bytes, "
                "with no slash and no control character."
            )
        if len(self.data) > MAX_FILE_BYTES:
            raise InputError(f"{self.name} is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB for a file.")

    @classmethod
    def read(cls, path: str | os.PathLike[str], encoding: str = "utf-8") -> "File":
        """Text in another encoding is rewritten as UTF-8: see `in_utf8`."""
        path = Path(path)
        try:
            with path.open("rb") as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
        except (OSError, ValueError) as error:
            raise InputError(f"Can't read {path}: {getattr(error, 'strerror', None) or error}.") from None
        return cls(path.name, data).in_utf8(encoding)

    def in_utf8(self, encoding: str) -> "File":
        """This text as UTF-8, which is what pandas, `open` and the table reader expect in a sandbox.

        A file that holds a NUL isn't text, and one with UTF-8's byte-order mark says what it is. They stay as they are.
        """
        if check_encoding(encoding) == "utf-8" or self.data.startswith(codecs.BOM_UTF8):
            return self
        if "\0" in self.data[:_SAMPLE_BYTES].decode(encoding, errors="replace"):
            return self
        return File(self.name, decode(self.data, encoding, self.name).encode(errors="replace"))

    @property
    def media_type(self) -> str:
        media_type, compression = _MEDIA_TYPES.guess_type("file" + Path(self.name).suffix)
        return media_type if media_type and not compression else "application/octet-stream"

    def to_dict(self) -> dict[str, str]:
        return {"name": self.name, "media_type": self.media_type, "base64": base64.b64encode(self.data).decode()}

    @classmethod
    def from_dict(cls, values: dict[str, str]) -> "File":
        try:
            data = base64.b64decode(values["base64"], validate=True)
        except ValueError:
            raise InputError(f"The content of {values['name'][:80]!r} isn't valid base64.") from None
        return cls(values["name"], data)


FileLike = File | str | os.PathLike[str]
Files = FileLike | Iterable[FileLike] | None
"""One file or several, each a `File` or a path."""


def read_files(files: Files, encoding: str = "utf-8") -> list[File]:
    given = list(files) if isinstance(files, Iterable) and not isinstance(files, str) else [files] if files else []
    if not all(isinstance(file, File | str | os.PathLike) for file in given):
        raise InputError("Give each file as a path, or as File(name, data).")
    read = [file if isinstance(file, File) else File.read(file, encoding) for file in given]
    if repeated := [name for name, count in Counter(file.name for file in read).items() if count > 1]:
        raise InputError(f"Two files are both named {repeated[0]}. Rename one.")
    return read
