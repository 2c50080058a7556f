import pytest

from abacist.solver.equivalence import Verdict, equivalent
from abacist.solver.notation.parser import parse
from abacist.solver.notation.printing import show
from abacist.solver.notation.source import Source
from abacist.solver.tree import E, Relation, Sym, substitute


def read(text):
    clauses = [[substitute(part, {Sym("e"): E}) for part in clause] for clause in parse(Source.of(text)).clauses]
    return clauses if isinstance(clauses[0][0], Relation) else clauses[0][0]


def compare(first, second, given=None, **options):
    return equivalent(read(first), read(second), given=read(given)[0] if given else (), **options)


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ("(x + 3)^2", "x^2 + 6x + 9", "yes"),
        ("(x - 7)(x + 11)", "0", "no"),
        ("ln(x - 100)", "5", "no"),
        ("ln((x - 1000000)^3)", "3ln(x - 1000000)", "yes"),
        ("ln(x - 500) + ln(y + 900 - x)", "ln((x - 500)(y + 900 - x))", "yes"),
        ("sqrt(1 - (x - 5000)^2)", "sqrt((5001 - x)(x - 4999))", "yes"),
        ("|x - 1000|", "1000 - x", "no"),
        ("sqrt((x + 70000)^2)", "x + 70000", "no"),
        ("sqrt(a^2 b^2)", "ab", "no"),
        ("e^(-(x - 100)^2)", "0", "no"),
        ("1 + e^(-(x - 100)^2)", "1", "no"),
        ("1/(1 + e^(-x - 1000))", "1", "no"),
        ("arcsin(sin(x))", "x", "no"),
        ("sin(x)^2 + cos(x)^2", "1", "yes"),
        ("ln(4)", "2ln(2)", "yes"),
        ("sqrt(-1 - x^2)", "5", "unknown"),
        ("(x + 3)^2 = 25", "x + 3 = 5", "no"),
        ("(x + 3)^2 = 25", "x = 2 or x = -8", "yes"),
        ("cos(x) = x", "2x - 2cos(x) = 0", "yes"),
        ("x^2 = 1000000x", "x = 1000000", "no"),
        ("-2x < 6", "x > -3", "yes"),
        ("-2x < 6", "x < -3", "no"),
        ("1/x < 1", "x < 0 or x > 1", "yes"),
        ("x^2 <= 4", "-2 < x < 2", "no"),
        ("sqrt(x + 7) = x - 5", "x + 7 = (x - 5)^2", "no"),
        ("sin(2x) = 0", "sin(x) = 0 or cos(x) = 0", "yes"),
        ("sin(2x) = sin(x)", "2cos(x) = 1", "no"),
        ("x + y = 3, x - y = 1", "x = 2, y = 1", "yes"),
        ("x + y = 3, x - y = 1", "x = 1, y = 2", "no"),
        ("y = 2x + 4", "x = y/2 - 2", "yes"),
        ("xy = y", "x = 1", "no"),
        ("x sin(x) = 1", "x^2 sin(x) = x", "no"),
        ("x sin(x) = 1", "(x sin(x))^3 = 1", "unknown"),
    ],
)
def test_verdicts(first, second, verdict):
    found = compare(first, second)
    assert found.verdict is Verdict(verdict)
    assert bool(found) == (verdict == "yes")


def test_a_witness_is_a_point_at_which_the_two_differ():
    assert show(compare("(x + 3)^2 = 25", "x + 3 = 5").witness[Sym("x")]) == "-8"
    assert show(compare("(x + 3)^2", "x^2 + 9").witness[Sym("x")]) == "1"


def test_conditions_say_where_to_compare():
    assert compare("|x - 1000|", "x - 1000", given="x > 1000")
    assert compare("ax = a", "x = 1", given="a != 0")
    assert compare("x", "2x", given="x > 1, x < 0").verdict is Verdict.UNKNOWN


def test_domains_count_on_request():
    assert compare("(x^2 - 1)/(x - 1)", "x + 1")
    assert show(compare("(x^2 - 1)/(x - 1)", "x + 1", same_domain=True).witness[Sym("x")]) == "1"
