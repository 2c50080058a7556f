"""Options that each have an `ABACIST_*` variable."""

from typing import Annotated, Any

import typer


def option(flag: str, help: str, **details: Any) -> Any:
    """For use in `Annotated`. `--base-url` can also be set as `ABACIST_BASE_URL`."""
    details.setdefault("envvar", "ABACIST_" + flag.split("/")[0].lstrip("-").replace("-", "_").upper())
    return typer.Option(flag, help=help, **details)


JsonFlag = Annotated[bool, option("--json", "Print JSON alone on standard output.")]
