"""The record of one question, from which a conversation is exported."""

from dataclasses import dataclass

from abacist.agent.shortcut import working
from abacist.agent.steps import Answer, Called, Checked, Code, Query, Ran, Solved, Step, Text
from abacist.formulas import fenced
from abacist.sandbox import File

Entry = Text | Code | Query | Ran


@dataclass(frozen=True)
class Turn:
    question: str
    work: tuple[Step, ...]
    """The steps of the attempt whose variables the conversation went on with."""
    files: tuple[File, ...] = ()
    definitions: tuple[str, ...] = ()
    ending: str = ""
    """The answer and its verdict, or why there is none."""

    @property
    def entries(self) -> list[Entry]:
        """The work as words, code and results alone."""
        return list(filter(None, map(_entry, self.work)))


def ending_of(answer: Answer) -> str:
    value = rf"\({answer.answer}\)" if "\\" in (answer.answer or "") else answer.answer
    return "\n\n".join(filter(None, [value and f"Answer: {value}", *answer.verdict_lines]))


def _entry(step: Step) -> Entry | None:
    match step:
        case Text() | Code() | Query() | Ran():
            return step
        case Solved(_, solution):
            return _verbatim(working(solution))
        case Checked(report):
            return _verbatim(report.text)
        case Called(tool, text, output):
            return _verbatim(f"{tool}: {text}\n{output}")
    return None


def _verbatim(text: str) -> Text:
    return Text(fenced(text, "text"))
