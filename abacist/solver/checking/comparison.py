"""Whether one statement follows from those before it, and if not, why."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from abacist.solver.algebra.periods import repeating_period
from abacist.solver.algebra.polynomials import is_rational_in
from abacist.solver.algebra.precise import Point, add_up, constant_value, inexact
from abacist.solver.checking.points import Place, along_line, letter_settings, solutions_of
from abacist.solver.checking.report import Judgement
from abacist.solver.checking.rounding import is_rounding_error
from abacist.solver.checking.slips import name_slip, scale_between
from abacist.solver.checking.statements import Statement, Values
from abacist.solver.checking.widening import factors_of, may_bring_in, sign_variants
from abacist.solver.equivalence import equivalent
from abacist.solver.notation.printing import show
from abacist.solver.tree import MIRRORED, Expr, Num, Relation, Sym, UndefinedError, substitute, walk

FOLLOWS = Judgement("follows")
UNSOLVED = Judgement(
    "unjudged", "I couldn't find all the solutions of this line or the one before, so I can't compare them."
)


@dataclass
class Track:
    """The statements that have been accepted so far, with their line numbers. The first is the problem."""

    lines: list[tuple[int, Statement]]
    unknowns: tuple[Sym, ...]
    interval: tuple[Relation, ...] = ()
    is_rounded: bool = False  # then later decimals may be further out
    _later: Sequence[Statement] = field(default=(), init=False)

    @property
    def problem(self) -> Statement:
        return self.lines[0][1]

    @property
    def latest(self) -> Statement:
        return self.lines[-1][1]

    @property
    def whole(self) -> tuple[int, Statement]:
        """The latest line that stands for the whole problem."""
        return next((pair for pair in reversed(self.lines) if self._is_whole(pair[1])), self.lines[0])

    def places(self, *statements: Statement) -> tuple[list[Place], bool]:
        """Within the problem's interval, and for a few values of any other letters."""
        letters = frozenset[Sym]().union(*(each.symbols for each in (self.problem, *statements))) - {*self.unknowns}
        bounds = Statement((self.interval,))
        found, is_complete = list[Place](), True
        for setting in letter_settings(sorted(letters, key=lambda x: x.name)):
            if len(self.unknowns) == 1 and not self.problem.is_complex:
                results = [along_line([*statements, bounds], self.unknowns[0], setting)]
            else:
                results = [solutions_of(each, self.unknowns, setting) for each in statements]
            found += [place for places, _ in results for place in places if bounds.holds(place.values)]
            is_complete = is_complete and all(complete for _, complete in results)
        return found, is_complete

    def judge(self, number: int, line: Statement, later: Sequence[Statement]) -> Judgement:
        """A line that follows joins the track. `later` may hold the other cases of one that takes just one case."""
        self._later = later
        judgement = FOLLOWS if is_rearranged(self.latest, line) else self._compare(line)
        if judgement.verdict == "wrong" and (rounded := self._as_rounded(line)):
            self.is_rounded = True
            judgement, line = Judgement("follows", "It is right to the places shown."), rounded
        if judgement.verdict == "follows":
            self.lines.append((number, line))
        return judgement

    def false_solution(self, answer: Statement, besides: Sequence[Statement]) -> str:
        """Why the final answer holds something that doesn't solve the problem. `besides` are conditions on it."""
        if len(self.unknowns) > 1 and not self._is_whole(answer):
            return self._false_coordinate(answer)
        kept = [
            p for p in self.places(self.problem, answer)[0] if all(each.holds(p.values) for each in (answer, *besides))
        ]
        false = [place for place in kept if not self.problem.holds(place.values)]
        has_letters = bool(answer.symbols - {*self.unknowns})
        if not false or (
            has_letters and len(false) < len(kept)
        ):  # a formula may hold for only some values of its letters
            return ""
        how = failure(self.problem, false[0])
        what = "is a false root" if answer.is_equation else "is let in, but is no solution"
        return f"{false[0]} {what}: it doesn't fit line 1" + (f", where {how}." if how else ".")

    def _compare(self, line: Statement) -> Judgement:
        is_whole = self._is_whole(line)
        number, before = self.whole
        places, is_complete = self.places(self.problem, *([before, line] if is_whole else []))
        true_now = [place for place in places if line.holds(place.values)]
        gained = [place for place in true_now if not before.holds(place.values)] if is_whole else []
        if len(self.unknowns) > 1:
            gained = [place for place in gained if place.is_isolated]
        wanted = [place for place in places if self.problem.holds(place.values)]
        kept = [place.values for place in wanted or places if place.is_isolated]
        strange = [place for place in gained if not self._may_appear(place, before, line, kept)]
        lost = [place for place in wanted if not line.holds(place.values)]
        if strange and not self._is_one_condition(line):
            return self._wrong(line, f"{strange[0]} fits this line, but {_in_line(number, before, strange[0])}.")
        if lost and (excuse := self._excuse(line, lost, true_now)) is None:
            return self._wrong(line, self._what_is_lost(line, lost[0], bool(true_now) and is_whole))
        if complaint := self._changed_factor(line) or (not wanted and self._breaks_system(line)):
            return self._wrong(line, complaint)
        if not is_complete or (
            len(self.unknowns) > 1 and not wanted and line.clauses and not self._complex_solutions()
        ):
            return (
                UNSOLVED
                if not is_complete
                else Judgement("follows", "The system has no solution, so nothing can be lost.")
            )
        if lost:
            return Judgement("follows", excuse or "")
        is_widened = gained and line.is_equation and not any(each.holds(gained[0].values) for _, each in self.lines)
        return (
            Judgement("follows", "This step can bring in false roots, so the answers need checking.")
            if is_widened
            else FOLLOWS
        )

    def _is_whole(self, line: Statement) -> bool:
        """In a system, a line may be just one consequence of the equations."""
        wanted = min(map(len, self.problem.clauses), default=0)
        return len(self.unknowns) == 1 or all(
            sum(each.op == "=" for each in clause) >= min(wanted, len(self.unknowns)) for clause in line.clauses
        )

    def _may_appear(self, place: Place, before: Statement, line: Statement, kept: list[Values]) -> bool:
        is_case = len(self.lines) > 1 and any(
            each.holds(place.values) for _, each in self.lines[:-1] if self._is_whole(each)
        )
        if is_case and (self.problem.holds(place.values) or self._is_one_case(before) or line.is_equation):
            return True
        if may_bring_in(before, line, place.values, kept):
            return True
        return self._is_one_case(before) and any(may_bring_in(each, line, place.values, kept) for _, each in self.lines)

    def _is_one_case(self, line: Statement) -> bool:
        """Whether an accepted line leaves out some of what the lines before it allow."""
        places = self.places(self.problem, line)[0]
        return any(self.problem.holds(p.values) and not line.holds(p.values) for p in places) or any(
            len(earlier.clauses) > len(line.clauses) for _, earlier in self.lines
        )

    def _is_one_condition(self, line: Statement) -> bool:
        """-3 < x + 1 < 3 may be worked as two inequalities, one at a time."""
        if len(line.relations) != 1 or line.is_equation:
            return False
        for _, earlier in self.lines:
            halves = [each for clause in earlier.clauses if len(clause) > 1 for each in clause]
            halves += [half for each in earlier.relations if "abs" in each.kinds for half in sign_variants(each)]
            if any(is_rearranged(line.with_clauses([[half]]), line) for half in halves):
                return True
        return False

    def _excuse(self, line: Statement, lost: list[Place], kept: list[Place]) -> str | None:
        """Why these solutions may be missing here, if they may."""
        if self._repeats(line, lost, kept):
            return "Adding whole periods gives the other solutions."
        if not kept and not self._is_empty_case(line):
            return None
        others = [*(each for _, each in self.lines[1:]), *self._later]
        apart = [each for each in others if each.clauses and not any(each.holds(place.values) for place in kept)]
        return "This is one of the cases." if all(any(each.holds(p.values) for each in apart) for p in lost) else None

    def _is_empty_case(self, line: Statement) -> bool:
        """x² + 1 = 0 is a case of x(x² + 1) = 0, though it has no root."""
        if len(line.relations) != 1 or not line.is_equation:
            return not line.clauses and not any(self.latest.holds(p.values) for p in self.places(self.latest)[0])
        earlier = [
            variant for _, each in self.lines for relation in each.relations for variant in sign_variants(relation)
        ]
        own = factors_of(line.relations[0])
        return any(own <= factors_of(each) and (own or not factors_of(each)) for each in earlier) and (
            len(earlier) > len(self.lines) or any(own < factors_of(each) for each in earlier)
        )

    def _repeats(self, line: Statement, lost: list[Place], kept: list[Place]) -> bool:
        """Giving the roots in one period will do, unless an interval asks for more in the answer."""
        x = self.unknowns[0]
        period = repeating_period(self.problem.relations, x) if len(self.unknowns) == 1 and kept else None
        if not period or line.counter or (self.interval and not self._later) or not (length := constant_value(period)):
            return False
        others = [
            each
            for each in (line, *self._later, *(each for _, each in self.lines))
            if each.is_equation and not repeating_period(each.relations, x)
        ]
        return all(
            any(
                each.holds(place.values | {x: add_up(place.values[x], k * length)})
                for each in others or [line]
                for k in range(-12, 13)
            )
            for place in lost
        )

    def _what_is_lost(self, line: Statement, place: Place, is_partial: bool) -> str:
        number = next(number for number, each in reversed(self.lines) if each.holds(place.values))
        if is_partial and line.is_equation and place.is_isolated:
            return f"A root is lost: {place} solves line {number}, but not this line.{self._how_lost(line, place)}"
        how = failure(line, place)
        return f"{place} fits line {number}, but " + (f"in this line {how}." if how else "not this line.")

    def _how_lost(self, line: Statement, place: Place) -> str:
        if len(self.latest.relations) != 1 or len(line.relations) != 1:
            return ""
        (before,), (after,) = self.latest.relations, line.relations
        if line.with_clauses([[Relation("=", after.left, -after.right)]]).holds(place.values):
            return (
                " Bars can hide either sign."
                if "abs" in before.kinds
                else " A square root can be taken with either sign."
            )
        with suppress(ArithmeticError):
            if len(gone := factors_of(before) - factors_of(after)) == 1 and not any(
                map(Point(place.values).value, before.children)
            ):
                return f" Dividing by {show(gone.pop())} assumes that it is not 0."
        return ""

    def _changed_factor(self, line: Statement) -> str:
        """x² + 4 = 0 doesn't give x² + 5 = 0, though neither has a real root."""
        pair = (self.latest, line)
        if len(self.unknowns) > 1 or not all(
            each.is_equation
            and each.symbols == {*self.unknowns}
            and not each.counter
            and all(_is_plain(r, self.unknowns) for r in each.relations)
            for each in pair
        ):
            return ""
        old, new = (set[Expr]().union(*map(factors_of, each.relations)) for each in pair)
        known = set[Expr]().union(*(factors_of(r) for _, each in self.lines for r in each.relations))
        is_changed = (
            old - new
            and new - known
            and not any(
                scale_between(Relation("=", r.left**2, r.right**2), s)
                for r in pair[0].relations
                for s in line.relations
            )
        )
        return (
            f"It has the same real solutions as line {self.lines[-1][0]}, but is not the same equation."
            if is_changed
            else ""
        )

    def _complex_solutions(self) -> list[Place]:
        problem = replace(self.problem, is_complex=True)
        if problem.symbols - {*self.unknowns} or not all(
            is_rational_in(each, self.unknowns) for each in problem.relations
        ):
            return []
        return [place for place in solutions_of(problem, self.unknowns, {})[0] if problem.holds(place.values)]

    def _breaks_system(self, line: Statement) -> str:
        """A system with no real solution may still have complex ones, which sound algebra keeps."""
        if len(self.unknowns) == 1 or not line.clauses or line.symbols - {*self.unknowns}:
            return ""
        places = self._complex_solutions()
        if places and not any(replace(line, is_complex=True).holds(place.values) for place in places):
            return "It can't be made from the equations before it."
        return ""

    def _false_coordinate(self, answer: Statement) -> str:
        """In a system, each value that is given for one unknown must belong to a solution."""
        places, is_complete = self.places(self.problem)
        wanted = [place for place in places if self.problem.holds(place.values)]
        for clause in answer.clauses if is_complete and all(place.is_isolated for place in wanted) else ():
            if clause and not any(answer.with_clauses([clause]).holds(place.values) for place in wanted):
                return f"No solution of line {self.lines[0][0]} has {', '.join(map(show, clause))}."
        return ""

    def _as_rounded(self, line: Statement) -> Statement | None:
        """What the line would say without its rounding, if that is all that is wrong with it."""
        decimals = [
            node
            for each in line.relations
            for node in walk(each)
            if isinstance(node, Num) and isinstance(node.value, Fraction)
        ]
        if not decimals:
            return None
        places = [place for place in self.places(self.problem, self.latest)[0] if place.is_isolated]

        def is_near(relation: Relation, place: Place) -> bool:
            is_short = all(isinstance(v, int | Fraction) and not 1000 % v.denominator for v in place.values.values())
            if is_short and not line.is_solved(self.unknowns):
                return False
            return is_rounding_error(relation.difference, place.values, 5 if self.is_rounded else 1)

        def exact(relation: Relation) -> Relation:
            near = [place for place in places if is_near(relation, place)]
            if not near or any(not Point(place.values).gap(relation) for place in near):
                return relation
            place = min(near, key=lambda place: abs(inexact(Point(place.values).gap(relation))))
            error = substitute(relation.difference, dict(place.trees))
            return Relation(relation.op, relation.left, relation.right + error)

        unrounded = line.with_clauses([[*map(exact, clause)] for clause in line.clauses])
        return unrounded if unrounded != line and self._compare(unrounded).verdict == "follows" else None

    def _wrong(self, line: Statement, evidence: str) -> Judgement:
        old = [each for each in self.latest.relations if each not in line.relations]
        new = [each for each in line.relations if each not in self.latest.relations]
        slips = (name_slip(before, after) for before, after in zip(old, new, strict=False))
        slip = next(filter(None, slips), "") if len(old) == len(new) and "root is lost" not in evidence else ""
        return Judgement("wrong", f"{slip} {evidence}".strip())


def _is_plain(relation: Relation, unknowns: Sequence[Sym]) -> bool:
    """An equation between ratios of polynomials with rational coefficients."""
    return (
        relation.op == "="
        and not any(
            not node.symbols and node.children and not isinstance(constant_value(node), int | Fraction)
            for node in walk(relation)
        )
        and is_rational_in(relation, unknowns)
        and relation.kinds.isdisjoint(["pi", "e", "i"])
    )


def is_rearranged(before: Statement, after: Statement) -> bool:
    """Whether each relation is the one in its place before, but for moved terms and a number times both sides."""
    if [*map(len, before.clauses)] != [*map(len, after.clauses)] or before.counter is not after.counter:
        return False
    pairs = [pair for clauses in zip(before.clauses, after.clauses, strict=True) for pair in zip(*clauses, strict=True)]
    return all(old is new or _is_scaled(old, new) for old, new in pairs)


def _is_scaled(old: Relation, new: Relation) -> bool:
    if not (scale := scale_between(old, new)) or new.op != (old.op if scale > 0 else MIRRORED[old.op]):
        return False
    return bool(equivalent([[old]], [[new]])) if any(map(has_kinks, (old, new))) else True


def _in_line(number: int, statement: Statement, place: Place) -> str:
    return f"in line {number} {how}" if (how := failure(statement, place)) else f"not line {number}"


def has_kinks(expr: Expr) -> bool:
    """Whether it holds a root, bars or the like, so that a few points can't speak for all."""
    return not is_rational_in(expr, expr.symbols)


def failure(statement: Statement, place: Place) -> str:
    """How a statement fails at a point, such as "the left side is 7 and the right side is 4", if that is simple."""
    if len(statement.clauses) != 1 or statement.counter:
        return ""
    point = Point(place.values, complex_allowed=statement.is_complex)
    for relation in statement.clauses[0]:
        try:
            if not point.holds(relation):
                left, right = (place.written(substitute(side, dict(place.trees))) for side in relation.children)
                if relation.op == "=" and relation.symbols:
                    where = f" of {show(relation)}" if len(statement.relations) > 1 else ""
                    return f"the left side{where} is {show(left)} and the right side is {show(right)}"
                return f"{show(Relation(relation.op, left, right) if relation.symbols else relation)} is false"
        except UndefinedError as error:
            return str(error)
    return ""
