"""Show what a block of code did, and save the files that it returned."""

import os
from pathlib import Path

from abacist.cli.console import err, out, printable
from abacist.sandbox.file import File, safe_name
from abacist.sandbox.result import Result
from abacist.storage import replacing

DEFAULT_FOLDER = Path("abacist-files")


def show_result(result: Result, folder: Path = DEFAULT_FOLDER) -> list[Path]:
    """Return where the files were saved."""
    for text in (result.stdout, result.value or result.assigned):
        if text:
            out.out(printable(text).removesuffix("\n"))
    if result.stderr:
        err.out(printable(result.stderr).removesuffix("\n"), style="yellow" if result.status == "ok" else "red")
    saved = []
    for file in result.files:
        try:
            saved.append(save_file(file, folder))
            err.print(printable(f"Saved {saved[-1]}"), style="green")
        except OSError as error:
            err.print(printable(f"Couldn't save {file.name} in {folder}: {error.strerror}."), style="red")
    return saved


def save_file(file: File, folder: Path) -> Path:
    """All of it or nothing. Nothing is overwritten: a name that is in use gets a number."""
    folder.mkdir(parents=True, exist_ok=True)
    taken = set(os.listdir(folder))  # noqa: PTH208
    while True:
        path = folder / safe_name(file.name, taken)
        try:
            with replacing(path) as draft:
                draft.write_bytes(file.data)
                path.touch(exist_ok=False)
        except FileExistsError:  # made just now, or named in another letter case
            taken.add(path.name)
        else:
            return path
