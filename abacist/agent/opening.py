"""What the model is shown before it first replies: the system prompt, examples, history and the question."""

import unicodedata
from collections.abc import Sequence

from abacist.agent.models.protocol import Message
from abacist.agent.settings import Mode
from abacist.agent.transcript import Transcript
from abacist.prompts import Prompts
from abacist.sandbox import File

PREVIEW_LINES = 5
PREVIEW_WIDTH = 200
_MATHS_SCRIPTS = {"GREEK", "MATHEMATICAL", "DOUBLE-STRUCK", "FULLWIDTH", "MICRO", "SUPERSCRIPT", "MODIFIER", "SCRIPT"}


def opening(
    question: str, history: Sequence[Message], files: Sequence[File], prompts: Prompts, mode: Mode
) -> Transcript:
    instructions = [message.content for message in history if message.role == "system"]
    system = Message("system", "\n\n".join([prompts.render("system", mode=mode), *instructions]))
    examples = map(Message.of, prompts.turns("examples", mode=mode))
    turns = tuple(message for message in history if message.role != "system")
    previews = [{"name": file.name, "start": _first_lines(file)} for file in files]
    asked = prompts.render("question", question=question, files=previews, mode=mode, language=_language(question))
    return Transcript((system, *examples), turns, Message("user", asked))


def _first_lines(file: File) -> str:
    """Empty for a file that isn't text."""
    start = file.data[:4096].decode("utf-8-sig", errors="replace")
    lines = [line[:PREVIEW_WIDTH] for line in start.splitlines() if line.strip()]
    return "" if "\0" in start else "\n".join(lines[:PREVIEW_LINES])


def _language(question: str) -> str | None:
    """`chinese`, `other`, or None if it could be English. After English examples, a small model needs telling."""
    letters = (each for each in set(question) if each.isalpha() and not each.isascii())
    scripts = {unicodedata.name(letter, "?").split()[0] for letter in letters} - _MATHS_SCRIPTS
    return "chinese" if scripts == {"CJK"} else "other" if scripts else None
