"""A session that is restored from a snapshot goes on as the first would have."""

import pytest

from abacist.errors import InputError
from abacist.sandbox import File, Snapshot

# Each case: code that runs before the snapshot, and an expression that must be the same in both sessions.
CASES = {
    "random": ("import random, time\nr = random.random(), time.time_ns()", "r"),
    "a stream goes on": ("from random import random as draw, seed\nseed(1); draw()", "draw(), seed(2), draw()"),
    "numpy": ("import numpy as np\nrng = np.random.default_rng()\nn = np.random.rand(3)", "n, rng.random()"),
    "numpy's seed": ("from numpy.random import rand\nnp.random.seed(3)", "rand(), np.random.seed(4), rand()"),
    "sharing": ("grid = [[0], [0]]\nrow = grid[0]", "row.append(1), grid"),
    "a view": ("whole = np.arange(6.0).reshape(2, 3)\npart = whole[1, ::-2]", "part.fill(9), whole"),
    "globals": ("rate = 2\ndef scale(n): return n * rate", "globals().update(rate=5), scale(3)"),
    "closure": ("def make(n): return lambda k: n + k\nadd = make(4)", "add(1)"),
    "cache": ("import functools\n@functools.cache\ndef fib(n): return n if n < 2 else fib(n-1) + fib(n-2)", "fib(80)"),
    "class": (
        "import dataclasses\n@dataclasses.dataclass\nclass P:\n    v: int\n"
        "    def up(self): return self.v * rate\np = P(2)",
        "p, isinstance(p, P), p.up(), dataclasses.asdict(p)",
    ),
    "decimal": ("import decimal\ndecimal.getcontext().prec = 50", "decimal.Decimal(1) / 7"),
    "mpmath": ("from mpmath import mp, mpf, matrix\nmp.dps = 40\nm = matrix([1, mpf(1) / 3])", "m / 7, mp.dps"),
    "sympy": (
        "from sympy import *\nt = symbols('t', positive=True)\nf = Function('f')\ng = lambdify(t, sin(t))\n"
        "e = [factor(2*t + 2), Eq(t, t, evaluate=False), f(t).diff(t), sin(0, evaluate=False), Float('0.1', 30),\n"
        "     Piecewise((t, t < 1), (0, True)), Integral(exp(t), t), Max(t, 2), Matrix([t]), Poly(t**2), sqrt(2) * I]",
        "e, e[0].expand(), g(1), f(t) == Function('f')(t), solve(t**2 - 4)",
    ),
    "submodule": ("import xml.dom.minidom", "xml.dom.minidom.__name__"),
    "files": (
        "import os\nos.makedirs('out/empty')\nopen('out/.r', 'w').write(str(r))\nos.remove('gone.txt')\n"
        "with open('changed.txt', 'a') as closed: closed.write('more')",
        "sorted(os.walk('.'))[1:], os.path.exists('gone.txt'), open('changed.txt').read(), open('out/.r').read()",
    ),
    "an open file": (
        "log = open('log.txt', 'w')\nlog.write('a')",
        "log.write('b'), log.close(), open('log.txt').read()",
    ),
    "a path": ("from pathlib import Path\nhere = Path(__file__).parent", "here == Path.cwd()"),
    "own module": ("import helper\nhelper.seen.append(1)", "helper.seen, helper.LUCK"),
}
GIVEN = [
    File("gone.txt", b""),
    File("changed.txt", b"given"),
    File("helper.py", b"import random\nLUCK, seen = random.random(), []"),
]


def snapshot_of(sandbox, *blocks, files=()):
    with sandbox.session(files) as session:
        for block in blocks:
            assert session.run(block).stderr == ""
        return session.snapshot()


def restored(sandbox, snapshot, code, files=()):
    with sandbox.session(files) as session:
        return session.restore(snapshot), session.run(code)


def test_everything_goes_on_as_it_would_have(sandbox):
    def outcomes(session):
        results = {name: session.run(check) for name, (_, check) in CASES.items()}
        return {name: (result.value, result.stderr, result.files) for name, result in results.items()}

    with sandbox.session(GIVEN) as session:
        for code, _ in CASES.values():
            assert session.run(code).stderr == ""
        snapshot, expected = session.snapshot(), outcomes(session)
    assert snapshot.left_out == ()
    assert [stderr for _, stderr, _ in expected.values() if stderr] == []
    with sandbox.session(GIVEN) as session:  # twice over, as at the page's third question
        assert session.restore(snapshot) == ()
        snapshot = session.snapshot()
    with sandbox.session(GIVEN) as session:
        assert session.restore(snapshot) == ()
        assert outcomes(session) == expected


def test_tables_plots_and_settings(sandbox):
    code = """
import os, pandas as pd, matplotlib.pyplot as plt
pd.set_option('display.precision', 1)
plt.rcParams['lines.linewidth'] = 7
frame = pd.DataFrame({'day': pd.date_range('2024-01-01', periods=2), 'v': [1 / 3, 2.0], 's': ['a', None]})
figure, axes = plt.subplots()
os.mkdir('sub'), os.chdir('sub'), os.environ.update(MINE='1')
"""
    check = "plt.plot([1])\nprint(frame.v[:1], plt.rcParams['lines.linewidth'], os.getcwd()[-3:], os.environ['MINE'])"
    snapshot = snapshot_of(sandbox, code)
    lost, result = restored(sandbox, snapshot, check)
    assert (snapshot.left_out, lost, [file.name for file in result.files]) == ((), (), ["plot-2.png"])
    assert result.stdout.split() == ["0", "0.3", "Name:", "v,", "dtype:", "float64", "7.0", "sub", "1"]


def test_what_cannot_be_written_down_is_named(sandbox):
    code = "kept = [1]\nsquares = (n * n for n in kept)\nhuge = bytes(70 * 2**20)\ndef uses(): return squares"
    snapshot = snapshot_of(sandbox, code)
    assert snapshot.left_out == ("squares", "huge")
    assert restored(sandbox, snapshot, "kept, callable(uses), 'huge' in globals()")[1].value == "([1], True, False)"


def test_the_largest_are_left_out_first(sandbox):
    snapshot = snapshot_of(sandbox, "a = bytes(40 * 2**20)\nb = same = bytes(30 * 2**20)\nc = 1")
    assert snapshot.left_out == ("a",)
    assert restored(sandbox, snapshot, "len(b) >> 20, b is same, c")[1].value == "(30, True, 1)"


@pytest.mark.parametrize("big", ["b'x' * (190 * 2**20)", "[str(n) for n in range(2_500_000)]"])
def test_a_session_that_is_nearly_out_of_memory_keeps_what_is_small(sandbox, big):
    snapshot = snapshot_of(sandbox, "import sympy\nsmall = 7", f"big = {big}")
    assert (snapshot.left_out, restored(sandbox, snapshot, "small")[1].value) == (("big",), "7")


def test_a_value_that_fails_to_load_takes_no_other_with_it(sandbox):
    code = "a = ['a']\nclass Odd(Exception):\n    def __init__(self, one): pass\nodd = Odd(one=1)\nb = ['b', a]"
    lost, result = restored(sandbox, snapshot_of(sandbox, code), "a, b")
    assert (lost, result.value) == (("odd",), "(['a'], ['b', ['a']])")


def test_a_traceback_still_shows_the_lines_of_a_function(sandbox):
    _, result = restored(sandbox, snapshot_of(sandbox, "def half(n):\n    return n / 0"), "half(1)")
    assert 'File "<block 2>", line 1' in result.stderr
    assert "return n / 0" in result.stderr


def test_a_file_that_is_given_anew_wins(sandbox):
    snapshot = snapshot_of(sandbox, "for name in 'abc': open(name, 'w').write('code')", files=[File("a", b"old")])
    _, result = restored(sandbox, snapshot, "[open(n).read() for n in 'abc']", [File("a", b"new"), File("b", b"new")])
    assert (result.value, result.files) == ("['new', 'new', 'code']", ())


@pytest.mark.parametrize("data", [b"", b"junk\n" * 100_000, b'{"version": 99}\n'], ids=["empty", "junk", "later"])
def test_a_snapshot_that_makes_no_sense(sandbox, data):
    lost, result = restored(sandbox, Snapshot(data), "1")
    assert (lost, result.value) == (None, "1")


def test_only_a_new_session_restores(session):
    assert session.snapshot() is None
    session.run("1")
    with pytest.raises(InputError, match="nothing yet"):
        session.restore(session.snapshot())
