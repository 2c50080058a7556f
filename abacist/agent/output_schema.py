"""A caller's JSON schema for a reply. A schema can take for ever to apply, so that is done in the worker."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from abacist.errors import InputError
from abacist.worker import WorkerError, run_in_worker

MAX_SCHEMA_CHARACTERS = 50_000
MAX_NESTING = 40
_SECONDS = 5

_NAMED = ("properties", "$defs", "definitions")
_NESTED = ("items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties")
_LITERAL = ("type", "required", "enum", "const", "$ref")


@dataclass(frozen=True)
class OutputSchema:
    schema: dict[str, Any]
    name: str = ""

    def __post_init__(self) -> None:
        for key, value in _entries(self.schema, MAX_NESTING):
            if key in ("$ref", "$dynamicRef", "$recursiveRef") and isinstance(value, str) and value[:1] != "#":
                raise InputError(f"A schema may refer only to its own parts, with #, and not to {value[:80]!r}.")
        if len(self.text) > MAX_SCHEMA_CHARACTERS:
            raise InputError(f"A schema may have at most {MAX_SCHEMA_CHARACTERS:,} characters.")

    @property
    def text(self) -> str:
        return json.dumps(self.schema, ensure_ascii=False).encode(errors="replace").decode()

    @property
    def outline(self) -> dict[str, Any]:
        """The shape alone, for a model. Engines refuse patterns and bounds, or build huge grammars of them."""
        return _outline(json.loads(self.text)) or {"type": "object"}

    @property
    def only_field(self) -> str | None:
        fields = self.schema.get("properties")
        return next(iter(fields)) if isinstance(fields, dict) and len(fields) == 1 else None

    def check(self) -> None:
        self._in_worker(_check, self.schema)

    def fault_in(self, value: Any) -> str | None:
        return self._in_worker(_fault_in, self.schema, value)

    def _in_worker(self, *call: Any) -> Any:
        try:
            return run_in_worker(*call, timeout=_SECONDS)
        except (WorkerError, RecursionError):
            raise InputError("The schema refers to itself without end, or takes too long to apply.") from None


def _entries(value: Any, levels: int) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        if not levels:
            raise InputError(f"A schema may be nested at most {MAX_NESTING} deep.")
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield key, inner
            yield from _entries(inner, levels - 1)


def _outline(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(_outline, schema))
    if not isinstance(schema, dict):
        return schema
    kept = {key: schema[key] for key in _LITERAL if key in schema}
    kept |= {key: _outline(schema[key]) for key in _NESTED if key in schema}
    if schema.get("properties"):
        kept.setdefault("additionalProperties", False)  # Or a small model makes up fields without end.
    named = (key for key in _NAMED if isinstance(schema.get(key), dict))
    return kept | {key: {name: _outline(inner) for name, inner in schema[key].items()} for key in named}


def _validator(schema: dict[str, Any]) -> Any:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    kind = validators.validator_for(schema, Draft202012Validator) if isinstance(schema.get("$schema"), str) else None
    return (kind or Draft202012Validator)(schema, registry=Registry())  # An empty registry fetches nothing.


def _check(schema: dict[str, Any]) -> None:
    from jsonschema import SchemaError

    try:
        _validator({"$schema": schema.get("$schema")}).check_schema(schema)
    except SchemaError as error:
        raise InputError(f"The schema isn't valid at {error.json_path[:100]}: {error.message[:200]}.") from None


def _fault_in(schema: dict[str, Any], value: Any) -> str | None:
    from jsonschema.exceptions import best_match

    try:
        error = best_match(_validator(schema).iter_errors(value))
    except (RecursionError, MemoryError):
        raise
    except Exception as failure:  # A reference may lead nowhere, or to something that is no schema.
        raise InputError(f"The schema can't be applied: {str(failure)[:200]}") from None
    return f"{error.json_path}: {error.message[:300]}" if error else None
