"""The agent's steps as Markdown, for programs that take only text."""

import re
from itertools import pairwise

from abacist.agent.shortcut import working
from abacist.agent.steps import (
    Answer,
    Called,
    Checked,
    Code,
    Critique,
    Delta,
    Query,
    Ran,
    Remark,
    Solved,
    Step,
    Text,
    Votes,
)
from abacist.agent.transcript import cut_middle
from abacist.formulas import fenced
from abacist.sandbox import File, Result

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
OUTPUT_CHARACTERS = 8000
LINKED_BYTES = 256 * 2**10

_INLINE_IMAGE = re.compile(r"!\[plot\]\(data:image/\w+;base64,[\w+/=]*\)")
_LINKED_DATA = re.compile(r"(?<=\])\(data:[\w.+-]+/[\w.+-]+;base64,[\w+/=]*\)")


class Narrator:
    """Gives the text that each step adds, so the whole reads the same whether or not it is streamed."""

    def __init__(self, *, images: bool, ends_with_verdict: bool = False) -> None:
        self._images, self._ends_with_verdict = images, ends_with_verdict
        self._begun = False
        self._streamed = ""
        self._last_words = ""

    def tell(self, step: Step) -> str:
        if isinstance(step, Delta):
            return self._piece(step.text) if step.part == "text" else ""
        if isinstance(step, Text):
            streamed, self._streamed, self._last_words = self._streamed, "", step.text
            # What was streamed is sometimes not the reply, as when thinking came without its opening tag.
            return "" if streamed.strip().endswith(step.text.strip()) else self._paragraph(step.text)
        if text := self._describe(step):
            self._streamed = self._last_words = ""
            return self._paragraph(text)
        return ""

    def _piece(self, text: str) -> str:
        """White space is held back until words follow it, since the paragraph may end there."""
        sent, self._streamed = len(self._streamed.strip()), self._streamed + text
        new = self._streamed.strip()[sent:]
        return self._paragraph(new) if new and not sent else new

    def _paragraph(self, text: str) -> str:
        begun, self._begun = self._begun, True
        return f"\n\n{text}" if begun else text

    def _describe(self, step: Step) -> str:
        match step:
            case Code(code) | Query(code):
                return fenced(code, step.language)
            case Called(tool, text, output):
                return fenced(text, tool.lower()) + "\n\n" + fenced(output, "output")
            case Ran():
                shown = [_inline(file) for file in step.files if self._images]
                return "\n\n".join(filter(None, [fenced(output_of(step), "output"), *shown]))
            case Solved(_, solution):
                return fenced(working(solution), "text")
            case Checked(report):
                return fenced(report.text, "text")
            case Remark() | Critique() | Votes():
                return "> " + remark(step).replace("\n", "\n> ")
            case Answer():
                # Programs read the end of a reply, so the closing words are said again after a verdict.
                verdict = "\n".join(f"> {line}" for line in step.verdict_lines)
                if step.text != self._last_words or step.verdict in ("confirmed", "disputed"):
                    return f"{verdict}\n\n{step.text}".strip()
                return verdict if self._ends_with_verdict else ""
        return ""


def remark(step: Remark | Critique | Votes) -> str:
    if isinstance(step, Votes):
        counts = "; ".join(f"{count} for {answer}" for answer, count in step.tally.items()) or "none"
        return f"Votes of {step.samples} samples: {counts}."
    return f"Critique: {step.text}" if isinstance(step, Critique) else step.text


def output_of(result: Result, limit: int = OUTPUT_CHARACTERS) -> str:
    value = result.value or (None if result.stdout.strip() else result.assigned)
    files = "Files: " + ", ".join(file.name for file in result.files) if result.files else ""
    parts = (cut_middle(part.rstrip(), limit) for part in (result.stdout, value, result.stderr, files) if part)
    return "\n".join(parts) or "(no output)"


def plots(result: Result) -> list[File]:
    return [file for file in result.files if file.media_type in IMAGE_TYPES]


def data_url(file: File) -> str:
    return f"data:{file.media_type};base64,{file.to_dict()['base64']}"


def _inline(file: File) -> str:
    if file.media_type in IMAGE_TYPES:
        return f"![plot]({data_url(file)})"
    name = re.sub(r"[^\w .-]", "_", file.name)
    return f"[{name}]({data_url(file)})" if len(file.data) <= LINKED_BYTES else ""


def without_files(text: str) -> str:
    """For a reply that comes back as history, where its plots and files would only fill the model's context."""
    return _LINKED_DATA.sub("", _INLINE_IMAGE.sub("[a plot]", text))


def written_files(answer: Answer) -> list[File]:
    """The last version of each. One from the attempt that gave the answer outranks that of any other."""
    runs = [(code, ran) for code, ran in pairwise(answer.steps) if isinstance(ran, Ran)]
    results = [ran for _, ran in runs] + [ran for code, ran in runs if getattr(code, "code", None) in answer.code]
    return list({file.name: file for result in results for file in result.files}.values())
