"""Random problems for `solver_oracle.py`. Each formula is text that both the solver and Python can read.

The problems are textbook shapes with random parts. In most, the unknown is shifted or scaled by up to a million.
"""

import random
import re
from dataclasses import dataclass, field

# <name> is one of that list's entries, # is a number from -9 to 9 other than 0, @ is one from 2 to 9, and U is the
# unknown after its shift or scaling.
PARTS = {
    "lin": ["(#*U + #)", "(U + #)", "(# - U)", "(#*U)", "(U/@ + #)"],
    "quad": ["(U**2 + #*U + #)", "(#*U**2 + #)", "(<lin>*<lin>)", "(#*U**2 + #*U)", "(<lin>**2 + #)"],
    "poly": ["<lin>", "<lin>", "<quad>", "<quad>", "(<lin>*<quad>)"],
    "wave": ["sin", "cos"],
    "trig": ["sin", "cos", "sin", "cos", "tan"],
    "order": ["<", "<=", ">", ">="],
    "zero": [
        "(ln(4) - 2*ln(2))",
        "(ln(6) - ln(2) - ln(3))",
        "(atan(2) + atan(3) - 3*pi/4)",
        "(sin(1)**2 + cos(1)**2 - 1)",
    ],
    "term": [
        *("<poly>", "sqrt(<lin>)", "abs(<lin>)", "ln(<lin>)", "exp(<lin>)", "#/<lin>", "atan(<lin>)", "<wave>(?*U)"),
        *("sqrt(<quad>)", "cbrt(<lin>)", "@**<lin>", "ln(<quad>)", "asin(U/@)"),
    ],
    "sides": [
        *("<poly> ~ <poly>", "<poly> ~ #", "<poly>/<lin> ~ #", "#/<lin> + #/<lin> ~ #", "<quad>/<quad> ~ 0"),
        *("sqrt(<lin>) ~ <lin>", "sqrt(<lin>) + sqrt(<lin>) ~ @", "sqrt(<quad>) ~ <lin>", "sqrt(<lin>)*<lin> ~ 0"),
        *("abs(<poly>) ~ <lin>", "abs(<lin>) + #*abs(<lin>) ~ #", "sqrt(<lin>**2) ~ <lin>", "abs(<lin>)/<lin> ~ #"),
        *("#*exp(<lin>) + # ~ #", "@**<lin> ~ @**<lin>", "exp(2*U) + #*exp(U) ~ #", "@/(1 + exp(<lin>)) ~ ?"),
        *(
            "ln(<lin>) + ln(<lin>) ~ ln(@)",
            "ln(<poly>) ~ ln(<lin>)",
            "ln(<lin>)**2 ~ #*ln(@)",
            "ln(<lin>**2) ~ 2*ln(@)",
        ),
        *("@*<trig>(?*U) ~ #", "@*cos(U)**2 + #*sin(U) ~ #", "sin(2*U) ~ ?*<wave>(U)", "#*sin(U) + #*cos(U) ~ ?"),
        *("<term>*<term> ~ 0", "<term> ~ #", "<term>/<term> ~ 0", "<zero>*<term> + <lin> ~ #", "<zero>*<poly> ~ 0"),
        *("cbrt(<lin>) ~ #", "atan(<lin>) ~ #/@", "<poly>*exp(<lin>) ~ 0"),
    ],
    "hard": ["<term> ~ <term>", "<lin>*(<term> - <term>) ~ 0", "<term> + <term> ~ #"],
    "lettered": [
        *("A*U + # = <lin>", "U**2 + #*U = A", "sqrt(U + A) = <lin>", "abs(<lin>) + A = #*U", "#*<wave>(U) = A"),
        *("U**3 = A*U", "#*sqrt(<lin>) + # = A", "exp(<lin>) = A", "ln(U + A) = #", "(U + A)/<lin> = #", "abs(U) = A"),
        *("sqrt(U - A)*<lin> = 0", "A*U**2 + #*U + # = 0", "ln(U) + ln(U + A) = ln(@)", "exp(2*U) + A*exp(U) = #"),
        *("(U**2 - A**2)/<lin> = 0", "abs(U - A) = abs(<lin>)", "#*U + A <order> #", "abs(<lin>) <order> A"),
        *("asin(U/@) = A", "sqrt(<quad>) = A", "U/(U + A) = A", "A*<trig>(U) = 0", "cbrt(U + A) = #"),
    ],
    "function": ["<term>", "<term>*<term>", "<term>/<term>", "<term>**?", "<wave>(<term>)", "<term> + #*<term>"],
    "integrand": [
        *("<term>", "<poly>", "<lin>/(<lin>*<lin>)", "#/<quad>", "<lin>*exp(<lin>)", "<lin>*<wave>(?*U)"),
        *("U*sqrt(<lin>)", "<wave>(U)**?*cos(U)", "U*exp(-U**2)", "ln(<lin>)*U", "1/sqrt(<lin>)", "#/<lin>**2"),
        *("abs(<poly>)", "U/(U**2 + @)", "tan(U)", "1/sqrt(@ - U**2)", "1/(@ + cos(U))"),
    ],
    "fading": [
        "exp(-@*abs(U))",
        "1/(U**2 + @)",
        "U**2*exp(-abs(U))",
        "1/(U**2 + @)**2",
        "exp(-U**2/@)",
        "U/(U**2 + @)",
    ],
    "slope": [
        *("#*y + <lin>", "<lin>*y", "#*y**2", "U*y**3", "y*(@ - y)", "#*sqrt(y)", "<lin>/y", "exp(-y)*<lin>"),
        *("@ + y**2", "y/U + #", "#*y + <wave>(U)", "(y**2 - 4)*U", "#*abs(y)", "y*cos(U)", "#*y + U*y**2", "y**2/U"),
    ],
    "rational": ["<poly>/<poly>", "#/<lin> + #/<lin>", "(<lin>*<quad>)/<quad>", "<poly>*<poly> - <poly>"],
    "number": ["#", "@/@", "sqrt(@*@)", "(#)**?", "@.@"],
    "ratio": [
        *("<wave>(@*U)*sin(@*U)/U", "(exp(#*U) - 1)/(@*U)", "(sqrt(U + 4) - 2)/U", "(U*<lin>)/(U*(U + @))"),
        *("(1 - cos(@*U))/U**2", "ln(1 + #*U)/U", "abs(U)/U", "#/U**?", "(1 + #*U)**(1/U)"),
    ],
}
# A kind, its share of the problems, and its shape. In a system, p and q stand for x and y less a planted solution.
SHAPES = [
    ("equation", 26, "<sides>"),
    ("equation", 1.5, "<hard>"),
    ("inequality", 14, "<sides>"),
    ("inequality", 0.5, "<hard>"),
    ("letters", 10, "<lettered>"),
    ("system", 4, "#*p + #*q = 0, #*p + #*q = 0"),
    ("system", 2, "#*p*q + #*p + #*q = 0, #*p + #*q = 0"),
    ("system", 1, "p**2 + #*q = 0, #*p**2 + #*q*p = 0"),
    ("derivative", 8, "<function>"),
    ("antiderivative", 6, "<integrand>"),
    ("definite", 6, "<integrand>"),
    ("improper", 1, "<fading>"),
    ("ode", 3, "<slope>"),
    ("initial value", 4, "<slope>"),
    ("simplify", 3, "<rational>"),
    ("expand", 2, "<poly>*<poly> + <poly>"),
    ("factor", 2, "<lin>*<poly> + #*U*<lin>"),
    ("evaluate", 2, "(<number> + <number>*<number>)/<number> - <number>"),
    ("limit", 2, "<ratio>"),
    ("sum", 1, "<poly>"),
    ("determinant", 1, "[[#, #, @/@], [#, #, #], [#, @, #]]"),
]
_RANGES = {"#": [*range(-9, 0), *range(1, 10)], "@": [*range(2, 10)], "?": [1, 2, 3]}


@dataclass
class Case:
    """`formula` is in x. The problem's own features lie within a few `scale` of `centre`."""

    kind: str
    formula: str
    text: str = ""
    centre: int = 0
    scale: float = 1
    numbers: list[str] = field(
        default_factory=list
    )  # limits, an initial point, a planted solution or a letter's centre


def generated(seed: int, index: int) -> Case:
    rng = random.Random(f"{seed} {index}")
    kind, _, shape = rng.choices(SHAPES, [share for _, share, _ in SHAPES])[0]
    size = rng.choice([30, 100, 1000, 25_000, 10**6])
    shifts = [(size, 1, f"(x - {size})"), (-size, 1, f"(x + {size})")]
    scalings = [(0, size, f"(x/{size})"), (0, 1 / size, f"({size}*x)")]
    centre, scale, unknown = rng.choice([(0, 1, "x"), (0, 1, "x"), *shifts, *scalings])
    while (text := re.sub(r"<([a-z]+)>", lambda match: rng.choice(PARTS[match[1]]), shape)) != shape:
        shape = text
    shape = re.sub(r"[#@?]", lambda match: str(rng.choice(_RANGES[match[0]])), shape)
    shape = shape.replace("~", "=" if kind == "equation" else rng.choice(PARTS["order"]))
    case = Case(kind, shape.replace("U", unknown).replace("+ -", "- ").replace("**1", ""), "", centre, scale)

    def place(at: int) -> str:
        return f"{at}/{size}" if scale < 1 else str(centre + at * scale)

    case.text = _worded(case, rng, [place(at) for at in sorted(rng.sample(range(-6, 7), 2))])
    return case


def _worded(case: Case, rng: random.Random, places: list[str]) -> str:
    match case.kind:
        case "letters":
            case.numbers = [str(rng.choice([0, 0, 12, -500, 10**6]))]
            case.formula = case.formula.replace("A", f"(a - {case.numbers[0]})".replace("(a - 0)", "a"))
            return f"solve {case.formula} for x"
        case "system":
            case.numbers = [str(case.centre + rng.randint(-5, 5)), str(rng.randint(-5, 5))]
            case.formula = case.formula.replace("p", f"(x - {case.numbers[0]})").replace(
                "q", f"(y - {case.numbers[1]})"
            )
            return case.formula
        case "definite" | "improper":
            case.numbers = places if case.kind == "definite" else [rng.choice(["-oo", places[0]]), "oo"]
            return f"integrate {case.formula} from {case.numbers[0]} to {case.numbers[1]}"
        case "initial value":
            case.numbers = [places[0], str(rng.randint(-2, 4))]
            return f"y' = {case.formula}, y({case.numbers[0]}) = {case.numbers[1]}"
        case "sum":
            case.numbers = [str(rng.randint(5, 60))]
            return f"sum of {case.formula} from x = 1 to {case.numbers[0]}"
    return {
        "derivative": "d/dx ({})",
        "antiderivative": "integrate {} dx",
        "ode": "y' = {}",
        "limit": f"limit of {{}} as x approaches {case.centre}",
        "determinant": "determinant of {}",
        **{task: task + " {}" for task in ("simplify", "expand", "factor", "evaluate")},
    }.get(case.kind, "{}").format(case.formula)
