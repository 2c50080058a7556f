"""`abacist exec`: run a Python file in the sandbox."""

import importlib.util
import sys
from pathlib import Path
from typing import Annotated

import typer

from abacist.cli.console import print_json
from abacist.cli.options import JsonFlag, option
from abacist.cli.result_view import DEFAULT_FOLDER, show_result
from abacist.cli.setting_options import with_settings
from abacist.errors import InputError
from abacist.sandbox import File, Sandbox, SandboxSettings
from abacist.sandbox.session import MAX_CODE_CHARACTERS


@with_settings
def command(
    script: Annotated[str, typer.Argument(metavar="FILE", help="A Python file, or - for standard input.")],
    sandbox: SandboxSettings,
    files: Annotated[list[Path] | None, option("--file", "A file for the code's working folder. Repeatable.")] = None,
    save_to: Annotated[Path, option("--save-to", "Where plots and written files are saved.")] = DEFAULT_FOLDER,
    as_json: JsonFlag = False,
) -> None:
    """Run a Python file in the sandbox."""
    code = _read_code(script)
    given = [File.read(path) for path in files or ()]
    with Sandbox(**sandbox.model_dump()) as box:
        result = box.run(code, given)
        if as_json:
            print_json(result.to_dict())
        else:
            show_result(result, save_to)
    if result.status != "ok":
        raise typer.Exit(1)


def _read_code(script: str) -> str:
    name = "Standard input" if script == "-" else script
    source = sys.stdin.buffer.read(MAX_CODE_CHARACTERS + 1) if script == "-" else File.read(script).data
    if len(source) > MAX_CODE_CHARACTERS:
        raise InputError(f"{name} is larger than the limit of {MAX_CODE_CHARACTERS // 2**20} MiB for code.")
    try:
        code = importlib.util.decode_source(source)  # as Python would: UTF-8, with a BOM or a coding line honoured
    except (SyntaxError, UnicodeError, LookupError):
        code = None
    if code is None or "\0" in code:
        raise InputError(f"{name} isn't UTF-8 text. Save it as UTF-8.")
    return code
