"""The two output streams, and what makes untrusted text safe to put on them."""

import json
import logging
import re
import time
from typing import Any, Self

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner

# Markup is off: brackets in a question or a reply are text.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, so that text from a user or a model can't drive the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def show_line(text: str, style: str | None = None) -> None:
    out.print(printable(text), style=style)


def show_error(message: str) -> None:
    err.print(f"error: {printable(message)}", style="red")


class Waiting:
    """A spinner and a count of seconds, on standard error if that is a terminal. It leaves nothing behind."""

    def __init__(self) -> None:
        self._live: Live | None = None
        self._spinner = Spinner("dots" if err.encoding.startswith("utf") else "line", style="cyan")

    def start(self, label: str = "Working") -> None:
        if self._live or not err.is_terminal:
            return
        began = time.monotonic()

        def frame() -> Spinner:
            self._spinner.update(text=f"{label}, {time.monotonic() - began:.0f} s")
            return self._spinner

        self._live = Live(
            get_renderable=frame, console=err, transient=True, refresh_per_second=8, redirect_stdout=False
        )
        self._live.start()

    def stop(self) -> None:
        if self._live:
            self._live.stop()
        self._live = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class _ProgressHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(printable(record.getMessage()), style="dim" if record.levelno <= logging.INFO else "yellow")


def show_progress() -> None:
    """Put the library's log, which is how it tells of downloads and builds, on standard error."""
    logger = logging.getLogger("abacist")
    logger.setLevel(logging.INFO)
    logger.handlers = [_ProgressHandler()]
    logger.propagate = False
