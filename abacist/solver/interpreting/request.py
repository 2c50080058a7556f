"""An instruction with its maths parsed, from which each task takes what it needs."""

from dataclasses import dataclass, field
from itertools import product

from abacist.errors import InputError
from abacist.solver.algebra.precise import constant_value
from abacist.solver.interpreting.letters import LETTER_E, find_symbol, symbols_of
from abacist.solver.notation.layouts import pieces
from abacist.solver.notation.names import GREEK, is_word
from abacist.solver.notation.parser import parse
from abacist.solver.notation.printing import show
from abacist.solver.notation.source import Source
from abacist.solver.tree import INFINITY, ZERO, E, Expr, Neg, Relation, Sym, substitute
from abacist.solver.wording.instruction import Instruction, names_in
from abacist.solver.wording.phrases import trimmed

MAX_RELATIONS = 30


@dataclass
class Request:
    instruction: Instruction
    asked: list[str]  # the unknowns that were named
    domain: str
    stated_variable: str | None
    functions: frozenset[str] = frozenset()  # those that the text defines
    clauses: list[list[Expr]] = field(default_factory=list)  # joined by "or"
    givens: list[Expr] = field(default_factory=list)  # what follows "if", "when" and the like
    typed: list[Expr] = field(default_factory=list)  # all of those, before anything is put in
    function: str = ""  # the name of the function that the task is about
    parameters: tuple[Sym, ...] = ()  # and its variables, if they were written
    curve: Expr | None = None  # is zero along the curve whose slope is wanted

    @property
    def tasks(self) -> set[str]:
        return self.instruction.tasks

    @property
    def parts(self) -> list[Expr]:
        return [*(part for clause in self.clauses for part in clause), *self.givens]

    def note(self, text: str) -> None:
        self.instruction.notes.append(text)

    def has(self, *names: str) -> bool:
        """Use up these details, and say whether there was one."""
        return any([self.instruction.take(name) for name in names])  # noqa: C419

    def parsed(self, source: Source) -> list[list[Expr]]:
        declared = frozenset(name for name in self.asked if len(name) > 1 and name not in GREEK)
        parsed = parse(source, declared, self.functions)
        self.instruction.notes += parsed.notes
        return parsed.clauses

    def add(self, source: Source, is_given: bool) -> None:
        clauses = self.parsed(source)
        self.typed += [part for clause in clauses for part in clause]
        if is_given and len(clauses) == 1:
            self.givens += clauses[0]
        else:
            self.clauses = [[*old, *new] for old, new in product(self.clauses or [[]], clauses)]
        if len(self.parts) > MAX_RELATIONS:
            raise InputError(f"The problem has more than {MAX_RELATIONS} equations or inequalities.")

    def replace(self, meanings: dict[Sym, Expr]) -> None:
        if meanings:
            self.clauses = [[substitute(part, meanings) for part in clause] for clause in self.clauses]
            self.givens = [substitute(part, meanings) for part in self.givens]

    def values_in(self, source: Source) -> list[Expr]:
        """The expressions of a detail, such as the limit of an integral."""
        clause, *others = self.parsed(source)
        self.typed += clause
        if (
            others
            or any(isinstance(part, Relation) for part in clause)
            or any(is_word(x.name) for x in symbols_of(clause))
        ):
            raise source.error("I expected a number or an expression here", 0)
        return [substitute(part, {LETTER_E: E}) for part in clause]

    def value_in(self, source: Source) -> Expr:
        value, *others = self.values_in(source)
        if others:
            raise source.error("I expected just one value here", 0)
        return value

    def take_value(self, name: str) -> Expr | None:
        return self.value_in(source) if (source := self.instruction.take_maths(name)) else None

    def take_letters(self, name: str) -> list[Sym]:
        source = self.instruction.take_maths(name)
        letters = [find_symbol(each, self.parts) for each in names_in(source.text)] if source else []
        if source and not all(letter.name.replace("_", "").isalnum() for letter in letters):
            raise source.error("I expected a letter here", 0)
        if source and any(
            len(each.name) > 1 and not any(each in part.symbols for part in self.parts) for each in letters
        ):
            raise source.error("I expected a letter of the problem here", 0)
        return letters

    def take_variable(self) -> Sym | None:
        """The one that "with respect to" or the caller names."""
        letters = self.take_letters("variable") or self.take_letters("ranges")
        if len(letters) > 1:
            raise InputError("Name one variable at a time.")
        return Sym(self.stated_variable) if self.stated_variable else next(iter(letters), None)

    def ends_of(self, source: Source) -> tuple[Expr, Expr]:
        """Of an interval such as [0, 2pi)."""
        low, high, *others = [*map(self.value_in, items_of(source)), None]
        if not low or not high or len(others) != 1:
            raise source.error("An interval has two ends", 0)
        return low, high

    def bounds_of(self, source: Source, x: Sym) -> list[Relation]:
        low, high = self.ends_of(source := trimmed(source))
        bounds = [] if low is Neg(INFINITY) else [Relation("<=" if source.text[0] == "[" else "<", low, x)]
        bounds += [] if high is INFINITY else [Relation("<=" if source.text[-1] == "]" else "<", x, high)]
        ends = [constant_value(bound.left if bound.right is x else bound.right) for bound in bounds]
        if None in ends or ends != sorted(ends):  # type: ignore[type-var]
            raise InputError(f"The ends of the interval {source.text[:60]} must be numbers, with the smaller first.")
        return bounds

    def take_bounds(self, x: Sym) -> tuple[Relation, ...]:
        """An interval for x, and the givens that compare it with a number."""
        bounds = [part for part in self.givens if is_bound(part, x) and isinstance(part, Relation)]
        self.givens = [part for part in self.givens if part not in bounds]
        if self.take_letters("ranges") not in ([], [x]):
            raise InputError(f"The interval must be one for {x.name}.")
        interval = self.instruction.take_maths("in")
        return (*bounds, *(self.bounds_of(interval, x) if interval else ()))

    def take_values(self) -> dict[Sym, Expr]:
        """The givens that say what a letter is."""
        values: dict[Sym, Expr] = {}
        for part in list(self.givens):
            if isinstance(part, Relation) and part.op == "=" and isinstance(part.left, Sym) and part.left not in values:
                values[part.left] = part.right
                self.givens.remove(part)
        if any(not value.symbols.isdisjoint(values) for value in values.values()):
            raise InputError("One of the values depends on another. Give each as a number.")
        return values

    def take_positive(self, expr: Expr) -> frozenset[Sym]:
        """The letters that are said to be positive, or at least not negative."""
        positive = set(symbols_of([expr])) if self.has("all_positive") else set()
        for part in list(self.givens):
            if isinstance(part, Relation):
                bound = part.swapped() if part.left is ZERO else part
                if isinstance(bound.left, Sym) and bound.right is ZERO and bound.op in (">", ">="):
                    positive.add(bound.left)
                    self.givens.remove(part)
        return frozenset(positive)

    def finish(self) -> None:
        """Refuse whatever the task has not used."""
        self.instruction.finish()
        for part in self.givens:
            raise InputError(f"I can't tell what {show(part)[:60]} has to do with the rest of this problem.")


def items_of(bracket: Source) -> list[Source]:
    return [bracket[start:end] for start, end in pieces(bracket.text, (1, len(bracket.text) - 1), ",")]


def is_bound(part: Expr, x: Sym) -> bool:
    return isinstance(part, Relation) and part.op[0] in "<>" and x in part.children and part.symbols == {x}
