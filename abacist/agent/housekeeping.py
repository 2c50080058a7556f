"""What chat programs ask for beside the user's questions: a title, tags, follow-ups. There is nothing to compute."""

import re
from collections.abc import Generator, Sequence
from dataclasses import replace

from abacist.agent.context import Context
from abacist.agent.output_schema import OutputSchema
from abacist.agent.steps import Answer, Step, Text
from abacist.agent.stream import Stream
from abacist.agent.structured import StructuredAnswer, Writer
from abacist.agent.transcript import cut_middle
from abacist.cancellation import Cancellation
from abacist.models import Message

_MESSAGES, _CHARACTERS = 6, 3000
_VERB = r"generat|creat|writ|provid|suggest|giv|summari[sz]|produc|mak|come up|analy[sz]|reply with|respond with"
_THING = r"titles?|tags|follow-?up (?:questions|prompts)|search queries"
_CHAT = r"chat|conversation|thread|dialog(?:ue)?|(?:user'?s?|first|this|following) (?:message|query|prompt)"
_REQUEST = re.compile(
    rf"(?is)(?=.*\b(?:{_VERB}))(?=.*\b(?:{_THING})\b)(?=.*\b(?:{_CHAT})s?\b)"
    r"|(?=.*(?:生成|总结|起|拟))(?=.*标题)(?=.*(?:对话|会话|聊天))|You are an autocompletion system"
)
_ALSO_A_QUESTION = re.compile(r"(?i)\b(?:comput|calculat|solv|plot|chart|graph|how m(?:any|uch))|\d\s*[*/+^=×]\s*\d")
_JSON_FIELD = re.compile(r'JSON[^{]{0,80}\{\s*"(title|tags|follow_ups|queries|text)"\s*:\s*(\[)?')


def is_housekeeping(messages: Sequence[Message]) -> bool:
    """The request opens or closes the last message, or opens the system's. A mere mention elsewhere is not one."""
    last = re.sub(r"^#+ *Task:?", "", messages[-1].content.strip()).strip()
    system = [message.content.strip() for message in messages[:1] if message.role == "system"]
    places = [_opening(last, 1), last.rpartition("\n")[2][-300:], *(_opening(text, 2) for text in system)]
    # An assistant's standing instructions may well ask for follow-ups or tags beside each answer.
    if system and not re.search(r"(?i)\btitle|标题", places[-1]):
        places.pop()
    return any(_REQUEST.match(place) and not _ALSO_A_QUESTION.search(place) for place in places)


def housekeeping(messages: Sequence[Message], schema: OutputSchema | None, context: Context) -> Stream:
    """One plain reply of the model. With a `schema` the stream ends with a `StructuredAnswer`."""
    cancellation = Cancellation()
    instructions = [message.content for message in messages if message.role == "system"]
    *earlier, last = [message for message in messages if message.role != "system"][-_MESSAGES:] or [Message("user", "")]
    parts = [*instructions, *(f"{message.role}: {message.content}" for message in earlier), last.content]
    parts = [cut_middle(part, _CHARACTERS) for part in parts if part]
    prompt = [Message("user", context.prompts.render("housekeeping", parts=parts, schema=schema and schema.text))]

    def steps() -> Generator[Step, None, None]:
        writer, wanted = Writer(context, cancellation), schema or _schema_in_words(last.content)
        if schema:
            schema.check()
        text, fault = writer.write_json(prompt, wanted) if wanted else (writer.write(prompt).strip(), None)
        answer = Answer("answered" if text else "no_answer", text=text or "", usage=writer.usage)
        if schema:
            refusal = fault and f"The model's reply doesn't fit your schema: {fault}."
            yield StructuredAnswer.of(replace(answer, text=""), output=text, schema_name=schema.name, refusal=refusal)
        else:
            yield Text(answer.text)
            yield answer

    return Stream(steps(), cancellation)


def _opening(text: str, sentences: int) -> str:
    return " ".join(re.split(r"(?<=[.!?])\s+|[\n。]|:\s", text[:400])[:sentences])


def _schema_in_words(request: str) -> OutputSchema | None:
    """Open WebUI shows the JSON that it wants by an example, which a small model follows only if it is held to it."""
    if not (found := _JSON_FIELD.search(request)):
        return None
    kind = {"type": "array", "items": {"type": "string"}} if found[2] else {"type": "string"}
    return OutputSchema({"type": "object", "properties": {found[1]: kind}, "required": [found[1]]})
