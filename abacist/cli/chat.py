"""`abacist chat`: questions that share their history and variables."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from abacist.agent import Agent, AgentSettings, Answer, Conversation
from abacist.agent.conversation import Checkpoint
from abacist.agent.jupyter import export_notebook
from abacist.agent.saved_chat import load_chat, save_chat
from abacist.cli.agent_options import open_agent
from abacist.cli.console import Waiting, err, printable, show_error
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
from abacist.storage import write_file

log = logging.getLogger(__name__)

HELP = (
    "Commands: /file PATH, /retry, /undo, /export FILE, /save FILE, /load FILE, /keep NAME, /reset, /help, /quit.\n"
    "Ctrl-C stops an answer; Ctrl-D leaves."
)
DEFAULT_NOTEBOOK = "abacist-chat.ipynb"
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


class _OwnFile:
    def __init__(self, path: Path) -> None:
        self.path, self._version = path, _version(path)

    @property
    def is_unchanged(self) -> bool:
        return _version(self.path) == self._version


class _Chat:
    def __init__(self, agent: Agent, conversation: Conversation, folder: Path) -> None:
        self._agent = agent
        self._conversation = conversation
        self._folder = folder
        self._last: tuple[str, Answer] | None = None
        self._own_file: _OwnFile | None = None
        """Where this conversation was last saved or loaded."""
        self._own_notebooks: list[_OwnFile] = []
        self._before: tuple[Checkpoint, str, int] | None = None
        """The conversation before the last question, that question, and how often it has been tried again."""

    def handle(self, line: str) -> None:
        if not line.startswith("/"):
            self._ask(line)
            return
        word, argument, *_ = [*line.split(maxsplit=1), ""]
        commands: dict[str, Callable[[str], None]] = {
            "/file": self._attach,
            "/retry": lambda _: self._retry(),
            "/undo": lambda _: self._undo(),
            "/export": self._export,
            "/save": self._save,
            "/load": self._load,
            "/keep": self._keep,
            "/reset": lambda _: self._reset(),
            "/help": lambda _: _say(HELP),
        }
        if word.lower() not in commands:
            raise InputError(f"There is no command {word}. {HELP}")
        commands[word.lower()](argument.strip("\"'"))

    def _ask(self, question: str, retries: int = 0) -> None:
        self._last = None
        with Waiting() as waiting:
            self._before = self._conversation.checkpoint(), question, retries
            with self._conversation.stream(question, retries=retries) as steps:
                self._last = question, show_steps(steps, self._folder, waiting)
        remember(*self._last)

    def _retry(self) -> None:
        question, retries = self._go_back()
        self._ask(question, retries + 1)

    def _undo(self) -> None:
        self._go_back()
        _say("The last question is forgotten, and the variables are as they were before it.")

    def _go_back(self) -> tuple[str, int]:
        """Files that were attached since stay."""
        if not self._before:
            raise InputError("There is no question to go back to.")
        (checkpoint, question, retries), self._before, self._last = self._before, None, None
        self._conversation.go_back(replace(checkpoint, files=self._conversation.notebook.files))
        return question, retries

    def _attach(self, name: str) -> None:
        if name:
            # A file that is dragged into a terminal comes with a backslash before each space.
            path = _path(name if os.path.lexists(_path(name)) else re.sub(r"\\(\W)", r"\1", name))
            self._conversation.add_files(path)
        names = ", ".join(file.name for file in self._conversation.notebook.files)
        _say(f"Attached: {names}." if names else "No file is attached. Give one with /file PATH.")

    def _export(self, name: str) -> None:
        """Jupyter keeps any mark that could be put in a notebook, so only an unchanged one is known to be ours."""
        notebook = export_notebook(self._conversation.turns)
        own = [each.path for each in self._own_notebooks if each.is_unchanged]
        path = _path(name) if name else own[-1] if own else _free(DEFAULT_NOTEBOOK)
        if not (os.path.lexists(path) or path.suffix):
            path = Path(f"{path}.ipynb")
        if os.path.lexists(path) and os.path.realpath(path) not in map(os.path.realpath, own):
            raise InputError(f"{path} exists, and is not as this chat exported it. Choose another name.")
        write_file(path, notebook)
        self._own_notebooks.append(_OwnFile(path))
        _say(f"Exported {path}.")

    def _save(self, name: str) -> None:
        path = _path(name) if name else self._unchanged_own_file() or _free(DEFAULT_FILE)
        notices = save_chat(self._conversation, path)
        self._own_file = _OwnFile(path)
        _say(" ".join([f"Saved {path}.", *notices]))

    def _load(self, name: str) -> None:
        path = _path(name) if name else self._unchanged_own_file() or _latest_default()
        self._switch(load_chat(self._agent, path))
        self._own_file = _OwnFile(path)
        notices = self._conversation.notebook.state().notices
        _say(" ".join([f"Loaded {path}, with {len(self._conversation.history)} messages.", *notices]))

    def _unchanged_own_file(self) -> Path | None:
        return self._own_file.path if self._own_file and self._own_file.is_unchanged else None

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
        self._conversation, self._own_file, self._own_notebooks, self._before = conversation, None, [], None


def _path(name: str) -> Path:
    if "\0" in name:
        raise InputError("A file's name can't hold a null character.")
    return Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises if ~name is nobody's home)


def _free(name: str) -> Path:
    return Path(safe_name(name, {path.name for path in _numbered(name)}))


def _latest_default() -> Path:
    saved = filter(Path.is_file, _numbered(DEFAULT_FILE))
    return max(saved, key=lambda path: path.stat().st_mtime_ns, default=Path(DEFAULT_FILE))


def _numbered(name: str) -> list[Path]:
    return [*Path().glob(name), *Path().glob(name.replace(".", "-[0-9]*."))]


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
