"""Read the rows of a Parquet file, as the Hugging Face hub publishes data sets."""

import functools
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from abacist.errors import InputError
from abacist.worker import WorkerError, WorkerMemoryError, run_in_worker

MAX_MEMORY_MB = 4096
MAX_SECONDS = 120


def is_parquet(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4) == b"PAR1" or path.suffix.lower() == ".parquet"
    return False


def read_parquet(path: Path) -> list[dict[str, Any]]:
    return _remembered(path, path.stat().st_mtime_ns)


@functools.lru_cache(maxsize=1)  # a run passes over its questions several times
def _remembered(path: Path, _modified: int) -> list[dict[str, Any]]:
    """In the worker, since the reader panics on a damaged file, and a small file may unpack to any size."""
    try:
        return run_in_worker(_read, str(path.resolve()), timeout=MAX_SECONDS, memory_mb=MAX_MEMORY_MB)
    except WorkerMemoryError:
        raise InputError(f"{path} unpacks to more than {MAX_MEMORY_MB:,} MB. Save a part of it.") from None
    except WorkerError:
        raise InputError(f"{path} is not a whole Parquet file. If git cloned it, run `git lfs pull`.") from None


def _read(path: str) -> list[dict[str, Any]]:
    from arro3.core import DataType
    from arro3.io import read_parquet

    try:
        batches = read_parquet(path)
        schema = batches.schema
        rows = [row for batch in batches for row in batch.to_struct_array().to_pylist()]
    except MemoryError:
        raise
    except Exception as error:  # the reader raises plain Exception
        raise InputError(f"{path} can't be read as Parquet: {error}") from None
    labels = _class_labels(schema.metadata_str.get("huggingface", ""))
    singles = [name for name in schema.names if DataType.is_float32(schema.field(name).type)]
    for row in rows:
        row |= {name: names.get(row[name]) for name, names in labels.items() if name in row}
        row |= {name: float(f"{row[name]:.7g}") for name in singles if row[name] and not row[name].is_integer()}
    return rows


def _class_labels(metadata: str) -> dict[str, dict[int, str]]:
    """The hub stores a letter such as MMLU's answer as a number, with the letters in the file's metadata."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        features = json.loads(metadata)["info"]["features"]
        return {name: dict(enumerate(kind["names"])) for name, kind in features.items() if "names" in kind}
    return {}
