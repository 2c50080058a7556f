"""A run on disk: `run.json` says what is measured, and `results.jsonl` gains a line for each finished answer."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock
from pydantic import ValidationError

from abacist.errors import InputError, SetupError
from abacist.eval.manifest import FORMAT, Manifest
from abacist.eval.records import Record
from abacist.eval.summary import Summary
from abacist.reading import place, read_text
from abacist.storage import check_version, replacing


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path | str) -> "Run":
        folder = Path(folder)
        path = folder / "run.json"
        if not path.is_file():
            raise InputError(f"{folder} is not a run's folder: it has no run.json.")
        text = read_text(path)
        try:
            fields = json.loads(text)
            check_version(path, fields["format"], FORMAT)
            return cls(folder, Manifest(**fields))
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{path} is damaged, or was not written by Abacist.") from None

    @staticmethod
    def has_results(folder: Path) -> bool:
        return (folder / "results.jsonl").is_file() and (folder / "results.jsonl").stat().st_size > 0

    @property
    def results(self) -> Path:
        return self.folder / "results.jsonl"

    def records(self) -> Iterator[Record]:
        return (record for _, record in self.located_records())

    def summary(self) -> Summary:
        return Summary.of(self.records(), self.manifest.repeats, self.manifest.prices)

    def located_records(self) -> Iterator[tuple[int, Record]]:
        """Each answer once, with its offset in the file. Of two lines for it the first counts, unless that failed."""
        answered, failed = set(), {}
        for offset, record in self.lines():
            if record.is_error:
                failed[record.key] = offset
            elif record.key not in answered:
                answered.add(record.key)
                yield offset, record
        yield from ((offset, self.record_at(offset)) for key, offset in failed.items() if key not in answered)

    def lines(self) -> Iterator[tuple[int, Record]]:
        """A last line that was cut short is left out."""
        offset = 0
        with _plain_errors(f"Can't read {self.results}"), suppress(FileNotFoundError), self.results.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if record := _parse(line):
                    yield offset, record
                elif line.endswith(b"\n") and line.strip():
                    raise InputError(f"{place(self.results, number)} is damaged. Delete that line, and resume the run.")
                offset += len(line)

    def record_at(self, offset: int) -> Record:
        with self.results.open("rb") as file:
            file.seek(offset)
            record = _parse(file.readline())
        if not record:
            raise InputError(f"{self.results} changed while it was being read. Try again.")
        return record


class Writer:
    """Held by one process at a time."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def describe(self, manifest: Manifest) -> None:
        _replace(self.run.folder / "run.json", [json.dumps(manifest.model_dump(), indent=2).encode(), b"\n"])
        self.run = Run(self.run.folder, manifest)

    def append(self, record: Record) -> None:
        with _plain_errors(f"Can't write to {self.run.results}", advice=True), self.run.results.open("ab") as file:
            file.write(_line(record))
            file.flush()
            os.fsync(file.fileno())

    def rewrite(self, records: Iterable[Record]) -> None:
        _replace(self.run.results, map(_line, records))

    def drop_unfinished(self) -> None:
        """Remove the errors, which are to be asked again, and a line that was cut short."""
        end, has_errors = None, False
        for offset, record in self.run.lines():
            end, has_errors = offset, has_errors or record.is_error
        if has_errors:
            self.rewrite(record for record in self.run.records() if not record.is_error)
            return
        with _plain_errors(f"Can't write to {self.run.results}", advice=True), self.run.results.open("a+b") as file:
            file.seek(end or 0)
            last = b"\n" if end is None else file.readline()
            file.truncate(file.tell())
            file.write(b"" if last.endswith(b"\n") else b"\n")


@contextmanager
def writing(folder: Path, wanted: Manifest | None = None) -> Iterator[Writer]:
    """Lock the run. With `wanted`, start it if it is new."""
    if not wanted or (folder / "run.json").exists():
        Run.open(folder)
    with _plain_errors(f"Can't write to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / ".lock", blocking=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"Another process is writing to {folder}. Wait for it, or choose another --out.") from None
    try:
        # A run that never got an answer, for a mistyped model say, has nothing to protect.
        if wanted and not Run.has_results(folder):
            (writer := Writer(Run(folder, wanted))).describe(wanted)
            yield writer
        else:
            yield Writer(Run.open(folder))
    finally:
        lock.release()


def _replace(path: Path, content: Iterable[bytes]) -> None:
    with _plain_errors(f"Can't write to {path}", advice=True), replacing(path) as draft, draft.open("wb") as file:
        file.writelines(content)


def _line(record: Record) -> bytes:
    return json.dumps(record.model_dump()).encode() + b"\n"


def _parse(line: bytes) -> Record | None:
    try:
        return Record.model_validate(json.loads(line))
    except (ValueError, ValidationError, RecursionError):
        return None


@contextmanager
def _plain_errors(doing: str, advice: bool = False) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        then = " What was saved is safe: mend this, and the same command goes on from there." * advice
        raise SetupError(f"{doing}: {error.strerror or error}.{then}") from None
