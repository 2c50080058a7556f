"""The lines that have been accepted so far, and the points at which a new one is compared with them."""

from dataclasses import dataclass, field

from abacist.solver.checking.points import Place, along_line, letter_settings, solutions_of
from abacist.solver.checking.statements import Statement
from abacist.solver.tree import Relation, Sym


@dataclass
class Track:
    """Statements with their line numbers. The first is the problem."""

    lines: list[tuple[int, Statement]]
    unknowns: tuple[Sym, ...]
    interval: tuple[Relation, ...] = ()
    partial: list[Statement] = field(default_factory=list)  # those that rightly leave out some solutions
    is_rounded: bool = False  # then later decimals may be further out

    @property
    def problem(self) -> Statement:
        return self.lines[0][1]

    @property
    def latest(self) -> Statement:
        return self.lines[-1][1]

    @property
    def statements(self) -> list[Statement]:
        return [statement for _, statement in self.lines]

    @property
    def is_system(self) -> bool:
        return len(self.unknowns) > 1

    @property
    def whole(self) -> tuple[int, Statement]:
        """The latest line that stands for the whole problem."""
        return next((pair for pair in reversed(self.lines) if self.is_whole(pair[1])), self.lines[0])

    def is_whole(self, line: Statement) -> bool:
        """In a system, a line may be just one consequence of the equations."""
        needed = min([len(self.unknowns), *map(len, self.problem.clauses)]) if self.is_system else 0
        return all(sum(each.op == "=" for each in clause) >= needed for clause in line.clauses)

    def places(self, *statements: Statement) -> tuple[list[Place], bool]:
        """Within the problem's interval, for a few values of any other letters, and whether none can be missing."""
        letters = frozenset[Sym]().union(*(each.symbols for each in (self.problem, *statements))) - {*self.unknowns}
        bounds = Statement((self.interval,))
        found, is_complete = list[Place](), True
        for setting in letter_settings(sorted(letters, key=lambda x: x.name)):
            if self.is_system or self.problem.is_complex:
                results = [solutions_of(each, self.unknowns, setting) for each in statements]
            else:
                results = [along_line([*statements, bounds], self.unknowns[0], setting)]
            found += [place for places, _ in results for place in places if bounds.holds(place.values)]
            is_complete = is_complete and all(complete for _, complete in results)
        return found, is_complete

    def where(self, line: Statement, *others: Statement) -> list[Place]:
        """The points at which the line is true, of those that tell it from the others."""
        return [place for place in self.places(line, *others)[0] if line.holds(place.values)]

    def are_same_set(self, first: Statement, second: Statement) -> bool:
        places, is_complete = self.places(first, second)
        return is_complete and all(first.holds(place.values) == second.holds(place.values) for place in places)
