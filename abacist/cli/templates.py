"""`abacist templates`: keep, list and remove your own."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.syntax import Syntax

from abacist.cli.console import out, print_json, printable, show_line
from abacist.cli.last_answer import recall
from abacist.cli.options import Encoding, JsonFlag, option
from abacist.cli.setting_options import with_settings
from abacist.errors import InputError
from abacist.reading import place, read_text
from abacist.sandbox import Sandbox, SandboxSettings
from abacist.templates import Template, TemplateStore, read_templates
from abacist.templates.template import MAX_SOURCE_CHARACTERS, built_in

command = typer.Typer(no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME")]
Replace = Annotated[bool, option("--replace", "Replace a template of yours that has the same name.")]


@command.callback()
def templates() -> None:
    """Keep, list and remove templates: functions that the model calls for questions that recur."""


@command.command("list")
def list_all(as_json: JsonFlag = False) -> None:
    """List the built-in templates and your own."""
    rows = [_row(template, origin) for template, origin in _everything().values()]
    if as_json:
        print_json(rows)
    for row in [] if as_json else rows:
        show_line(row["signature"] + (" (yours)" if row["origin"] == "own" else ""), "bold")
        show_line(f"    {row['summary']}")


@command.command()
def show(name: Name, as_json: JsonFlag = False) -> None:
    """Print a template's file. Edit it and add it again to change it."""
    if name not in (known := _everything()):
        raise InputError(f"There is no template named {name}. See abacist templates list.")
    template, origin = known[name]
    if as_json:
        print_json(_row(template, origin) | {"source": template.source})
    elif out.is_terminal:
        out.print(Syntax(printable(template.source), "python", theme="ansi_dark", word_wrap=True))
    else:
        print(printable(template.source), end="")


@command.command()
@with_settings
def add(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Python, or - for standard input.")],
    sandbox: SandboxSettings,
    replace: Replace = False,
    encoding: Encoding = "utf-8",
    as_json: JsonFlag = False,
) -> None:
    """Keep each function of a file that has a docstring, once its examples have passed in the sandbox."""
    from abacist.agent.keeping import check_examples

    store, found = TemplateStore(), read_templates(read_text(file, MAX_SOURCE_CHARACTERS, encoding), place(file))
    with Sandbox(**sandbox.model_dump()) as opened:
        for template in found:
            store.check_room(template.name, replace=replace)
            check_examples(template, opened)
    for template in found:
        store.keep(template, replace=replace)
    _confirm(found, as_json)


@command.command()
@with_settings
def keep(name: Name, sandbox: SandboxSettings, replace: Replace = False, as_json: JsonFlag = False) -> None:
    """Keep the code of the last answer of `ask` or `chat`, with the question's numbers as parameters."""
    last = recall()
    with Sandbox(**sandbox.model_dump()) as opened:
        _confirm([keep_answer(name, last.question, last.blocks, opened, replace)], as_json)


@command.command()
def remove(name: Name, as_json: JsonFlag = False) -> None:
    """Remove one of your own."""
    if _everything().get(name, (None, "own"))[1] != "own":
        raise InputError(f"{name} is built in. --no-templates turns all templates off.")
    TemplateStore().remove(name)
    if as_json:
        print_json({"removed": name})
    else:
        show_line(f"Removed {name}.")


def keep_answer(name: str, question: str, blocks: Sequence[str], sandbox: Sandbox, replace: bool = False) -> Template:
    from abacist.agent.keeping import template_from

    store = TemplateStore()
    store.check_room(name, replace=replace)
    template = template_from(name, question, blocks, sandbox, [each for each, _ in _everything().values()])
    store.keep(template, replace=replace)
    return template


def describe_kept(template: Template) -> str:
    fixed = f"\n    Only for questions that also have: {', '.join(template.numbers)}" if template.numbers else ""
    return f"Kept {template.signature}\n    {template.summary}{fixed}"


def _everything() -> dict[str, tuple[Template, str]]:
    origins = {"built-in": built_in(), "own": TemplateStore().templates()}
    return {template.name: (template, origin) for origin in origins for template in origins[origin]}


def _row(template: Template, origin: str) -> dict[str, str]:
    return {"name": template.name, "origin": origin, "signature": template.signature, "summary": template.summary}


def _confirm(kept: list[Template], as_json: bool) -> None:
    if as_json:
        print_json([_row(template, "own") for template in kept])
    else:
        show_line("\n".join(map(describe_kept, kept)))
