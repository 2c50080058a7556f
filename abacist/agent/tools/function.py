"""A function as a tool: the user's own, or Wolfram|Alpha. It runs on the host."""

import asyncio
import inspect
import json
import re
from collections.abc import Callable
from typing import Any

import pydantic

from abacist.agent.notebook import Notebook
from abacist.agent.steps import Called
from abacist.agent.tools.protocol import OUTPUT_CHARACTERS, Calling, Observation
from abacist.agent.transcript import cut_middle
from abacist.cancellation import Cancellation
from abacist.errors import AbacistError, InputError
from abacist.models import ToolSpec
from abacist.threads import Relay

SECONDS = 120

Function = Callable[..., object]


class FunctionTool:
    """Its name is the function's, its docstring tells the model how to use it, and its annotations are checked."""

    def __init__(self, function: Function, name: str = "", description: str = "") -> None:
        name = name or getattr(function, "__name__", type(function).__name__)
        if not callable(function):
            raise InputError(f"A tool is a function, and {name} is not one.")
        if not re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII):
            raise InputError(f"{name!r} can't be a tool's tag. Name the function with up to 40 letters, digits and _.")
        if not (description := " ".join((description or inspect.getdoc(function) or "").split())):
            raise InputError(f"The tool {name} needs a docstring, which tells the model when and how to use it.")
        self.function = function
        try:
            self._parameters = _parameters_of(function)
            self._arguments = _model_of(self._parameters)
            schema = self._arguments.model_json_schema()
        except (TypeError, ValueError, NameError, pydantic.PydanticUserError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"The tool {name} needs parameters that JSON can give: {cause}") from None
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)
        self.spec = ToolSpec("own_python" if name.lower() == "python" else name, name.upper(), description, schema)
        self.tag = self.spec.tag
        self.description = description + (_how_to_write(self._parameters) if len(self._parameters) > 1 else "")

    def check(self, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """The input as the user is shown it, and the values."""
        try:
            valid = self._arguments.model_validate(arguments)
        except pydantic.ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise InputError(f"Bad arguments. {faults}") from None
        values = {parameter.name: value for parameter, (_, value) in zip(self._parameters, valid, strict=True)}
        match list(arguments.values()):
            case [str(text)]:
                return text, values
        return json.dumps(arguments, ensure_ascii=False), values

    def call(self, checked: tuple[str, dict[str, Any]], notebook: Notebook, cancellation: Cancellation) -> Calling:
        shown, values = checked
        outcomes = list(Relay(lambda: [self._observe(values)]).follow(cancellation, SECONDS))
        observation = outcomes[0] if outcomes else Observation(f"No result within {SECONDS} s.", "timeout")
        yield Called(self.tag, shown, observation.text, "error" if observation.fault else "ok")
        return observation

    def _observe(self, values: dict[str, Any]) -> Observation:
        by_name = {each.name: values[each.name] for each in self._parameters if each.kind is each.KEYWORD_ONLY}
        try:
            result = self.function(*(value for name, value in values.items() if name not in by_name), **by_name)
            result = asyncio.run(result) if inspect.iscoroutine(result) else result
            return Observation(cut_middle(str(result), OUTPUT_CHARACTERS))
        except BaseException as error:  # Whatever it was, the model may do better with other words.
            fault = str(error) if isinstance(error, AbacistError) else f"{type(error).__name__}: {error}"
            return Observation(cut_middle(fault, OUTPUT_CHARACTERS), fault)


def _parameters_of(function: Function) -> list[inspect.Parameter]:
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return named or [each for each in parameters if each.kind is each.VAR_POSITIONAL]


def _model_of(parameters: list[inspect.Parameter]) -> type[pydantic.BaseModel]:
    """A parameter's name is only an alias, since pydantic keeps some names for itself."""
    fields: dict[str, Any] = {}
    for index, each in enumerate(parameters):
        required = each.default is each.empty
        kind = each.annotation if each.annotation is not each.empty else str if required else Any
        fields[f"p{index}"] = (kind, pydantic.Field(... if required else each.default, alias=each.name))
    config = pydantic.ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    return pydantic.create_model("Arguments", __config__=config, **fields)


def _how_to_write(parameters: list[inspect.Parameter]) -> str:
    def typed(each: inspect.Parameter) -> str:
        kind = "str" if each.annotation is each.empty else inspect.formatannotation(each.annotation)
        return f'"{each.name}": {kind}' + ("" if each.default is each.empty else " (optional)")

    return f" Write its arguments as JSON: {{{', '.join(map(typed, parameters))}}}"
