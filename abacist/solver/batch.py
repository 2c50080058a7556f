"""Many problems, on every core, with the results in the order of the problems."""

import multiprocessing
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from abacist.solver.solution import Solution
from abacist.solver.solving import solve

_ROWS_WORTH_A_PROCESS = 40


def solve_rows(
    rows: Sequence[dict[str, Any]], settings: dict[str, Any], jobs: int | None = None
) -> Iterator[dict[str, Any]]:
    """`settings` are arguments for `solve`. A row's own `unknowns`, `domain` and `variable` come before them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = min(jobs or cores, len(rows) // _ROWS_WORTH_A_PROCESS)
    work = partial(_solve_row, settings)
    if processes < 2:
        yield from map(work, rows)
        return
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), initializer=_end_with_parent)
    try:
        yield from pool.map(work, rows, chunksize=8)
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    def wait(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, args=[multiprocessing.parent_process()], daemon=True).start()


def _solve_row(settings: dict[str, Any], row: dict[str, Any]) -> dict[str, Any]:
    own = {key: row[key] for key in ("unknowns", "domain", "variable") if row.get(key)}
    for key, value in {"input": row["input"], **own}.items():
        texts = value if isinstance(value, list) and key in ("input", "unknowns") else [value]
        if not all(isinstance(text, str) for text in texts):
            return {"id": row["id"], **Solution("invalid", error=f"{key!r} must be text.").to_dict()}
    return {"id": row["id"], **solve(row["input"], **settings | own).to_dict()}
