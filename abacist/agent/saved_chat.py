"""A conversation as a JSON file."""

import base64
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Base64Bytes, BaseModel, ValidationError

from abacist.agent.agent import Agent
from abacist.agent.conversation import Conversation
from abacist.agent.notebook import Notebook, NotebookState
from abacist.errors import InputError
from abacist.sandbox import File, Snapshot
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


class _Chat(_Header):
    messages: list[dict[str, Any]]
    files: list[_SavedFile]
    blocks: tuple[str, ...]
    # Version 1 has none of these.
    snapshot: _SavedSnapshot | None = None
    definitions: tuple[str, ...] = ()
    due: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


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
    chat = {
        "format": "abacist-chat",
        "version": VERSION,
        "messages": [message.to_dict() for message in conversation.history],
        "notices": state.notices,
        "definitions": state.definitions,
        "due": state.due,
        "blocks": state.blocks,
        "files": [file.to_dict() for file in conversation.notebook.files],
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
    return conversation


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
