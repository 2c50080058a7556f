"""Turn settings classes into options, so that each setting is described once and shared by every command."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from pydantic import SecretStr
from pydantic.fields import FieldInfo

from abacist.cli.console import show_progress
from abacist.cli.options import option
from abacist.settings import Settings


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter whose type is a `Settings` class by one option for each of its fields.

    Keys are left out, since a command line is visible to other users.
    """
    parameters = inspect.signature(command, eval_str=True).parameters.values()
    groups = {p.name: p.annotation for p in parameters if _is_settings(p.annotation)}

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        show_progress()
        for group, kind in groups.items():
            arguments[group] = kind(**{name: arguments.pop(f"{group}_{name}") for name in _option_fields(kind)})
        command(**arguments)

    expanded = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters if p.name not in groups]
    for group, kind in groups.items():
        expanded += [_parameter(group, name, field) for name, field in _option_fields(kind).items()]
    run.__signature__ = inspect.Signature(expanded)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in expanded}
    return run


def _is_settings(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Settings)


def _option_fields(kind: type[Settings]) -> dict[str, FieldInfo]:
    return {name: field for name, field in kind.model_fields.items() if SecretStr not in get_args(field.annotation)}


def _parameter(group: str, name: str, field: FieldInfo) -> inspect.Parameter:
    word = (field.alias or name).replace("_", "-")
    flag = f"--{word}/--no-{word}" if field.annotation is bool else f"--{word}"
    is_json = get_origin(field.annotation) is dict
    details = option(flag, field.description or "", rich_help_panel=group.capitalize(), metavar=None)
    return inspect.Parameter(
        f"{group}_{name}",
        inspect.Parameter.KEYWORD_ONLY,
        default="{}" if is_json else field.default,
        annotation=Annotated[str if is_json else field.annotation, details],
    )
