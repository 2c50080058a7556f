"""The `abacist` command. Each subcommand is the `command` of the module with its name."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from abacist.errors import AbacistError, MissingExtraError

COMMANDS = (
    *("ask", "chat", "solve", "check", "exec", "templates"),
    *("grade", "eval", "report", "export", "serve", "mcp", "train", "doctor"),
)


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

    @app.callback()
    def abacist(
        version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
    ) -> None:
        """Answer maths questions by computing instead of guessing."""

    for name in names:
        module = import_module(f"abacist.cli.{name}")
        if isinstance(module.command, typer.Typer):
            app.add_typer(module.command, name=name)
        else:
            settings, cls = getattr(module, "CONTEXT_SETTINGS", None), getattr(module, "COMMAND_CLASS", None)
            app.command(name, cls=cls, context_settings=settings)(module.command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"abacist {version('abacist')}")
        raise typer.Exit


def _tune_for_a_short_run() -> None:
    """Imports make many objects and little garbage, so looking for it would take a third of the whole run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or each of NumPy's idle threads spins for 0.1 s


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal can show maths.
    # Loading only the command that was asked for keeps start-up short.
    wanted = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    if wanted in (("solve",), ("check",)):
        _tune_for_a_short_run()
    try:
        build_app(() if sys.argv[1:] == ["--version"] else wanted or COMMANDS)(prog_name="abacist")
    except AbacistError as error:
        _fail(error)
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        _fail(MissingExtraError("torch", "This command"))


def _fail(error: AbacistError) -> None:
    from abacist.cli.console import show_error

    show_error(str(error))
    sys.exit(2)
