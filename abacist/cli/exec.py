"""`abacist exec`: run a Python file in the sandbox."""

from typing import Annotated

import typer

from abacist.cli.console import print_json
from abacist.cli.options import Encoding, Files, JsonFlag, SaveTo
from abacist.cli.result_view import DEFAULT_FOLDER, show_result
from abacist.cli.setting_options import with_settings
from abacist.reading import read_text
from abacist.sandbox import File, Sandbox, SandboxSettings
from abacist.sandbox.session import MAX_CODE_CHARACTERS


@with_settings
def command(
    script: Annotated[str, typer.Argument(metavar="FILE", help="A Python file, or - for standard input.")],
    sandbox: SandboxSettings,
    files: Files = None,
    save_to: SaveTo = DEFAULT_FOLDER,
    encoding: Encoding = "utf-8",
    as_json: JsonFlag = False,
) -> None:
    """Run a Python file in the sandbox."""
    code = read_text(script, MAX_CODE_CHARACTERS, encoding)
    given = [File.read(path, encoding) for path in files or ()]
    with Sandbox(**sandbox.model_dump()) as box:
        result = box.run(code, given)
        if as_json:
            print_json(result.to_dict())
        is_delivered = as_json or len(show_result(result, save_to)) == len(result.files)
    if result.status != "ok" or not is_delivered:
        raise typer.Exit(1)
