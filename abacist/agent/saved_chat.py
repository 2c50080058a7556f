"""A conversation as a JSON file."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from abacist.agent.agent import Agent
from abacist.agent.conversation import Conversation
from abacist.errors import InputError
from abacist.models.protocol import Message
from abacist.reading import read_text
from abacist.sandbox import File
from abacist.storage import replacing

VERSION = 1
MAX_CHARACTERS = 256 * 2**20


class _Header(BaseModel):
    format: Literal["abacist-chat"]
    version: int


class _SavedFile(BaseModel):
    name: str
    base64: str


class _Chat(_Header):
    messages: list[Message]
    blocks: list[str]
    files: list[_SavedFile]


def save_chat(conversation: Conversation, path: Path) -> None:
    """An earlier chat at the path is replaced; any other file is left alone."""
    if path.exists():
        try:
            _Header.model_validate_json(read_text(path, max_characters=MAX_CHARACTERS))
        except (ValidationError, InputError):
            raise InputError(f"{path} exists and is not a saved chat. Choose another name.") from None
    chat = {
        "format": "abacist-chat",
        "version": VERSION,
        "messages": [asdict(message) for message in conversation.history],
        "blocks": [*conversation.notebook.definitions, *conversation.notebook.blocks],
        "files": [file.to_dict() for file in conversation.notebook.files],
    }
    try:
        with replacing(path) as draft:
            draft.write_text(json.dumps(chat, indent=1, ensure_ascii=False), encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from None


def load_chat(agent: Agent, path: Path) -> Conversation:
    """Its variables come back at the next block, when the saved blocks run again in the sandbox."""
    text = read_text(path, max_characters=MAX_CHARACTERS)
    try:
        if (version := _Header.model_validate_json(text).version) > VERSION:
            raise InputError(f"{path} has format version {version}. Upgrade Abacist to open it.")
        chat = _Chat.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path} is not a saved chat: {' '.join(map(str, fault['loc']))} {fault['msg']}") from None
    conversation = agent.conversation(chat.messages, [File.from_dict(file.model_dump()) for file in chat.files])
    conversation.notebook.blocks = chat.blocks
    return conversation
