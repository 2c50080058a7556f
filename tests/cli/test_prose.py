import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.cli.prose import Prose, prose, short_answer


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (r"So \boxed{24.89\%}, or \boxed{25%}.", "So 24.89%, or 25%."),
        (r"$x = \frac{-b \pm \sqrt{b^2-4ac}}{2a}$", "x = (-b ± √(b²-4ac))/(2a)"),
        (r"\[\int_0^1 x^{n+1}\,dx = \frac{1}{n+2}\]", "∫₀¹ xⁿ⁺¹ dx = 1/(n+2)"),
        (r"$2\frac{1}{2}$, $\frac{1}{2}x$, $\frac{1}{2\pi}$, $6 \div \frac{2}{3}$", "2 1/2, (1/2)x, 1/(2π), 6 ÷ (2/3)"),
        (r"$2^10$, $2^{0.5}$, $e^{-rt}$, $3\sqrt[3]{8}$, $\sqrt{2}x$", "2¹⁰, 2^(0.5), e^(-rt), 3∛8, √2 x"),
        (r"\(1{,}200 \text{ km} \approx 30^\circ\)", "1,200 km ≈ 30°"),
        (r"$\begin{pmatrix}1&2\\3&4\end{pmatrix}$", "[1, 2; 3, 4]"),
        (r"3$\times$4, $\frac{\sqrt{3}}{2}$", "3×4, √3/2"),
        (r"3 \times 4 = \frac{24}{2}", "3 × 4 = 24/2"),
        (r"\$3.50, $\$4$ and \boxed{$1,200}", "$3.50, $4 and $1,200"),
    ],
)
def test_maths_keeps_its_meaning(written, shown):
    assert prose(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5, not $10.",
        "From $5-$10, or $5 to 10$, or US$ 7",
        r"$\unknown{x} + 1$ and $\frac{1}$",
        r"`\frac{a}{b}` in C:\new\data.csv",
        "$" + "{" * 400 + "}" * 400 + "$",
    ],
)
def test_what_is_not_understood_stays_as_it_was(text):
    assert prose(text) == text


def test_a_short_answer_has_no_delimiters():
    assert [*map(short_answer, [r"\frac{3}{4}", "$5 & 10%", "x^{2}"])] == ["3/4", "$5 & 10%", "x²"]


def test_a_price_does_not_hold_up_the_stream():
    assert Prose().add("It is $5 for each ") == "It is $5 for each "


PIECES = [
    "$",
    "$$",
    r"\(",
    r"\)",
    r"\[",
    r"\]",
    r"\boxed{",
    r"\frac{1}",
    "{",
    "}",
    "^",
    "5",
    " ",
    "or ",
    "x",
    "\n",
    "`",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, r"\$", r"\pi", "%", "```"]), max_size=12).map("".join), st.integers(1, 4))
def test_pieces_read_as_the_whole(text, size):
    stream = Prose()
    pieces = [stream.add(text[start : start + size]) for start in range(0, len(text), size)]
    assert "".join(pieces) + stream.add("", last=True) == prose(text)
