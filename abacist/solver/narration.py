"""Working and answers in words and symbols, as plain text and as LaTeX."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from abacist.mcts import Node, Search
from abacist.solver.answers import Conclusion, Piece, Result, Span, Values, Words, decimal
from abacist.solver.focus import Line, as_chain
from abacist.solver.game import Play, Working, start_of
from abacist.solver.notation.latex import latex
from abacist.solver.notation.printing import in_decimals, show
from abacist.solver.problem import Problem
from abacist.solver.solution import SearchNode, Step
from abacist.solver.state import Case, Reason, State, say
from abacist.solver.tree import ZERO, Derivative, Expr, Relation, equation

_DONE_TOGETHER = ("solve_linear", "substitute_back")


@dataclass(frozen=True)
class Writer:
    problem: Problem
    as_latex: bool = False
    as_typed: bool = False  # otherwise a problem in decimals gets its working in decimals

    def maths(self, expr: Expr) -> str:
        expr = in_decimals(expr) if self.problem.in_decimals and not self.as_typed else expr
        return latex(expr) if self.as_latex else show(expr)

    def words(self, text: str) -> str:
        return rf"\text{{{text}}}" if self.as_latex else text

    def reason(self, reason: Reason) -> str:
        return reason.template.format(*map(self.maths, reason.parts))

    def joined(self, texts: Iterable[str], word: str) -> str:
        return (self.words(" or ") if word == "or" else r",\; " if self.as_latex else ", ").join(texts)

    def lines(self, lines: Sequence[Expr]) -> str:
        """Two inequalities about one thing are written as a chain."""
        if chain := as_chain(lines):
            first, second = chain
            return self.maths(first) + self.maths(Relation(second.op, ZERO, second.right))[1:]
        if len(lines) == 2 and all(isinstance(line, Relation) and line.op[0] in "<>" for line in lines):
            return self.words(" and ").join(map(self.maths, lines))
        return self.joined(map(self.maths, lines), "and") if lines else self.words("all values")

    def case(self, case: Case) -> str:
        given = f"{self.words(' (if ')}{self.lines(case.given)}{self.words(')')}" if case.given else ""
        return self.lines(case.lines) + given

    def state(self, state: State, if_empty: str = "no solution") -> str:
        are_systems = len(state) > 1 and len(self.problem.unknowns) > 1
        texts = (f"({self.case(case)})" if are_systems else self.case(case) for case in state)
        return self.joined(texts, "or") if state else self.words(if_empty)

    def problem_as_read(self) -> str:
        problem, plain = self.problem, replace(self, as_typed=True)
        parts = [plain.joined(map(plain.lines, problem.clauses), "or")]
        for order, at, value in problem.initial_values:
            function = Derivative(problem.unknowns[0], problem.variable, order) if order else problem.unknowns[0]
            parts.append(f"{plain.maths(function)}({plain.maths(at)}) = {plain.maths(value)}")
        parts += [plain.lines(problem.interval)] if problem.interval else []
        point = [*([(problem.variable, problem.at)] if problem.at else []), *problem.values]
        at_point = plain.words(" at ") + plain.lines([equation(*pair) for pair in point]) if point else ""
        return plain.joined(parts, "and") + at_point

    def conclusion(self, conclusion: Conclusion) -> str:
        """The whole answer, with what it takes for granted and whether it may be only a part."""
        text = self.answer(conclusion.pieces, conclusion.why_empty)
        for line, where in conclusion.sequels:
            text += self.words(", and ") + self.maths(line) + self.words(" (for ") + self.maths(where) + self.words(")")
        if conclusion.conditions:
            text += self.words(", provided that ") + self._all_of(conclusion.conditions)
        return text if conclusion.complete else text + self.words(" (there may be other solutions)")

    def answer(self, pieces: list[Piece], if_empty: str = "no solution") -> str:
        ranges = set(filter(None, map(_range_of, pieces)))
        if len(ranges) > 1 or any(piece.conditions for piece in pieces):
            text = self.joined((self._qualified(piece, len(ranges) > 1) for piece in pieces), "or")
            return text if len(ranges) > 1 else text + "".join(self.words(f", for {words}") for words in ranges)
        text = (
            self._all_but_some(pieces)
            or self._tuples(pieces)
            or self.joined(map(self._piece, pieces), "or")
            or self.words(if_empty)
        )
        return text + "".join(self.words(f", for {words}") for words in ranges)

    def _all_of(self, conditions: Sequence[Relation]) -> str:
        return self.lines(conditions) if as_chain(conditions) else self.words(" and ").join(map(self.maths, conditions))

    def _qualified(self, piece: Piece, with_range: bool) -> str:
        text = self._piece(piece)
        if piece.conditions:
            is_interval = all(self.problem.variable in each.symbols for each in piece.conditions)
            text += self.words(" (for " if is_interval else " (if ") + self._all_of(piece.conditions) + self.words(")")
        return text + self.words(f" ({words})") if with_range and (words := _range_of(piece)) else text

    def _piece(self, piece: Piece) -> str:
        unknowns = self.problem.unknowns
        if isinstance(piece, Words):
            return self.words(piece.text)
        if isinstance(piece, Result):
            return self.maths(piece.value)
        if isinstance(piece, Span):
            low, high = ("<" if is_open else "<=" for is_open in (piece.low_open, piece.high_open))
            bounds = [Relation(low, piece.low, unknowns[0]).swapped()] if piece.low else []
            bounds += [Relation(high, unknowns[0], piece.high)] if piece.high else []
            return (
                self.lines(bounds)
                if bounds
                else self.words(f"all {'complex' if self.problem.is_complex else 'real'} numbers")
            )
        if isinstance(piece.values[0], Relation):
            return self.maths(piece.values[0])
        pairs = zip(unknowns, piece.values, strict=True)
        texts = [
            self.maths(x) + self.words(" is free") if x is value else self.maths(equation(x, value))
            for x, value in pairs
        ]
        return self.joined(texts, "and")

    def _tuples(self, pieces: list[Piece]) -> str:
        rows = [self.problem.unknowns, *(piece.values for piece in pieces if isinstance(piece, Values))]
        if len(rows) < 3 or len(rows[0]) < 2:
            return ""
        left, right = (r"\left(", r"\right)") if self.as_latex else "()"
        names, *values = (left + self.joined(map(self.maths, row), "and") + right for row in rows)
        return f"{names} = {self.joined(values, 'or')}"

    def _all_but_some(self, pieces: list[Piece]) -> str:
        spans = [piece for piece in pieces if isinstance(piece, Span) and not piece.counter]
        if len(spans) < max(len(pieces), 2) or spans[0].low or spans[-1].high:
            return ""
        if any(first.high is not second.low for first, second in pairwise(spans)):
            return ""
        holes = [equation(self.problem.unknowns[0], span.high) for span in spans if span.high]
        return self.words("all real numbers except ") + self.joined(map(self.maths, holes), "and")


def _range_of(piece: Piece) -> str:
    if not isinstance(piece, Values | Span) or not piece.counter:
        return ""
    is_from_zero = isinstance(piece, Values) and piece.from_zero
    return f"{piece.counter.name} = 0, 1, 2, …" if is_from_zero else f"any integer {piece.counter.name}"


def step(problem: Problem, rule: str, reason: Reason, lines: Sequence[Expr], joiner: str = "and") -> Step:
    text, tex = (
        writer.lines(lines) if joiner == "and" else writer.joined(map(writer.maths, lines), joiner)
        for writer in (Writer(problem), Writer(problem, as_latex=True))
    )
    return Step(rule, Writer(problem).reason(reason), text, tex)


def answer_step(problem: Problem, rule: str, reason: str, pieces: list[Piece], if_empty: str = "no solution") -> Step:
    return Step(rule, reason, *(Writer(problem, as_latex).answer(pieces, if_empty) for as_latex in (False, True)))


def approximation(problem: Problem, pieces: list[Piece]) -> str:
    """The answer in decimals, if it is a list of numbers and not all of them whole."""
    rows: list[list[tuple[str, Expr]]] = []
    for piece in pieces:
        if isinstance(piece, Result):
            rows.append([("", piece.value)])
        elif isinstance(piece, Values) and not piece.counter:
            rows.append([(f"{x.name} ", value) for x, value in zip(problem.unknowns, piece.values, strict=True)])
    values = [value for row in rows for _, value in row]
    if len(rows) < len(pieces) or any(value.symbols or "Root" in value.kinds for value in values):
        return ""
    if all(decimal(value) == Writer(problem).maths(value) for value in values):
        return ""
    return " or ".join(", ".join(f"{name}≈ {decimal(value)}" for name, value in row) for row in rows)


def steps_of(problem: Problem, working: Working) -> list[Step]:
    steps: list[Step] = []
    text, tex = Writer(problem), Writer(problem, as_latex=True)
    state, if_empty = start_of(problem), "no solution"
    result = text.state(state)
    for option in working.options:
        play, name = option.move, option.move.rule.name
        if_empty = "no boundary point" if name == "find_boundary" else if_empty
        lines = [step(problem, name, *aside) for aside in play.move.asides]
        state, before, earlier = option.state, state, result
        result = text.state(state, if_empty)
        lines.append(Step(name, text.reason(play.move.reason), result, tex.state(state, if_empty)))
        if name in _DONE_TOGETHER and steps and steps[-1].rule == name:
            steps[-1] = replace(lines[-1], reason=lines[-1].reason.replace("Solve", "Solve each"))
        elif result != earlier or name == "leave_implicit":  # turning half of a chain round changes nothing on the page
            lines[0] = Step(name, _placed(lines[0].reason, play, before, text), lines[0].result, lines[0].latex)
            steps += lines
    return steps


def _placed(reason: str, play: Play, before: State, writer: Writer) -> str:
    """Among several equations, say which one is meant."""
    focus = play.focus
    if not isinstance(focus, Line) or play.rule.name in ("find_boundary", "substitute_back"):
        return reason
    if sum(len(case.lines) for case in before) < 2 or (subject := writer.maths(focus.relation)) in reason:
        return reason
    return f"In {subject}: {reason[0].lower()}{reason[1:]}"


def search_tree(problem: Problem, search: Search[State, Play]) -> SearchNode:
    """A state that can be reached in two ways has its children under the first."""
    writer = Writer(problem)
    chosen = {id(option) for option in search.best.options} if search.best else set()
    shown: set[State] = set()

    def children(node: Node[State, Play] | None) -> list[SearchNode]:
        if node is None or node.state in shown:
            return []
        shown.add(node.state)
        edges = sorted(node.edges or [], key=lambda edge: (id(edge.option) not in chosen, -edge.visits, -edge.prior))
        return [
            SearchNode(
                edge.option.move.rule.name,
                writer.state(edge.option.state),
                edge.visits,
                round(edge.value if edge.visits else edge.option.estimate * edge.option.discount, 4),
                round(edge.prior, 4),
                id(edge.option) in chosen,
                children(edge.node),
            )
            for edge in edges
        ]

    value = round(search.best.reward, 4) if search.best else 0.0
    return SearchNode("start", writer.state(search.start), search.root.visits, value, 1.0, True, children(search.root))


def add_step(problem: Problem, steps: list[Step], rule: str, words: str, result: Expr) -> None:
    """Unless the last step already shows this result."""
    if not steps or steps[-1].result != Writer(problem).maths(result):
        steps.append(step(problem, rule, say(words), [result]))
