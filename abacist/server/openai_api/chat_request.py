"""Read a request to OpenAI's chat API. What Abacist can't honour is refused, unless ignoring it does no harm."""

from functools import cached_property
from itertools import groupby
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from abacist.agent.output_schema import OutputSchema
from abacist.models import Message
from abacist.sandbox import File
from abacist.sandbox.file import safe_name
from abacist.sandbox.session import MAX_GIVEN_FILES
from abacist.server.narration import without_files
from abacist.server.refusals import RefusedError
from abacist.server.schemas import MAX_MESSAGES, GivenFile, Name

MODEL = "abacist"
MAX_ANSWER_TOOLS = 4

Content = Annotated[str, Field(max_length=2**30)]
Stop = Annotated[str, Field(max_length=1000)]


class Attachment(BaseModel):
    filename: Name = "file"
    file_data: str | None = Field(None, description="Base64, alone or as a data URL.")
    encoding: Name | None = None


class Part(BaseModel):
    type: Name = Field(examples=["text", "file"])
    text: Content | None = None
    refusal: Content | None = None
    file: Attachment | None = None


class Invocation(BaseModel):
    arguments: Content = ""


class ToolCall(BaseModel):
    function: Invocation | None = None


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Content | Annotated[list[Part], Field(fail_fast=True)] | None = None
    refusal: Content | None = None
    tool_calls: list[ToolCall] | None = None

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
        """An answer that went to a tool is part of what was said, for a later question to refer to."""
        calls = [call.function.arguments for call in self.tool_calls or () if call.function]
        said = [*(part.text or part.refusal for part in self.parts), self.refusal, *calls]
        return without_files("\n".join(filter(None, said)))


class Function(BaseModel):
    name: Name
    parameters: dict[str, Any] | None = None


class Tool(BaseModel):
    function: Function | None = None


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class JsonSchema(BaseModel):
    definition: dict[str, Any] = Field({"type": "object"}, alias="schema")


class ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: JsonSchema = JsonSchema()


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
        for kind in {part.type for message in self.messages for part in message.parts} - {"text", "refusal", "file"}:
            raise unsupported("messages", f"Abacist can't read a part of type {kind!r}. Send text, or a file part.")

    @property
    def choices(self) -> dict[str, Any]:
        """The agent's settings that the caller has chosen."""
        seed = None if self.seed is None else self.seed % 2**30
        tokens = self.max_completion_tokens or self.max_tokens
        return {"temperature": self.temperature, "seed": seed, "max_tokens": tokens}

    @property
    def stops(self) -> list[str]:
        return [stop for stop in (self.stop if isinstance(self.stop, list) else [self.stop]) if stop]

    @cached_property
    def said(self) -> list[Message]:
        return [Message(message.side, message.text) for message in self.messages]

    def question_and_history(self) -> tuple[str, list[Message]]:
        """Messages in a row from one side become one, since many chat templates insist on turns."""
        said = self.said
        system = [message for message in said if message.role == "system" and message.content]
        spoken = [message for message in said if message.role != "system"]
        if not spoken or spoken[-1].role != "user" or not spoken[-1].content.strip():
            raise RefusedError(400, "invalid_input", "The last message must be the user's, with text.", "messages")
        runs = groupby((message for message in spoken if message.content), lambda message: message.role)
        *turns, last = (Message(role, "\n\n".join(message.content for message in run)) for role, run in runs)
        return last.content, [*system, *turns]

    def files(self, encoding: str) -> list[File]:
        """Of two with one name, the later stands."""
        given = [part.file for message in self.messages for part in message.parts if part.type == "file"]
        if len(given) > MAX_GIVEN_FILES:
            raise RefusedError(413, "too_large", f"A chat may have at most {MAX_GIVEN_FILES} files.", "messages")
        return list({file.name: file for file in (_read_attachment(each, encoding) for each in given)}.values())

    @property
    def insists_on_a_tool(self) -> bool:
        return self.tool_choice not in (None, "none", "auto")

    def schemas(self) -> list[OutputSchema]:
        """Those that the answer may be put in: the parameters of a tool, or the format of the reply."""
        if self.insists_on_a_tool:
            return [OutputSchema(tool.parameters or {"type": "object"}, tool.name) for tool in self._answer_tools()]
        form = self.response_format
        return [OutputSchema(form.json_schema.definition)] if form and form.type != "text" else []

    def _answer_tools(self) -> list[Function]:
        """smolagents takes its answer by `final_answer`, pydantic-ai by `final_result`, and LangChain by any name."""
        tools = [tool.function for tool in self.tools or () if tool.function]
        if isinstance(self.tool_choice, Tool):
            tools = [
                tool for tool in tools if self.tool_choice.function and tool.name == self.tool_choice.function.name
            ]
        if final := [tool for tool in tools if tool.name.startswith(("final_answer", "final_result"))]:
            return final[:MAX_ANSWER_TOOLS]
        if len(tools) == 1:
            return tools
        message = "Abacist calls a tool only to hand over its answer. Name one of `tools`, or offer `final_answer`."
        raise unsupported("tool_choice", message)


def _read_attachment(attachment: Attachment | None, encoding: str) -> File:
    if not attachment or attachment.file_data is None:
        raise unsupported("messages", "A file part needs `file_data`, since Abacist stores no files.")
    data = attachment.file_data.rpartition(",")[2]
    return GivenFile(name=safe_name(attachment.filename), base64=data, encoding=attachment.encoding).read(encoding)


def unsupported(param: str, message: str) -> RefusedError:
    return RefusedError(400, "unsupported_value", message, param)
