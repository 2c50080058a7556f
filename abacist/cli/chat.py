"""`abacist chat`: questions that share their history and variables."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from abacist.agent import Agent, AgentSettings, Answer, Conversation
from abacist.agent.saved_chat import load_chat, save_chat
from abacist.cli.agent_options import open_agent
from abacist.cli.console import err, printable, show_error
from abacist.cli.last_answer import remember
from abacist.cli.options import Files, SaveTo
from abacist.cli.result_view import DEFAULT_FOLDER
from abacist.cli.setting_options import with_settings
from abacist.cli.step_view import show_steps
from abacist.cli.templates import describe_kept, keep_answer
from abacist.errors import AbacistError, InputError
from abacist.paths import data_dir
from abacist.reading import read_lines
from abacist.sandbox import SandboxSettings
from abacist.sandbox.file import safe_name

log = logging.getLogger(__name__)

HELP = "Commands: /save FILE, /load FILE, /keep NAME, /reset, /help, /quit. Ctrl-C stops an answer; Ctrl-D leaves."
DEFAULT_FILE = "abacist-chat.json"


@with_settings
def command(
    agent: AgentSettings, sandbox: SandboxSettings, files: Files = None, save_to: SaveTo = DEFAULT_FOLDER
) -> None:
    """Chat, keeping the conversation and its variables."""
    with open_agent(agent, sandbox) as asked:
        chat = _Chat(asked, asked.conversation(files=files or ()), save_to)
        _say(HELP)
        for line in filter(None, map(str.strip, _lines(agent.encoding))):
            if line.lower() in ("/quit", "/exit"):
                break
            try:
                chat.handle(line)
            except KeyboardInterrupt:
                _say("Stopped.")
            except AbacistError as error:
                show_error(str(error))
            except BrokenPipeError:
                raise
            except Exception as error:  # A fault of ours must not cost the user an unsaved chat.
                log.debug("A line of the chat failed", exc_info=True)
                show_error(f"That failed unexpectedly ({type(error).__name__}: {error}). The chat is still here.")


class _Chat:
    def __init__(self, agent: Agent, conversation: Conversation, folder: Path) -> None:
        self._agent = agent
        self._conversation = conversation
        self._folder = folder
        self._last: tuple[str, Answer] | None = None
        self._own_file: tuple[Path, object] | None = None
        """Where this conversation was last saved or loaded, and that file's version."""

    def handle(self, line: str) -> None:
        if not line.startswith("/"):
            self._last = None
            with self._conversation.stream(line) as steps:
                self._last = line, show_steps(steps, self._folder)
            remember(*self._last)
            return
        word, argument, *_ = [*line.split(maxsplit=1), ""]
        commands: dict[str, Callable[[str], None]] = {
            "/save": self._save,
            "/load": self._load,
            "/keep": self._keep,
            "/reset": lambda _: self._reset(),
            "/help": lambda _: _say(HELP),
        }
        if word.lower() not in commands:
            raise InputError(f"There is no command {word}. {HELP}")
        commands[word.lower()](argument.strip("\"'"))

    def _save(self, name: str) -> None:
        path = _path(name) if name else self._unchanged_own_file() or _free_default()
        notices = save_chat(self._conversation, path)
        self._own_file = path, _version(path)
        _say(" ".join([f"Saved {path}.", *notices]))

    def _load(self, name: str) -> None:
        path = _path(name) if name else self._unchanged_own_file() or _latest_default()
        self._switch(load_chat(self._agent, path))
        self._own_file = path, _version(path)
        notices = self._conversation.notebook.state().notices
        _say(" ".join([f"Loaded {path}, with {len(self._conversation.history)} messages.", *notices]))

    def _unchanged_own_file(self) -> Path | None:
        return self._own_file[0] if self._own_file and _version(self._own_file[0]) == self._own_file[1] else None

    def _keep(self, name: str) -> None:
        if not self._last:
            raise InputError("There is no answer to keep. Ask a question first.")
        question, answer = self._last
        if self._agent.sandbox.settings.pool_size == 1:
            self._conversation.notebook.release()  # The trial needs the container.
        _say(describe_kept(keep_answer(name, question, answer.code, self._agent.sandbox)))

    def _reset(self) -> None:
        self._switch(self._agent.conversation(files=self._conversation.notebook.files))
        _say("The conversation and its variables are forgotten.")

    def _switch(self, conversation: Conversation) -> None:
        self._conversation.notebook.discard()
        self._conversation, self._own_file = conversation, None


def _path(name: str) -> Path:
    if "\0" in name:
        raise InputError("A file's name can't hold a null character.")
    return Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises if ~name is nobody's home)


def _free_default() -> Path:
    return Path(safe_name(DEFAULT_FILE, {path.name for path in _defaults()}))


def _latest_default() -> Path:
    return max(filter(Path.is_file, _defaults()), key=lambda path: path.stat().st_mtime_ns, default=Path(DEFAULT_FILE))


def _defaults() -> list[Path]:
    return [*Path().glob(DEFAULT_FILE), *Path().glob(DEFAULT_FILE.replace(".", "-[0-9]*."))]


def _version(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


def _lines(encoding: str) -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from read_lines("-", encoding)
        return
    from prompt_toolkit import PromptSession
    from prompt_toolkit.history import FileHistory, History, InMemoryHistory

    history: History = InMemoryHistory()
    with suppress(OSError):
        data_dir().mkdir(parents=True, exist_ok=True)
        (path := data_dir() / "chat-history").touch(mode=0o600)
        history = FileHistory(path)
    prompt: PromptSession[str] = PromptSession("\n> ", history=history)
    with suppress(EOFError):
        while True:
            with suppress(KeyboardInterrupt):
                yield prompt.prompt()


def _say(text: str) -> None:
    err.print(printable(text), style="dim")
