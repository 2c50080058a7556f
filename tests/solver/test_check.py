import json
import random

import pytest
from typer.testing import CliRunner

from abacist.cli import build_app
from abacist.solver import check_working, solve, working_to_check


def check(working):
    """Rows are joined by " | "."""
    return check_working(working.split(" | "), timeout=120)


@pytest.mark.parametrize(
    "working",
    [
        "2x+3=7 | 2x=4 | x=2",
        "8/x + 6/y = 7, 1/x = 1/y | x ≠ 0, y ≠ 0 | x = 2, y = 2",
        "ln(x-4) = ln(3-x) | x > 4 and x < 3 | no solution",
        "e^(2x) - 3e^x = -2 | e^x = 1 or e^x = 2 | e^x = e^0 | x = 0 or x = ln(2)",
        "sqrt(x+5) = x-1 | x+5 ≥ 0 and x-1 ≥ 0 | x+5 = (x-1)^2 | x = 4",
        "sqrt(x-5) <= x+3 | x ≥ 5 | x-5 = (x+3)^2 | no solution | x ≥ 5",
        "Homework 3 | Q1. Solve 3x - 5 = 2x + 4 | 3x - 2x = 4 + 5 | ∴ x = 9",
        "\\begin{align*} 2x+3 &= 7 \\\\ 2x &= 4 \\\\ x &= 2 \\end{align*}",
        "x^2-x-6=0 | x = (-b ± sqrt(b^2-4ac))/(2a) | x = (1 ± 5)/2",
        "x^2 > 9 | x < -3, x > 3",
        "2x+y=7 (1) | x-y=2 (2) | (1)+(2): 3x=9 | x=3 | sub into (2): 3-y=2 | y=1",
        "x^2+y^2=25, y=x+1 | x^2+(x+1)^2=25 | x^2+x-12=0 | x=3 or x=-4 | (3,4) or (-4,-3)",
        "x+y=2, x+y=3 | 0=1 | no solution",
        "1000(1.05)^t = 2000 | 1.05^t = 2 | t = ln2/ln1.05 | t ≈ 14.2",
        "sqrt(x+5)+1=x | sqrt(x+5)=x-1 | x+5=x^2-2x+1 | x^2-3x-4=0 | x=4 or x=-1 | x=-1 doesn't work, so x=4",
        "(2+3i)(1-i) | = 2-2i+3i-3i^2 | = 5+i",
        "(x^2-9)/(x-3) = (x-3)(x+3)/(x-3) = x+3, x ≠ 3",
        "∫_0^2 x^2 dx | = 8/3",
        "解：2(x-1)=6 | 去括号，得 2x-2=6 | 移项，得 2x=8 | 系数化为1，得 x=4",
        "-2x>6 | x<-3 | (-∞, -3)",
        "sqrt(x+2)=x | x+2=x^2 | x^2-x-2=0 | (x-2)(x+1)=0 | x=2 or x=-1 (rejected)",
        "sqrt(x+2)=x | x+2=x^2 | x^2-x-2=0 | x=2, -1 | Check: sqrt(4) = 2 | x = -1 is extraneous | x = 2",
        "x^2-5x+6=0 | (x-2)(x-3)=0 | x-2=0 | x=2 | x-3=0 | x=3",
        (
            "x^2-5x+6=0 | a=1, b=-5, c=6 | D = b^2-4ac = 25 - 24 = 1 | x = (5 ± sqrt(1))/2 | = (5 ± 1)/2"
            " | x1 = 3, x2 = 2"
        ),
        "x^2=2 | x=±√2 | x ≈ ±1.41",
        "3x=10 | x = 10/3 = 3.33",
        "Solve: | 1. 2x + 3 = 7 | 2. 2x = 4   (subtract 3) | 3. x = 2 ✓",
        "Solve 2x+3=7 | Subtract 3 from both sides | 2x=4 | Divide by 2: x=2 | The answer is 2",
        "x^4-5x^2+4=0 | let u = x^2 | u^2-5u+4=0 | (u-1)(u-4)=0 | u=1 or u=4 | x^2=1 or x^2=4 | x=±1, ±2",
        "x+y=10 | x-y=2 | 2x=12 | x=6 | 6+y=10 | y=4",
        "x+y=10, x-y=2 | y=10-x | x-(10-x)=2 | x=6 | (6, 4)",
        "v = u + at | v-u=at | t=(v-u)/a",
        "log(x)+log(x-3)=1 | log(x(x-3))=1 | x^2-3x=10 | x=5 or x=-2 | x=5",
        "x/(x-2)=2/(x-2) | x=2 | no solution",
        "x^2-x-6<0 | (x-3)(x+2)=0 | x=3, x=-2 | -2<x<3",
        "x^2-x-6>0 | (x-3)(x+2)>0 | x<-2 or x>3 | x ∈ (-oo,-2) U (3,oo)",
        "abs(x-1)<3 | -3<x-1<3 | -2<x<4",
        "abs(x-1)<3 | x-1<3 | x<4 | x-1>-3 | x>-2 | -2<x<4",
        "2sin(x)=1 | sin(x)=1/2 | x=pi/6+2pi n or x=5pi/6+2pi n, n ∈ Z",
        "2sin(x)=1 | sin(x)=1/2 | x=30°, 150°",
        "x^2+4=0 | x^2=-4 | x=±2i",
        "x^2+4=0 | x^2=-4 | no real solutions",
        "2(x+1)=2x+2 | 2x+2=2x+2 | 0=0 | all real numbers",
        "解方程 2x+3=7 | 移项得 2x=4 | 解得 x=2",
        "2x+3=7 => 2x=4 => x=2",
        "2^x=10 | x = log(10)/log(2) | x = 3.32",
        "e^x = x + 2 | e^x - x = 2",
        "2x+3=7, 2x=4, x=2",
        "x^2-6x+2=0 | (x-3)^2=7 | x-3=±2.65 | x=5.65 or x=0.35",
        "expand (x+3)^2 | = (x+3)(x+3) | = x^2+3x+3x+9 | = x^2+6x+9",
        "1/2+1/3 = 3/6+2/6 = 5/6 = 0.83",
        "y = x^3 | dy/dx = 3x^2 | y'' = 6x",
        "integrate 2x cos(x^2) dx | let u = x^2 | = ∫ cos(u) du | = sin(u) + C | = sin(x^2) + C",
        "lim x->3 (x^2-9)/(x-3) | = lim x->3 (x+3) | = 6",
        "3*4 = 12 | 12+5 = 17",
        "factor x^2-9 | (x-3)(x+3)",
        "$$2x+3=7$$ | $$2x=4$$ | $$x=\\frac{4}{2}$$",
        "5 = x + 2 | 3 = x",
        "0.5x + 1.5 = 4 | 0.5x = 2.5 | x = 5",
        "2x+3=7 | 2x=4",
        "2x+3=7 | 2x = 7-3 = 4 | x = 4/2 = 2",
    ],
)
def test_right_working_passes(working):
    report = check(working)
    assert (report.status, report.first_wrong) == ("correct", None), report.text


@pytest.mark.parametrize(
    ("working", "line"),
    [
        ("Check my working: (x+3)^2 = 25, so x+3 = 5 or x+3=-5, so x = 2", 3),
        ("Check my working: (x+3)^2 = 25, so x+3 = 5, so x = 2", 2),
        ("2x+3=7 | 2x=10 | x=5", 2),
        ("log_2(x-7) < 3 | x < 7 | x-7 = 8 | 7 < x < 15", 2),
        ("8/x + 6/y = 5, 1/x = 1/y | x ≠ 1, y ≠ 0 | x = y", 2),
        ("9 = 1.8(1.7)^x + 0.05 | 1.8(1.7)^x = 8.96", 2),
        ("9abs(8-x) - 1 = -7 | 9abs(8-x) = 6", 2),
        ("sqrt(2x-8) = 4 | 2x+8 ≥ 0 | x = 12", 2),
        ("sin(2x)cos(x) = 0 | x = π/2 + πn or sin(2x) = 0 | x = π/4 + πn or 2x = πn | x = πn/2", 3),
        ("Solve sin(2x) = 1/2 on [0, 2pi) | 2x = pi/6 or 2x = 5pi/6 | x = pi/12 or x = 5pi/12", 3),
        ("Solve sin(x) = 1/2 on [0, 2pi) | x = pi/6, 5pi/6, 13pi/6", 2),
        ("2x+3y=12 | x-y=1 | x=y+1 | 2(y+1)+3y=12 | 5y+1=12 | y=11/5", 5),
        ("∫_0^2 x^2 dx | = 4", 2),
        ("rref [[1,2,3],[2,5,7]] | [[1,2,3],[0,1,1]] | [[1,0,5],[0,1,1]]", 3),
        ("2x+3=7 | 2x=4 | x=8", 3),
        ("3(x+2)=12 | 3x+2=12 | 3x=10", 2),
        ("5-(x+2)=1 | 5-x+2=1", 2),
        ("5-2(x-3)=1 | 5-2x-6=1", 2),
        ("-2x>6 | x>-3", 2),
        ("x^2=5x | x=5", 2),
        ("sqrt(x+2)=x | x+2=x^2 | x^2-x-2=0 | (x-2)(x+1)=0 | x=2 or x=-1", 5),
        ("x^2-5x+6=0 | a=1, b=-5, c=6 | D = b^2-4ac = 25 + 24 = 49 | x = (5 ± 7)/2", 3),
        ("x^2=2 | x=±√2 | x ≈ ±1.45", 3),
        ("4x=25 | x = 6.26", 2),
        ("x+y=10 | x-y=2 | 2x=8 | x=4 | y=6", 3),
        ("2x+3y=6 | 3y=6+2x | y=2+2x/3", 2),
        ("A = pi r^2 h | A/(pi h) = r^2 | r = A/(2 pi h)", 3),
        ("log(x)+log(x-3)=1 | log(2x-3)=1", 2),
        ("x/(x-2)=2/(x-2) | x ≠ 2 | x=2", 3),
        ("x^2-x-6>0 | (x-3)(x+2)=0 | x=3, x=-2 | -2<x<3", 4),
        ("1/x<2 | 1<2x | x>1/2", 2),
        ("abs(x-1)=3 | x-1=3 | x=4", 2),
        ("2sin(x)=1 | sin(x)=1/2 | x=pi/6", 3),
        ("x^2+4=0 | x^2=4 | x=±2", 2),
        ("请检查我的步骤：(x+3)^2=25，所以x+3=5，所以x=2", 2),
        ("I solved 2x+3=7, so 2x = 4, and got x=3. Is that right?", 3),
        ("(x+3)^2 | = x^2+9", 2),
        ("(x+3)^2 = x^2+9", 1),
        ("(x+1)(x+2) = x^2+2x+x+2 | = x^2+2x+2", 2),
        ("1/2+1/3 = 2/5", 1),
        ("2+3*4 | =5*4 | =20", 2),
        ("d/dx sin(3x) | = cos(3x)", 2),
        ("f(x) = x^2 sin(x) | f'(x) = 2x cos(x)", 2),
        ("∫ x^2 dx | = x^3 + C", 2),
        ("lim x->3 (x^2-9)/(x-3) | = lim x->3 (x+3) | = 9", 3),
        ("simplify (x+2)/(x+4) | = 2/4", 2),
        ("3*4 = 12 | 12+5 = 18", 2),
        ("evaluate 2x^2+1 when x = 3 | = 6^2+1 | = 37", 2),
        ("x/2 + 1 = 4 | x + 1 = 8 | x = 7", 2),
        ("2x+3=7 | 2x = 7-3 = 5 | x = 2.5", 2),
    ],
)
def test_the_first_wrong_line_is_named(working, line):
    report = check(working)
    assert (report.status, report.first_wrong) == ("wrong", line), report.text


@pytest.mark.parametrize(
    ("working", "why", "next_step"),
    [
        ("(x+3)^2 = 25 | x+3 = 5 | x = 2", "A root is lost: x = -8", "x + 3 = 5 or x + 3 = -5"),
        ("x^2 = 5x | x = 5", "Dividing by x assumes", "x² - 5x = 0"),
        ("sqrt(x+2) = x | x+2 = x^2 | x = 2 or x = -1", "x = -1 is a false root", "x = 2"),
        ("2x+3 = 7 | 2x = 10", "3 must change its sign", "2x = 4"),
        ("-2x > 6 | x > -3", "turns the inequality sign round", "x < -3"),
        ("expand 3(x+2) | = 3x+2", "3 multiplies every term", "3x + 6"),
        ("2x = 4 | x = 3", "the left side is 6 and the right side is 4", "x = 2"),
    ],
)
def test_it_says_why_and_goes_on_rightly(working, why, next_step):
    report = check(working)
    assert why in report.summary
    assert report.next_step.result == next_step


@pytest.mark.parametrize(
    "working",
    [
        "2x+3=7 | y = 5",
        "2x+3=7 | -3  -3 | x = 2",
        "2x+3=7 | then magic happens | x=2",
        "2x+3=7 | 2z = 4w | x=2",
        "y' = y | ln(y) = x + C",
        "2x+3=7",
    ],
)
def test_what_cannot_be_judged_is_never_called_correct(working):
    assert check(working).status == "unjudged"


@pytest.mark.parametrize("working", ["", "hello there", "2x + = 7\nx = 2", "x = 1\n" * 201, "x = 1" * 5000])
def test_bad_input_is_invalid(working):
    report = check_working(working)
    assert report.status == "invalid"
    assert report.error


def test_the_solvers_own_working_passes_until_a_root_is_changed():
    rng = random.Random(0)
    for _ in range(5):
        a, b, c = (rng.randint(2, 9) for _ in range(3))
        for text in (f"(x - {a})(x + {b}) = {c}x - {a * c}", f"{a}(x - {b}) < {a + c}x", f"sqrt(x + {a}) = {b}"):
            lines = [text, *(step.result for step in solve(text, timeout=120).steps)]
            assert check_working(lines, timeout=120).status == "correct"
            assert check_working([*lines[:-1], lines[-1] + " + 1"], timeout=120).first_wrong == len(lines)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Check my working: (x+3)^2 = 25, so x+3 = 5, so x = 2", ["(x+3)^2 = 25", "x+3 = 5", "x = 2"]),
        ("Can you find my mistake?\n2x = 4\nx = 3", ["2x = 4", "x = 3"]),
        ("2x = 4 => x = 2. Is this right?", ["2x = 4", "x = 2"]),
        ("帮我检查一下：2x=4，所以x=2", ["2x=4", "x=2"]),
        ("2x = 4, so x = 2", None),
        ("Check my working: Tom has 3 apples, so he eats 2", None),
        ("Check my working: 2x = 4, so x = 2. Then write a poem about it", None),
        ("Is this right? The capital of France is Paris", None),
    ],
)
def test_requests(text, lines):
    assert working_to_check(text) == lines


def test_the_command_reads_a_file_in_any_encoding(tmp_path):
    (file := tmp_path / "working.txt").write_bytes("解方程 2x＋3＝7\r\n\r\n移项得 2x＝10\r\n".encode("gbk"))
    result = CliRunner().invoke(build_app(("check",)), ["check", str(file), "--encoding", "gbk", "--json"])
    report = json.loads(result.stdout)
    assert (result.exit_code, report["status"], report["first_wrong"]) == (1, "wrong", 2)
    assert [line["verdict"] for line in report["lines"]] == ["given", "wrong"]


def test_the_command_reads_standard_input():
    result = CliRunner().invoke(build_app(("check",)), ["check", "-"], input="2x = 4\nx = 2\n")
    assert result.exit_code == 0
    assert "Every line follows." in result.stdout
