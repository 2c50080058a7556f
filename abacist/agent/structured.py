"""An answer as JSON to a caller's schema. The question is worked as always, and the model then only copies."""

import json
import re
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from abacist.agent.context import Context
from abacist.agent.faithfulness import discrepancy
from abacist.agent.output_schema import OutputSchema
from abacist.agent.shortcut import working
from abacist.agent.steps import Answer, Called, Checked, Ran, Solved, Step, Usage
from abacist.agent.stream import Stream
from abacist.agent.transcript import cut_middle
from abacist.answers.spelling import for_reading
from abacist.cancellation import Cancellation
from abacist.errors import ContextOverflowError, ModelError
from abacist.models import Message, Request
from abacist.models.replies import Reply

_EMBEDDED_TOKENS = 768
_SHOWN_CHARACTERS = 3000
_PLAIN_NUMBER = re.compile(r"(?:\w ?= ?)?\\?[$€£]?(-?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?)")


@dataclass(frozen=True)
class StructuredAnswer(Answer):
    """Unless it is an error, it has either `output` or `refusal`."""

    output: str | None = None
    schema_name: str = ""
    refusal: str | None = None

    @classmethod
    def of(cls, answer: Answer, **changes: Any) -> Self:
        return cls(**{each.name: getattr(answer, each.name) for each in fields(Answer)} | changes)


class Writer:
    """Calls of the model that have no tools and no checks, and their bill."""

    def __init__(self, context: Context, cancellation: Cancellation) -> None:
        self._context, self._cancellation = context, cancellation
        self._deadline = time.monotonic() + context.settings.max_seconds
        self.usage = Usage()

    def write(self, messages: Sequence[Message], schema: OutputSchema | None = None) -> str:
        context = self._context
        tokens = context.model.default_tokens(_EMBEDDED_TOKENS)
        outline, sampling = schema.outline if schema else None, context.settings.sampling(0)
        request = Request(messages, tokens, schema=outline, cancellation=self._cancellation, **sampling)
        *_, reply = context.model.caller().reply(request, self._deadline - time.monotonic())
        assert isinstance(reply, Reply)
        self.usage += Usage.of(reply.finish)
        return reply.message.content

    def write_json(
        self, messages: Sequence[Message], schema: OutputSchema, check: Callable[[Any], str | None] = lambda _: None
    ) -> tuple[str | None, str | None]:
        """The JSON, or else what was wrong with the second try."""
        held_to: OutputSchema | None = schema
        for _ in range(2):
            try:
                text = self.write(messages, held_to)
            except ModelError as error:
                if not held_to or isinstance(error, ContextOverflowError):
                    raise
                held_to, text = None, self.write(messages)  # It may be this schema that the model can't take.
            try:
                value = _read_json(text)
                output = json.dumps(value, ensure_ascii=False, allow_nan=False)
            except (ValueError, RecursionError):
                fault: str | None = "it isn't complete JSON"
            else:
                if not (fault := schema.fault_in(value) or check(value)):
                    return output, None
            retry = self._context.prompts.render("restructure", fault=fault)
            messages = [*messages, Message("assistant", text), Message("user", retry)]
        return None, fault


def structured(stream: Stream, question: str, schemas: Sequence[OutputSchema], context: Context) -> Stream:
    """The same steps, ending with a `StructuredAnswer` to the first of the schemas that can hold it."""
    cancellation = Cancellation()

    def steps() -> Generator[Step, None, None]:
        for schema in schemas:
            schema.check()
        with cancellation.calling(stream.close):
            for step in stream.to_the_answer():
                if not isinstance(step, Answer):
                    yield step
        assert isinstance(step, Answer)
        writer = Writer(context, cancellation)
        try:
            answer = _structure(step, question, schemas, context, writer)
        except ModelError as error:
            answer = StructuredAnswer.of(step, status="error", error=str(error))
        yield replace(answer, usage=step.usage + writer.usage)

    return Stream(steps(), cancellation)


def _structure(
    answer: Answer, question: str, schemas: Sequence[OutputSchema], context: Context, writer: Writer
) -> StructuredAnswer:
    if not (short := answer.answer) and answer.status != "answered":
        # smolagents takes any closing words by this tool, and would ask again and again without them.
        if answer.text and schemas[0].name == "final_answer" and (output := _without_model(answer.text, schemas[0])):
            return StructuredAnswer.of(answer, output=output, schema_name=schemas[0].name)
        return StructuredAnswer.of(answer, refusal=f"Abacist found no answer. {answer.text}".strip())
    results, faults = "\n".join(filter(None, map(_result_of, answer.steps))), []
    shown = {"question": question, "results": results, "text": answer.text}
    work = "\n".join(shown.values())
    shown = {name: cut_middle(text, _SHOWN_CHARACTERS) for name, text in shown.items()}
    for schema in schemas:
        if not (output := _without_model(short or answer.text, schema)):
            prompt = context.prompts.render("structure", answer=short, schema=schema.text, **shown)
            output, fault = writer.write_json([Message("user", prompt)], schema, lambda v: discrepancy(v, short, work))
        if output:
            return StructuredAnswer.of(answer, output=output, schema_name=schema.name)
        faults.append(fault)
    found = f"The answer is {short}" if short else f"The reply is {answer.text!r}"
    refusal = f"{found}, but the model's attempt to put it in your schema was refused: {faults[0]}."
    return StructuredAnswer.of(answer, refusal=refusal)


def _without_model(answer: str, schema: OutputSchema) -> str | None:
    """A schema with one field leaves nothing to decide, if the answer fits it as it is."""
    if (field := schema.only_field) is None:
        return None
    values: list[Any] = [answer]
    if number := _PLAIN_NUMBER.fullmatch(for_reading(answer)):
        with suppress(ValueError):  # Python reads no integer of over 4,300 digits.
            values.append(json.loads(number[1].replace(",", "")))
    fitting = ({field: value} for value in values if not schema.fault_in({field: value}))
    return next((json.dumps(each, ensure_ascii=False) for each in fitting), None)


def _result_of(step: Step) -> str:
    match step:
        case Ran(status="ok"):
            return "\n".join(filter(None, [step.stdout.strip(), step.value, step.assigned]))
        case Solved():
            return working(step.solution)
        case Checked():
            return step.report.text
        case Called():
            return step.output
    return ""


def _read_json(text: str) -> Any:
    """A model that isn't held to the schema may put a fence or a sentence around it."""
    start = re.search(r"[{\[]", text)
    return json.JSONDecoder().raw_decode(text, start.start() if start else 0)[0]
