"""`abacist doctor`: check the sandbox and the model, and list the caches."""

from collections.abc import Callable
from typing import Any

import typer

from abacist.agent import AgentSettings
from abacist.cli.console import out, print_json, printable
from abacist.cli.options import JsonFlag
from abacist.cli.setting_options import with_settings
from abacist.errors import AbacistError
from abacist.models.loading import embedded_name
from abacist.paths import cache_dir
from abacist.sandbox import Sandbox, SandboxSettings
from abacist.storage import size_of


@with_settings
def command(agent: AgentSettings, sandbox: SandboxSettings, as_json: JsonFlag = False) -> None:
    """Check Docker, the image, the limits really in force and the model."""
    checks = {
        "sandbox": _attempt(lambda: _sandbox(sandbox)),
        "model": _attempt(lambda: _model(agent)),
        "caches": _attempt(_caches),
    }
    if as_json:
        print_json(checks)
    else:
        for name, check in checks.items():
            _show(name, check)
    raise typer.Exit(0 if all(check["ok"] for check in checks.values()) else 2)


def _attempt(check: Callable[[], dict[str, str]]) -> dict[str, Any]:
    try:
        return {"ok": True, "facts": check()}
    except AbacistError as error:
        return {"ok": False, "facts": {"problem": str(error)}}


def _sandbox(settings: SandboxSettings) -> dict[str, str]:
    with Sandbox(**settings.model_dump()) as sandbox:
        report = sandbox.check()
    return {"back end": report.backend, "image": report.image or "none", **report.limits}


def _model(settings: AgentSettings) -> dict[str, str]:
    if (name := embedded_name(settings)) is not None:
        from abacist.models.local import check_embedded

        return check_embedded(name, settings)

    from abacist.models.endpoint import check_endpoint

    return check_endpoint(settings)


def _caches() -> dict[str, str]:
    files = (path for path in sorted(cache_dir().glob("*/*")) if not path.name.startswith("."))
    sizes = {str(path.relative_to(cache_dir())): f"{size_of(path) / 1e6:,.0f} MB" for path in files}
    return {"folder": f"{cache_dir()} (safe to delete)", **sizes}


def _show(name: str, check: dict[str, Any]) -> None:
    out.print(f"{'✓' if check['ok'] else '✗'} {name.capitalize()}", style="bold green" if check["ok"] else "bold red")
    for fact, value in check["facts"].items():
        out.print(printable(f"    {fact}: {value}"))
