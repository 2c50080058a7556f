"""Read a request to OpenAI's chat API. What Abacist can't honour is refused, unless ignoring it does no harm."""

from itertools import groupby
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from abacist.models import Message
from abacist.sandbox import File
from abacist.sandbox.file import safe_name
from abacist.sandbox.session import MAX_GIVEN_FILES
from abacist.server.narration import without_images
from abacist.server.refusals import RefusedError
from abacist.server.schemas import MAX_MESSAGES, GivenFile, Name

MODEL = "abacist"

Content = Annotated[str, Field(max_length=2**30)]
Stop = Annotated[str, Field(max_length=1000)]


class Attachment(BaseModel):
    filename: Name = "file"
    file_data: str | None = Field(None, description="Base64, alone or as a data URL.")


class Part(BaseModel):
    type: Name = Field(examples=["text", "file"])
    text: Content | None = None
    refusal: Content | None = None
    file: Attachment | None = None


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Content | Annotated[list[Part], Field(fail_fast=True)] | None = None

    @property
    def side(self) -> Literal["system", "user", "assistant"]:
        if self.role in ("system", "developer"):
            return "system"
        return "assistant" if self.role == "assistant" else "user"

    @property
    def parts(self) -> list[Part]:
        return [Part(type="text", text=self.content)] if isinstance(self.content, str) else self.content or []

    @property
    def text(self) -> str:
        return without_images("\n".join(text for part in self.parts if (text := part.text or part.refusal)))


class Parameters(BaseModel):
    properties: dict[str, Any] = {}


class Function(BaseModel):
    name: str
    parameters: Parameters | None = None


class Tool(BaseModel):
    function: Function | None = None


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class ResponseFormat(BaseModel):
    type: str


class ChatRequest(BaseModel):
    model: str = Field(examples=[MODEL])
    messages: list[ChatMessage] = Field(
        min_length=1, max_length=MAX_MESSAGES, examples=[[{"role": "user", "content": "What is 17% of 2,340?"}]]
    )
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    seed: int | None = None
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    stop: Stop | Annotated[list[Stop], Field(max_length=16)] | None = None
    n: Literal[1] | None = 1
    response_format: ResponseFormat | None = None
    tools: list[Tool] | None = None
    tool_choice: Literal["none", "auto", "required"] | Tool | None = None

    def check(self) -> None:
        if self.model != MODEL:
            raise RefusedError(404, "model_not_found", f"The only model here is `{MODEL}`.", "model")
        if self.response_format and self.response_format.type != "text":
            raise _unsupported("response_format", "Abacist replies in text. For JSON, use POST /ask.")
        for kind in {part.type for message in self.messages for part in message.parts} - {"text", "refusal", "file"}:
            raise _unsupported("messages", f"Abacist can't read a part of type {kind!r}. Send text, or a file part.")

    @property
    def choices(self) -> dict[str, Any]:
        """The agent's settings that the caller has chosen."""
        seed = None if self.seed is None else self.seed % 2**30
        tokens = self.max_completion_tokens or self.max_tokens
        return {"temperature": self.temperature, "seed": seed, "max_tokens": tokens}

    @property
    def stops(self) -> list[str]:
        return [stop for stop in (self.stop if isinstance(self.stop, list) else [self.stop]) if stop]

    def question_and_history(self) -> tuple[str, list[Message]]:
        """Messages in a row from one side become one, since many chat templates insist on turns."""
        said = [Message(message.side, message.text) for message in self.messages]
        system = [message for message in said if message.role == "system" and message.content]
        spoken = [message for message in said if message.role != "system"]
        if not spoken or spoken[-1].role != "user" or not spoken[-1].content.strip():
            raise RefusedError(400, "invalid_input", "The last message must be the user's, with text.", "messages")
        runs = groupby((message for message in spoken if message.content), lambda message: message.role)
        *turns, last = (Message(role, "\n\n".join(message.content for message in run)) for role, run in runs)
        return last.content, [*system, *turns]

    def files(self) -> list[File]:
        """Of two with one name, the later stands."""
        given = [part.file for message in self.messages for part in message.parts if part.type == "file"]
        if len(given) > MAX_GIVEN_FILES:
            raise RefusedError(413, "too_large", f"A chat may have at most {MAX_GIVEN_FILES} files.", "messages")
        return list({file.name: file for file in map(_read_attachment, given)}.values())

    def answer_tool(self) -> tuple[str, str] | None:
        """The name and parameter of the tool to hand the answer to, for a caller that insists on a tool call."""
        if self.tool_choice in (None, "none", "auto"):
            return None
        named = self.tool_choice.function if isinstance(self.tool_choice, Tool) else None
        wanted = named.name if named else "final_answer"
        for function in (tool.function for tool in self.tools or () if tool.function):
            if function.name == wanted and function.parameters and len(function.parameters.properties) == 1:
                return wanted, next(iter(function.parameters.properties))
        message = "Abacist uses its own tools. It can only call `final_answer`, or a named tool, with one parameter."
        raise _unsupported("tool_choice", message)


def _read_attachment(attachment: Attachment | None) -> File:
    if not attachment or attachment.file_data is None:
        raise _unsupported("messages", "A file part needs `file_data`, since Abacist stores no files.")
    return GivenFile(name=safe_name(attachment.filename), base64=attachment.file_data.rpartition(",")[2]).read()


def _unsupported(param: str, message: str) -> RefusedError:
    return RefusedError(400, "unsupported_value", message, param)
