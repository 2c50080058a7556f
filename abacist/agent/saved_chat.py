"""A conversation as a JSON file."""

import base64
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Base64Bytes, BaseModel, NonNegativeInt, ValidationError

from abacist.agent.agent import Agent
from abacist.agent.conversation import Conversation
from abacist.agent.notebook import Notebook, NotebookState
from abacist.agent.steps import Code, Query, Ran, Text
from abacist.agent.turn import Entry, Turn
from abacist.errors import InputError
from abacist.formulas import fenced
from abacist.sandbox import File, Result, Snapshot
from abacist.sandbox.result import Status
from abacist.storage import check_version, write_file

VERSION = 2
MAX_BYTES = 2**30

_RUNS_AGAIN = (
    "This chat was saved without its variables, so its code runs again to make them. "
    "Any that came from random numbers, the clock or a block that ran out of time may differ from what was shown."
)


class _Header(BaseModel):
    format: Literal["abacist-chat"]
    version: int


class _SavedFile(BaseModel):
    name: str
    base64: str


class _SavedSnapshot(BaseModel):
    base64: Base64Bytes
    libraries: tuple[str, ...]


class _SavedEntry(BaseModel):
    kind: Literal["text", "code", "sql", "result"]
    text: str = ""
    code: str = ""
    status: Status = "ok"
    stdout: str = ""
    stderr: str = ""
    value: str | None = None
    assigned: str | None = None
    files: list[_SavedFile] = []
    state_lost: bool = False
    seconds: float = 0.0

    def read(self) -> Entry:
        if self.kind == "result":
            return Ran.of(Result.from_dict(self.model_dump()))
        return Text(self.text) if self.kind == "text" else Code(self.code) if self.kind == "code" else Query(self.code)


class _SavedTurn(BaseModel):
    question: str
    work: list[_SavedEntry]
    files: list[NonNegativeInt]
    definitions: tuple[str, ...]
    ending: str


class _Chat(_Header):
    messages: list[dict[str, Any]]
    files: list[_SavedFile]
    blocks: tuple[str, ...]
    # Version 1 has none of these.
    snapshot: _SavedSnapshot | None = None
    definitions: tuple[str, ...] = ()
    due: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    turns: list[_SavedTurn] = []
    earlier_files: list[_SavedFile] = []


def save_chat(conversation: Conversation, path: Path) -> tuple[str, ...]:
    """Return notices of what it lacks. An earlier chat at the path is replaced; any other file is left alone."""
    if _is_taken(path):
        try:
            version = _Header.model_validate_json(_read(path)).version
        except (ValidationError, InputError):
            raise InputError(f"{path} exists and is not a saved chat. Choose another name.") from None
        if version > VERSION:
            raise InputError(f"{path} is a chat that a later release of Abacist saved. Choose another name.")
    state = conversation.notebook.state()
    snapshot = state.snapshot and {
        "libraries": state.snapshot.libraries,
        "base64": base64.b64encode(state.snapshot.data).decode(),
    }
    files = conversation.notebook.files
    places = {file: place for place, file in enumerate(files)}
    turns = [_turn_as_dict(turn, places) for turn in conversation.turns]
    chat = {
        "format": "abacist-chat",
        "version": VERSION,
        "messages": [message.to_dict() for message in conversation.history],
        "notices": state.notices,
        "definitions": state.definitions,
        "due": state.due,
        "blocks": state.blocks,
        "files": [file.to_dict() for file in files],
        "turns": turns,
        "earlier_files": [file.to_dict() for file in list(places)[len(files) :]],
        "snapshot": snapshot,
    }
    data = json.dumps(chat, indent=1, ensure_ascii=False).encode(errors="replace")
    if len(data) > MAX_BYTES:
        raise InputError(f"With its files and variables, the chat is larger than the limit of {MAX_BYTES >> 30} GiB.")
    write_file(path, data)
    return state.notices


def load_chat(agent: Agent, path: Path) -> Conversation:
    """Its variables come back at the next block, inside the sandbox."""
    data = _read(path)
    try:
        check_version(path, _Header.model_validate_json(data).version, VERSION)
        chat = _Chat.model_validate_json(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path} is not a saved chat: {' '.join(map(str, fault['loc']))} {fault['msg']}") from None
    files = [File.from_dict(file.model_dump()) for file in chat.files]
    snapshot = Snapshot(chat.snapshot.base64, chat.snapshot.libraries) if chat.snapshot else None
    notices = (_RUNS_AGAIN,) if chat.version == 1 and chat.blocks else chat.notices
    conversation = agent.conversation(chat.messages, files)
    state = NotebookState(snapshot, chat.definitions, chat.due, chat.blocks, notices)
    conversation.notebook = Notebook(agent.sandbox, files, state)
    every_file = [*files, *(File.from_dict(file.model_dump()) for file in chat.earlier_files)]
    if any(place >= len(every_file) for turn in chat.turns for place in turn.files):
        raise InputError(f"{path} is not a saved chat: a turn has a file that the chat lacks.")
    conversation.turns = [_read_turn(turn, every_file) for turn in chat.turns] or _turns_of_version_1(chat, files)
    return conversation


def _turn_as_dict(turn: Turn, places: dict[File, int]) -> dict[str, Any]:
    """A file is saved once, and `places` gains those that it lacks."""
    return {
        "question": turn.question,
        "work": [entry.to_dict() for entry in turn.entries],
        "files": [places.setdefault(file, len(places)) for file in turn.files],
        "definitions": turn.definitions,
        "ending": turn.ending,
    }


def _read_turn(turn: _SavedTurn, files: list[File]) -> Turn:
    work, given = tuple(entry.read() for entry in turn.work), tuple(files[place] for place in turn.files)
    return Turn(turn.question, work, given, turn.definitions, turn.ending)


def _turns_of_version_1(chat: _Chat, files: list[File]) -> list[Turn]:
    """It has the messages and the code, but not which goes with which, nor whether a block failed."""
    said = [Text(fenced(f"{each['role']}: {each.get('content') or ''}", "text")) for each in chat.messages]
    blocks = [step for block in chat.blocks for step in (Code(block), Ran("error"))]
    return [Turn("Those of an earlier chat.", (*said, *blocks), tuple(files))] if said else []


def _is_taken(path: Path) -> bool:
    try:
        return path.exists()
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from None


def _read(path: Path) -> bytes:
    """As bytes, since a file in it makes one very long line."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than a saved chat can be, which is {MAX_BYTES >> 30} GiB.")
        return path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
