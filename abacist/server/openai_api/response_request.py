"""Read a request to OpenAI's Responses API as the chat request that means the same."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from abacist.server.openai_api import chat_request as chat
from abacist.server.openai_api.chat_request import MODEL, ChatMessage, ChatRequest, Content, unsupported
from abacist.server.schemas import MAX_MESSAGES, Name

_PART_TYPES = {"input_text": "text", "output_text": "text", "input_file": "file"}


class InputPart(chat.Attachment):
    type: Name = Field(examples=["input_text", "input_file"])
    text: Content | None = None
    refusal: Content | None = None

    def as_chat(self) -> chat.Part:
        return chat.Part(type=_PART_TYPES.get(self.type, self.type), text=self.text, refusal=self.refusal, file=self)


InputContent = Content | Annotated[list[InputPart], Field(fail_fast=True)] | None


class InputItem(BaseModel):
    type: Name = "message"
    role: Literal["system", "developer", "user", "assistant"] = "user"
    content: InputContent = None
    arguments: Content | None = None
    output: InputContent = None

    def as_chat(self) -> ChatMessage:
        if self.type == "function_call":
            return ChatMessage(role="assistant", content=self.arguments)
        if self.type not in ("message", "function_call_output"):
            raise unsupported("input", f"Abacist can't read an item of type {self.type!r}. Send messages.")
        said = self.content or self.output
        return ChatMessage(
            role=self.role, content=[part.as_chat() for part in said] if isinstance(said, list) else said
        )


class FlatTool(BaseModel):
    type: Name = "function"
    name: Name | None = None
    parameters: dict[str, Any] | None = None

    def as_chat(self) -> chat.Tool:
        is_function = self.type == "function"
        return chat.Tool(
            function=chat.Function(name=self.name or "", parameters=self.parameters) if is_function else None
        )


class TextFormat(chat.JsonSchema):
    type: Literal["text", "json_object", "json_schema"]
    name: Name | None = None


class TextOptions(BaseModel):
    format: TextFormat | None = None


class ResponseRequest(BaseModel):
    model: str = Field(examples=[MODEL])
    input: Content | Annotated[list[InputItem], Field(max_length=MAX_MESSAGES - 1)] = Field(
        examples=["What is 17% of 2,340?"]
    )
    instructions: Content | None = None
    stream: bool | None = False
    temperature: float | None = Field(None, ge=0, le=2)
    max_output_tokens: int | None = Field(None, ge=1)
    text: TextOptions | None = None
    tools: list[FlatTool] | None = None
    tool_choice: Literal["none", "auto", "required"] | FlatTool | None = None
    previous_response_id: Any = Field(None, description="Refused, like `conversation`, `prompt` and `background`.")
    conversation: Any = None
    prompt: Any = None
    background: Any = None

    def as_chat(self) -> ChatRequest:
        for name in ("previous_response_id", "conversation", "prompt", "background"):
            if getattr(self, name):
                message = f"Abacist stores nothing, so it can't take `{name}`. Send the whole conversation as `input`."
                raise unsupported(name, message)
        items = [InputItem(content=self.input)] if isinstance(self.input, str) else self.input
        messages = [item.as_chat() for item in items if item.type != "reasoning"]
        if self.instructions or not messages:
            messages.insert(0, ChatMessage(role="system", content=self.instructions))
        form = self.text.format if self.text else None
        return ChatRequest(
            model=self.model,
            messages=messages,
            temperature=self.temperature,
            max_tokens=self.max_output_tokens,
            response_format=chat.ResponseFormat(type=form.type, json_schema=form) if form else None,
            tools=[tool.as_chat() for tool in self.tools or ()],
            tool_choice=self.tool_choice.as_chat() if isinstance(self.tool_choice, FlatTool) else self.tool_choice,
        )
