"""SQL as a list of tokens that join to give the text again."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|\s+|'[^']*(?:''[^']*)*'|"[^"]*(?:""[^"]*)*"|`[^`]*(?:``[^`]*)*`|\[[^\[\]]*\]"""
    r"|(?:[\w$]|[^\0-\x7f])+|[<>!=]=|<>|\|\||.",
    re.DOTALL,
)


class Statement:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens

    def places(self) -> list[int]:
        """Where the tokens are that aren't space or comments."""
        return [at for at, token in enumerate(self.tokens) if token.strip() and not token.startswith(("--", "/*"))]

    def words(self) -> list[str]:
        return [self.tokens[at] for at in self.places()]


def split_statements(sql: str) -> Iterator[Statement]:
    tokens: list[str] = []
    for token in [*_TOKEN.findall(sql), None]:
        # A semicolon may stand inside a trigger.
        if token is None or (token == ";" and sqlite3.complete_statement("".join(tokens) + ";")):
            if (statement := Statement(tokens)).places():
                yield statement
            tokens = []
        else:
            tokens.append(token)


def unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "\"'`[":
        return token
    return token[1:-1].replace(token[-1] * 2, token[-1])
