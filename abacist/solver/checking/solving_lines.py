"""Working that solves an equation, an inequality or a system: what part each line plays, and whether it is right."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from abacist.errors import InputError
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.polynomials import degree_in, quadratic_parts
from abacist.solver.algebra.precise import Point
from abacist.solver.checking.comparison import false_solution, judge_step
from abacist.solver.checking.evidence import failure
from abacist.solver.checking.points import Place
from abacist.solver.checking.rearranging import is_rearranged
from abacist.solver.checking.report import DEFINITION, FOLLOWS, ROUNDED, Judgement
from abacist.solver.checking.rounding import is_rounding_error
from abacist.solver.checking.side_conditions import is_domain, judge_condition
from abacist.solver.checking.statements import Statement, read_clauses, read_parts, split_chain
from abacist.solver.checking.track import Track
from abacist.solver.checking.typed import RELATION_SIGN, TypedLine
from abacist.solver.notation.printing import show
from abacist.solver.problem import Problem
from abacist.solver.tree import TRIG, Expr, Pow, Relation, Sym, equation, substitute, walk

_LOOK_AHEAD = 30  # claims, in which another case may turn up
_SCRATCH = Judgement("unjudged", "It has no equals sign or inequality, so I take it to be scratch work.")
_COUNTERS = frozenset(map(Sym, "nkm"))


@dataclass
class SolvingWork:
    """`lines` follow the problem, and are numbered from 2."""

    problem: Problem
    lines: Sequence[TypedLine]
    meanings: dict[Sym, Expr] = field(default_factory=dict)  # of letters that the student brings in
    conditions: list[Statement] = field(default_factory=list)  # noted since the latest line of the solution
    boundary: Track | None = None  # the equation that finds the boundary points of an inequality
    inner: Track | None = None  # the same lines as statements about a substituted letter

    def __post_init__(self) -> None:
        clauses = tuple(tuple(p for p in clause if isinstance(p, Relation)) for clause in self.problem.clauses)
        start = Statement(clauses, is_complex=self.problem.is_complex)
        self.track = Track([(1, start)], self.problem.unknowns, self.problem.interval)
        self.letters = start.symbols

    def judge(self, number: int) -> Iterator[Judgement]:
        """One judgement for each claim on that line. Raises `InputError` if it can't be read."""
        line = self.lines[number - 2]
        claims = [piece for claim in line.claims for piece in split_chain(self._completed(claim, number))]
        for index, claim in enumerate(claims):
            if line.is_test:
                yield self._judge_test(claim)
            else:
                later = [
                    *claims[index + 1 :],
                    *(each for rest in self.lines[number - 1 :] if not rest.is_test for each in rest.claims),
                ]
                yield self._judge_claim(number, claim, later)
        for text in line.rejected:
            roots = self._read(text).substituted(self.meanings)
            yield self._judge_condition(
                roots.with_clauses([[Relation("!=", *each.children) for each in roots.relations]])
            )

    def final_fault(self) -> tuple[int, str] | None:
        """The line that gives the answer, and what is false in it."""
        if len(self.track.lines) > 1 and self.is_finished:
            for number, answer in self._answers():
                if fault := false_solution(self.track, answer, self.conditions):
                    return number, fault
        return None

    @property
    def is_finished(self) -> bool:
        return self.track.latest.is_solved(self.problem.unknowns)

    def _answers(self) -> list[tuple[int, Statement]]:
        """The last line, and those just before it that give other cases."""
        answers = [self.track.lines[-1]]
        for number, line in reversed(self.track.lines[1:-1]):
            if len(self.problem.unknowns) > 1 or not line.is_equation or not answers[0][1].clauses:
                break
            places = self.track.where(line, answers[-1][1])
            if any(each.holds(place.values) for place in places for _, each in answers):
                break
            answers += [(number, line)] if line.is_solved(self.problem.unknowns) else []
        return answers[::-1]

    def _completed(self, claim: str, number: int) -> str:
        """A line that starts with = goes on from the line above."""
        if not re.match("[=≈]", claim):
            return claim
        above = [each for line in self.lines[: number - 2] for each in line.claims if not re.match("[=≈]", each)]
        return (above[-1].partition("=")[0] if above else show(self.track.problem.relations[0].left)) + claim

    def _read(self, claim: str) -> Statement:
        named = re.match(r"\s*([^\W\d]) ?[=≈]", claim)
        is_own = named and Sym(named[1]) not in self.letters
        unknowns = (Sym(named[1]),) if named and is_own else self.problem.unknowns
        statement = Statement(read_clauses(claim, unknowns, self.problem.is_complex))
        is_periodic = any(not each.kinds.isdisjoint(TRIG) for each in self.track.problem.relations)
        counters = (statement.symbols - self.letters - {*self.meanings}) & _COUNTERS if is_periodic else set()
        return replace(statement, counter=next(iter(counters), None), is_complex=self.problem.is_complex)

    def _readable(self, claims: Sequence[str]) -> list[Statement]:
        found = []
        for claim in (piece for each in claims for piece in split_chain(each)):
            with suppress(InputError):
                found.append(self._read(claim))
        return found

    def _judge_claim(self, number: int, claim: str, later_claims: list[str]) -> Judgement:
        typed, later = self._read(claim), self._readable(later_claims[:_LOOK_AHEAD])
        if later_claims and self._define(typed):  # at the very end it would be an answer, with the wrong letter
            return DEFINITION
        if re.search("4 ?[*·]? ?a ?[*·]? ?c", claim):
            self._name_coefficients()
        if len(new := typed.symbols - self.letters - {*self.meanings}) == 1:
            self._guess_meaning(next(iter(new)), [typed, *later])
        line = typed.substituted(self.meanings)
        if strangers := sorted(each.name for each in line.symbols - self.letters):
            return Judgement("unjudged", f"It uses {', '.join(strangers)}, and I can't tell what that stands for.")
        if line.relations and not line.symbols and (judgement := self._judge_arithmetic(line)):
            return judgement
        if (judgement := self._in_new_letter(number, typed, later)).verdict == "wrong":
            return judgement
        cases = [each for each in (each.substituted(self.meanings) for each in later) if each.symbols <= self.letters]
        judgement = self._judge_step(number, line, cases)
        is_scratch = later and line.clauses and not RELATION_SIGN.search(claim)
        return _SCRATCH if is_scratch and judgement.verdict == "wrong" else judgement

    def _judge_step(self, number: int, line: Statement, later: list[Statement]) -> Judgement:
        track = self.track
        has_no_equation = bool(line.relations) and all(each.op != "=" for each in line.relations)
        may_be_condition = has_no_equation and (track.problem.is_equation or (later and is_domain(track, line)))
        # The domain may happen to be the whole answer, but at the start it is only the domain.
        if may_be_condition and ((later and len(track.lines) == 1) or not track.are_same_set(track.latest, line)):
            return self._judge_condition(line)
        if line.is_equation and not track.problem.is_equation:
            is_answer = not (later or self.boundary) or track.are_same_set(track.latest, line)
            if not (is_answer and line.is_solved(track.unknowns)):
                return self._judge_boundary(number, line, later)
        if self.boundary and not line.clauses and later:
            return judge_step(self.boundary, number, line, later)
        judgement = judge_step(track, number, line, later)
        if judgement.verdict == "follows":
            self.conditions = []
        return judgement

    def _judge_condition(self, line: Statement) -> Judgement:
        self.conditions.append(line)
        return judge_condition(self.track, line)

    def _judge_boundary(self, number: int, line: Statement, later: list[Statement]) -> Judgement:
        """An equation among inequalities finds where the two sides are equal."""
        if self.boundary is None or self.boundary.lines[0][0] < self.track.lines[-1][0]:
            at, latest = self.track.lines[-1]
            equations = latest.with_clauses([[equation(*each.children)] for each in latest.relations if each.symbols])
            self.boundary = Track([(at, equations)], self.track.unknowns, self.track.interval)
        judgement = judge_step(self.boundary, number, line, [each for each in later if each.is_equation])
        if judgement.verdict == "wrong" and self.track.are_same_set(self.track.latest, line):
            return judge_step(self.track, number, line, later)
        return judgement

    def _judge_arithmetic(self, line: Statement) -> Judgement | None:
        """A statement about numbers alone is side work, unless the unknown has just cancelled out."""
        x = self.problem.unknowns[0]
        has_cancelled = len(self.problem.unknowns) > 1 or any(
            degree_in(each.difference, x) == 0 for each in self.track.latest.relations
        )
        if line.holds({}):
            return None if has_cancelled and len(self.problem.unknowns) == 1 else FOLLOWS
        if all(each.op == "=" and is_rounding_error(each.difference, {}) for each in line.relations):
            return ROUNDED
        if has_cancelled or not self.meanings:
            return None
        return Judgement("wrong", f"{failure(line, Place(()))}.")

    def _judge_test(self, claim: str) -> Judgement:
        """Putting an answer back in is side work. Only its arithmetic can be judged."""
        relations = [
            part for clause in read_parts(claim) for part in clause if isinstance(part, Relation) and not part.symbols
        ]
        if relations and Point().satisfies(*relations):
            return FOLLOWS
        return Judgement("given", "A test of a value, which is no step of the solution.")

    def _define(self, line: Statement) -> bool:
        """Takes note of "u = x²" or "a = 1, b = -5", where the letters are new."""
        pairs = [
            each.children if isinstance(each.left, Sym) and each.left not in self.letters else each.children[::-1]
            for each in line.relations
        ]
        known = self.letters | {*self.meanings}
        if not line.is_equation or not all(
            isinstance(name, Sym) and name not in known and value.symbols <= known for name, value in pairs
        ):
            return False
        if len({name for name, _ in pairs}) < len(pairs):
            return False
        self.meanings |= {name: substitute(value, self.meanings) for name, value in pairs}  # type: ignore[misc]
        return True

    def _name_coefficients(self) -> None:
        """The a, b and c of the quadratic formula need no definition."""
        for line in reversed(self.track.statements):
            parts = quadratic_parts(line.relations[0].difference, self.problem.unknowns[0]) if line.relations else None
            if parts and self.letters.isdisjoint(names := [*map(Sym, "abc")]):
                self.meanings = dict(zip(names, parts, strict=True)) | self.meanings
                return

    def _guess_meaning(self, letter: Sym, lines: list[Statement]) -> None:
        """A substitution that was never spelled out is whatever turns the line before into one of these."""
        before, x = self.track.latest, self.problem.unknowns[0]
        nodes = [
            node for each in before.relations for side in each.children for node in walk(side) if x in node.symbols
        ]
        powers = [Pow(node.base, x) for node in nodes if isinstance(node, Pow) and not node.base.symbols]
        for meaning in dict.fromkeys([*nodes, *powers, *(tidy(1 / node) for node in nodes if node.leaves < 4)]):
            own = (each for each in lines[:4] if each.symbols - self.letters == {letter})
            if any(is_rearranged(before, each.substituted({letter: meaning})) for each in own):
                self.meanings[letter] = meaning
                return

    def _in_new_letter(self, number: int, line: Statement, later: list[Statement]) -> Judgement:
        """With u = x², a wrong negative value of u changes nothing about x, so it is looked for in u itself."""
        if (
            len(line.symbols) != 1
            or (letter := next(iter(line.symbols))) not in self.meanings
            or not self.meanings[letter].symbols
        ):
            return FOLLOWS
        if self.inner is None or self.inner.unknowns != (letter,):
            self.inner = Track([(number, line)], (letter,))
            return FOLLOWS
        judgement = judge_step(self.inner, number, line, [each for each in later if each.symbols == {letter}])
        return FOLLOWS if "root is lost" in judgement.reason or not line.is_equation else judgement
