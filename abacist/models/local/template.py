"""A model's chat template, which turns messages into the text that the model was trained on."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NoReturn, Protocol

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from abacist.errors import ContextOverflowError, SetupError
from abacist.models.messages import Message

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
MIN_ROOM = 16
TOP_K, TOP_P = 40, 0.95
# Some templates tell the model the date. Today's would spoil caches, and make runs unrepeatable.
DATE = datetime(2025, 7, 8)


class Vocabulary(Protocol):
    bos: str
    eos: str

    def controls(self, text: str) -> set[str]:
        """The control tokens, such as the end of a turn, that a text would be read to hold."""


class ChatTemplate:
    def __init__(self, source: str | None, think: bool, vocabulary: Vocabulary) -> None:
        self._source = source or CHATML
        self._controls = vocabulary.controls
        self._values = {"enable_thinking": think, "bos_token": vocabulary.bos, "eos_token": vocabulary.eos}
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.globals.update(raise_exception=_refuse, strftime_now=DATE.strftime)
        # The generation tag only marks what to train on, so a block that does nothing can stand in for it.
        plain = re.sub(r"(\{%-?\s*(?:end)?)generation(\s*-?%\})", r"\1with\2", self._source)
        try:
            self._template = environment.from_string(plain)
        except jinja2.TemplateError as error:
            raise SetupError(f"The model's chat template can't be read: {error}") from None

    def prompt(self, messages: Sequence[Message]) -> str:
        """Ends where the model is to write: in a new turn, or at the end of its unfinished one."""
        if messages[-1].role == "assistant":
            return self._render(messages[:-1], reply=True) + self.as_text(messages[-1].content)
        return self._render(messages, reply=True)

    def start(self, messages: Sequence[Message]) -> str:
        """What a prompt that opens with these messages is likely to open with."""
        return self._render([*messages, Message("user", "")], reply=False)

    def _render(self, messages: Sequence[Message], reply: bool) -> str:
        turns = [{"role": message.role, "content": self.as_text(message.content)} for message in messages]
        try:
            return self._template.render(messages=turns, add_generation_prompt=reply, **self._values)
        except jinja2.TemplateError as error:
            raise SetupError(f"The model's chat template refuses this conversation: {error}") from None

    def as_text(self, content: str) -> str:
        """Break up control tokens with a zero-width space, so that no question or output can end a turn."""
        for token in self._controls(content):
            content = content.replace(token, f"{token[0]}\u200b{token[1:]}")
        return content


def room_after(prompt: Sequence[int], context_tokens: int) -> int:
    if len(prompt) + MIN_ROOM > context_tokens:
        raise ContextOverflowError(
            f"The conversation has {len(prompt):,} tokens, and the context holds {context_tokens:,}. "
            "Shorten the question, or raise --context-tokens."
        )
    return context_tokens - len(prompt)


def common_length(a: Sequence[int], b: Sequence[int]) -> int:
    return next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def is_thinking(reply: str) -> bool:
    """A stop string doesn't count until the thinking is over."""
    return reply.rfind("<think>") > reply.rfind("</think>")


def _refuse(reason: str) -> NoReturn:
    raise jinja2.TemplateError(reason)
