"""A run on disk: `run.json` says what is measured, and `results.jsonl` gains a line for each finished question."""

import json
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
from pydantic import BaseModel, ValidationError

from abacist.errors import InputError, SetupError
from abacist.eval.records import Record
from abacist.reading import place, read_text

log = logging.getLogger(__name__)

FORMAT = 1


class Manifest(BaseModel):
    format: int = FORMAT
    abacist: str
    created: str
    dataset: str
    questions: int
    data_hash: str
    model: str
    endpoint: str | None
    prompt_hash: str
    settings: dict[str, Any]

    def differences(self, wanted: "Manifest") -> list[str]:
        """What would make answers under the two unfit to be counted together."""
        ours, theirs = (
            manifest.settings | {"model": manifest.model, "dataset": manifest.dataset} for manifest in (self, wanted)
        )
        # A setting that one release lacks is not a difference.
        found = [f"{key} was {ours[key]}, not {theirs[key]}" for key in ours if theirs.get(key, ours[key]) != ours[key]]
        found += ["the prompts have changed"] * (self.prompt_hash != wanted.prompt_hash)
        return found or ["the questions have changed"] * (self.data_hash != wanted.data_hash)


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Run":
        path = folder / "run.json"
        if not path.is_file():
            raise InputError(f"{folder} is not a run's folder: it has no run.json.")
        text = read_text(path)
        try:
            fields = json.loads(text)
            if not (is_newer := fields["format"] > FORMAT):
                manifest = Manifest(**fields)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{path} is damaged, or was not written by Abacist.") from None
        if is_newer:
            raise InputError(
                f"{folder} is a run of format {fields['format']}, from a newer Abacist. Upgrade to open it."
            )
        return cls(folder, manifest)

    @property
    def results(self) -> Path:
        return self.folder / "results.jsonl"

    def records(self) -> Iterator[Record]:
        return (record for _, record in self.located_records())

    def located_records(self) -> Iterator[tuple[int, Record]]:
        """Each record with its offset in the file. A last line that was cut short is left out."""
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
        for offset, record in self.run.located_records():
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
    """Lock the run. With `wanted`, start it if it is new, and refuse it if it was made with other settings."""
    if not wanted:
        Run.open(folder)
    with _plain_errors(f"Can't write to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / ".lock", blocking=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"Another process is writing to {folder}. Wait for it, or choose another --out.") from None
    try:
        yield Writer(_start_or_resume(folder, wanted) if wanted else Run.open(folder))
    finally:
        lock.release()


def _start_or_resume(folder: Path, wanted: Manifest) -> Run:
    new = Run(folder, wanted)
    has_results = new.results.is_file() and new.results.stat().st_size > 0
    old = Run.open(folder) if has_results or (folder / "run.json").exists() else None
    if not old or not has_results:  # a run that never got an answer, for a mistyped model say, has nothing to protect
        _replace(folder / "run.json", [json.dumps(wanted.model_dump(), indent=2).encode(), b"\n"])
        return new
    if differences := old.manifest.differences(wanted):
        raise InputError(f"{folder} holds a run with other settings: {'; '.join(differences)}. Choose another --out.")
    if old.manifest.endpoint != wanted.endpoint:
        log.warning("This run began at %s. Make sure that the same model is served here.", old.manifest.endpoint)
    return old


def _replace(path: Path, content: Iterable[bytes]) -> None:
    """All or nothing."""
    draft = path.with_name(f".{path.name}.new")
    with _plain_errors(f"Can't write to {path}", advice=True):
        try:
            with draft.open("wb") as file:
                file.writelines(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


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
