"""A template is a Python function with a docstring. It is read here without being run."""

import ast
import copy
import functools
import re
import threading
import warnings
from dataclasses import dataclass
from pathlib import Path

from abacist.errors import InputError
from abacist.reading import read_text

MAX_SOURCE_CHARACTERS = 100_000
MAX_SUMMARY_CHARACTERS = 2000
LIBRARY = Path(__file__).parent / "library"

_PARSING = threading.Lock()  # Python 3.11's parser fails if two threads build trees at once.
_NAMES = "words|unless|numbers|example"
_FIELD = re.compile(rf"^[ \t]*({_NAMES})[ \t]*:(.*(?:\n(?![ \t]*(?:{_NAMES})[ \t]*:|[ \t]*>>>).+)*)", re.I | re.M)
_SHARED_IMPORT = re.compile(r"^from abacist\.templates\.library\.(\w+) import (?:\([^)]*\)|.*)\n", re.M)

Words = tuple[tuple[str, ...], ...]
"""Groups of words. A question must have a word of each."""


@dataclass(frozen=True)
class Template:
    name: str
    signature: str
    summary: str
    """The docstring's first paragraph, which the model is shown."""
    source: str
    """The whole file, since the function may lean on the rest of it."""
    words: tuple[Words, ...] = ()
    """A question must match one of these. With none, it must resemble the summary."""
    numbers: tuple[str, ...] = ()
    """Numbers that are built into the function, so a question must have them too."""
    unless: tuple[str, ...] = ()
    """Words that show a question to need another method."""
    example: str = ""

    @property
    def offer(self) -> str:
        """The line that the model is shown."""
        return f"{self.example or self.signature}: {self.summary}"


def read_templates(source: str, place: str = "The template") -> list[Template]:
    """Each public function that has a docstring."""
    functions = [node for node in parse(source, place).body if isinstance(node, ast.FunctionDef)]
    public = {node.name: node for node in functions if ast.get_docstring(node) and not node.name.startswith("_")}
    if not public:
        raise InputError(f"{place} has no function with a docstring. The docstring says which questions it fits.")
    return [_template(function, source, place) for function in public.values()]


@functools.cache
def built_in() -> tuple[Template, ...]:
    files = sorted(LIBRARY.glob("[!_]*.py"))
    return tuple(template for path in files for template in read_templates(_standalone(path), path.name))


def _standalone(path: Path) -> str:
    """A file of the library, with the text of those that it imports in front, since the sandbox has no Abacist."""
    texts: dict[Path, str] = {}

    def add(path: Path) -> None:
        text = read_text(path)
        for name in _SHARED_IMPORT.findall(text):
            add(LIBRARY / f"{name}.py")
        texts[path] = _SHARED_IMPORT.sub("", text)

    add(path)
    return "\n\n".join(texts.values())


def parse(source: str, place: str) -> ast.Module:
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise InputError(f"{place} is longer than {MAX_SOURCE_CHARACTERS:,} characters.")
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):  # Such as for LaTeX in a docstring.
            return ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{place} is not Python: {error.msg}, on line {error.lineno}.") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError(f"{place} is nested too deeply, or is not text.") from None


def _template(function: ast.FunctionDef, source: str, place: str) -> Template:
    docstring = ast.get_docstring(function) or ""
    found = [(name.lower(), " ".join(text.split())) for name, text in _FIELD.findall(docstring)]
    fields = dict(found)
    paragraph = re.split(r"\n\s*\n|^\s*>>>", _FIELD.sub("", docstring).strip(), flags=re.M)[0]
    summary = " ".join(paragraph.split())
    if len(summary) > MAX_SUMMARY_CHARACTERS:
        limit = f"{MAX_SUMMARY_CHARACTERS:,} characters"
        raise InputError(f"{place}: the first paragraph of {function.name}'s docstring is longer than {limit}.")
    rules = (tuple(filter(None, map(_listed, text.split("+")))) for name, text in found if name == "words")
    return Template(
        function.name,
        f"{function.name}({_parameters(function, place)})",
        summary,
        source,
        words=tuple(filter(None, rules)),
        numbers=_listed(fields.get("numbers", "")),
        unless=_listed(fields.get("unless", "")),
        example=example if (example := fields.get("example", "")).startswith(f"{function.name}(") else "",
    )


def _parameters(function: ast.FunctionDef, place: str) -> str:
    """Without annotations, which would cost the model tokens to read."""
    try:
        parameters = copy.deepcopy(function.args)
        for node in ast.walk(parameters):
            if isinstance(node, ast.arg):
                node.annotation = None
        return ast.unparse(parameters)
    except RecursionError:
        raise InputError(f"{place} is nested too deeply.") from None


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, (each.strip().casefold() for each in re.split("[,;，]", text))))
