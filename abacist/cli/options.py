"""Options that each have an `ABACIST_*` variable."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(flag: str, help: str, **details: Any) -> Any:
    """For use in `Annotated`. `--base-url` can also be set as `ABACIST_BASE_URL`."""
    details.setdefault("envvar", "ABACIST_" + flag.split("/")[0].lstrip("-").replace("-", "_").upper())
    return typer.Option(flag, help=help, **details)


JsonFlag = Annotated[bool, option("--json", "Print JSON alone on standard output.")]
Files = Annotated[list[Path] | None, option("--file", "A file for the code's working folder. Repeatable.")]
SaveTo = Annotated[Path, option("--save-to", "Where plots and written files are saved.")]
Encoding = Annotated[str, option("--encoding", "The encoding of your text files, such as gbk or cp1252.")]
