"""The laws of logarithms, both ways. Expanding takes each new argument to be positive, and the answer says so."""

from collections.abc import Iterator, Sequence

from abacist.solver.algebra.integers import exact_log, prime_powers, simplest_base, whole_power
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.written import (
    Term,
    factors_of,
    fully_factored,
    in_descending_order,
    raised,
    term_of,
    written,
)
from abacist.solver.expression_focus import Setting
from abacist.solver.rules.expressions.base import Rewrite, Rewrites, rewriting
from abacist.solver.state import say
from abacist.solver.tree import (
    LOGS,
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Mul,
    Neg,
    Num,
    Pow,
    addends,
    literal,
    negated,
    number,
    product,
    total,
)


def _is_log(expr: Expr) -> bool:
    return isinstance(expr, Call) and expr.name in LOGS


def _of(call: Call, argument: Expr) -> Expr:
    """The same logarithm of something else."""
    return Call(call.name, argument, *call.args[2:])


def as_multiple(term: Expr) -> tuple[Expr, Call] | None:
    """k and log u, if the term is k·log u."""
    sign, top, bottom = term_of(term)
    found = [factor for factor in top if isinstance(factor, Call) and factor.name in LOGS]
    times = Term(sign, tuple(factor for factor in top if factor not in found), bottom).tree()
    return (times, found[0]) if len(found) == 1 and times.kinds.isdisjoint(LOGS) else None


@rewriting({"evaluate ln(e^5)": "5", "evaluate 5^(log_5(15))": "15"})
def undo_logarithm(node: Call | Pow, setting: Setting) -> Rewrites:
    match node:
        case Call("ln" | "log", Pow(base, exponent)) if base is node.base:
            yield say("A logarithm undoes a power of its base"), exponent
        case Pow(base, Call("ln" | "log", argument) as call) if base is call.base:
            yield say("A power undoes the logarithm to its base"), argument


@rewriting({"evaluate e^(2ln(3))": "3²", "simplify e^(x + ln(2))": "e^x·e^(ln(2))"})
def logarithm_in_exponent(node: Pow, setting: Setting) -> Rewrites:
    if node.exponent.kinds.isdisjoint(LOGS):
        return
    found = [pair for term in addends(node.exponent) if (pair := as_multiple(term)) and pair[1].base is node.base]
    if found and isinstance(node.exponent, Add):
        yield say("A sum of exponents gives a product of powers"), Mul(*(node.base**k for k in node.exponent.children))
    elif found:
        times, call = found[0]
        yield say("Move the coefficient into the logarithm as a power"), node.base ** _of(call, call.argument**times)
        yield say("A power undoes the logarithm to its base"), call.argument**times


@rewriting({"evaluate log_2(1/32)": "-5", "evaluate log_27(3)": "1/3"})
def known_logarithm(node: Call, setting: Setting) -> Rewrites:
    if not _is_log(node):
        return
    if node.argument is ONE:
        yield say("The logarithm of 1 is 0"), ZERO
    elif node.argument is node.base:
        yield say("The logarithm of its own base is 1"), ONE
    elif (value := tidy(node)).kinds.isdisjoint(LOGS):
        yield say("{} = {}, since {} = {}", node, value, node.base**value, node.argument), value


@rewriting({"evaluate ln(8)/ln(2)": "log₂(8)", "condense ln(x)/ln(3)": "log₃(x)"})
def quotient_of_logarithms(node: Div, setting: Setting) -> Rewrites:
    match node:
        case Div(Call("ln" | "log", argument) as top, Call("ln" | "log", base) as bottom) if top.base is bottom.base:
            yield say("By the change-of-base formula this is one logarithm"), Call("log", argument, base)


@rewriting({"condense log_2(x) + log_4(y)": "log₂(x) + (1/2)log₂(y)"})
def one_base(node: Add, setting: Setting) -> Rewrites:
    found = {term: pair for term in node.children if (pair := as_multiple(term))}
    bases = {literal(call.base) or 0 for _, call in found.values()}
    if len(bases) < 2 or min(bases) <= 0 or len(simplest := set(map(simplest_base, bases))) > 1:
        return
    base = simplest.pop()

    def changed(times: Expr, call: Call) -> Expr:
        return tidy(times / (exact_log(literal(call.base) or 0, base) or 1)) * Call("log", call.argument, number(base))

    line = Add(*(written(factors_of(changed(*found[term]))) if term in found else term for term in node.children))
    yield say("Change every logarithm to base {}", number(base)), line


@rewriting({"condense 3ln(x) + 4ln(y) - 2ln(z)": "ln(x³y⁴/z²)", "evaluate log(4) + log(25)": "log(4·25)"})
def condense_logarithms(node: Add, setting: Setting) -> Rewrites:
    found = {term: pair for term in node.children if (pair := as_multiple(term))}
    for base in dict.fromkeys(call.base for _, call in found.values()):
        alike = [term for term in node.children if term in found and found[term][1].base is base]
        if len(alike) > 1:
            rest = [term for term in node.children if term not in alike]
            for reason, line in _condensed([found[term] for term in alike]):
                yield reason, total([line, *rest])
            return


def joined_argument(multiples: Sequence[tuple[Expr, Call]]) -> Expr:
    """The u for which log u is the sum of these multiples of logarithms."""
    powers = [(term_of(times).sign, _power(call.argument, times)) for times, call in multiples]
    return Term(1, *(tuple(power for sign, power in powers if sign == side) for side in (1, -1))).tree()


def _condensed(multiples: list[tuple[Expr, Call]]) -> Iterator[Rewrite]:
    signs = [term_of(times).sign for times, _ in multiples]
    if any(literal(times) not in (1, -1) for times, _ in multiples):
        logs = [_of(call, _power(call.argument, times)) for times, call in multiples]
        line = total(each if sign > 0 else -each for sign, each in zip(signs, logs, strict=True))
        yield say("Power rule: move each coefficient into its logarithm as an exponent"), line
    if -1 not in signs:
        words = "Product rule: a sum of logarithms is the logarithm of the product"
    elif len(signs) == 2:
        words = "Quotient rule: a difference of logarithms is the logarithm of the quotient"
    else:
        words = "Product and quotient rules: what is added multiplies, and what is subtracted divides"
    yield say(words), _of(multiples[0][1], joined_argument(multiples))


def _power(argument: Expr, times: Expr) -> Expr:
    size = Term(1, *term_of(times)[1:]).tree()
    return raised(argument, size if (value := literal(size)) is None else value)


@rewriting({"condense 2 + log(x)": "log(10²) + log(x)"})
def number_as_logarithm(node: Add, setting: Setting) -> Rewrites:
    calls = [pair[1] for term in node.children if (pair := as_multiple(term))]
    plain = [term for term in node.children if term.kinds.isdisjoint(LOGS)]
    if calls and plain:
        logs = {
            term: product([number(term_of(term).sign), _of(calls[0], _power(calls[0].base, term))]) for term in plain
        }
        yield say("Write {} as a logarithm", plain[0]), Add(*(logs.get(term, term) for term in node.children))


@rewriting({"condense -log_b(1/7)": "log_b((1/7)^(-1))"})
def coefficient_as_exponent(node: Mul | Div | Neg, setting: Setting) -> Rewrites:
    if found := as_multiple(node):
        times, call = found
        exponent = times if (value := literal(times)) is None else number(value)
        yield (
            say("Power rule: move the coefficient into the logarithm as an exponent"),
            _of(call, call.argument**exponent),
        )


@rewriting({"expand log_3(9a/b)": "log₃(9a) - log₃(b)"})
def logarithm_of_quotient(node: Call, setting: Setting) -> Rewrites:
    sign, top, bottom = term_of(node.argument)
    if _is_log(node) and bottom:
        line = _of(node, _positive(Term(sign, top).tree(), setting)) - _of(node, _positive(product(bottom), setting))
        yield say("Quotient rule: the logarithm of a quotient is the difference of the logarithms"), line


@rewriting({"expand log_5(25ab)": "log₅(25) + log₅(a) + log₅(b)"})
def logarithm_of_product(node: Call, setting: Setting) -> Rewrites:
    top = term_of(node.argument).top
    if not _is_log(node) or len(top) < 2:
        return
    line = Add(*(_of(node, _positive(factor, setting)) for factor in top))
    yield say("Product rule: the logarithm of a product is the sum of the logarithms"), line


def _positive(factor: Expr, setting: Setting) -> Expr:
    """It or its opposite, whichever has a logarithm: ln(4 - x²) holds 2 - x, not x - 2."""
    if not setting.is_typically_negative(factor):
        return factor
    if isinstance(factor, Pow):
        return Pow(_positive(factor.base, setting), factor.exponent)
    return in_descending_order(map(negated, factor.children)) if isinstance(factor, Add) else negated(factor)


@rewriting({"expand log_2(x^5)": "5log₂(x)", "expand ln(sqrt(x))": "(1/2)ln(x)"})
def logarithm_of_power(node: Call, setting: Setting) -> Rewrites:
    power = node.argument.inner if isinstance(node.argument, Neg) else node.argument
    if _is_log(node) and isinstance(power, Pow):
        line = product([power.exponent, _of(node, _positive(power.base, setting))])
        yield say("Power rule: the exponent comes to the front"), line


@rewriting({"expand ln(x^2 - 9)": "ln((x - 3)(x + 3))", "expand log_2(12x)": "log₂(4·3) + log₂(x)"})
def factor_in_logarithm(node: Call, setting: Setting) -> Rewrites:
    if not _is_log(node):
        return
    if isinstance(node.argument, Add) and node.argument.symbols:
        found = fully_factored(node.argument)
        if abs(found.coefficient) != 1 or list(found.powers.values()) != [1]:
            yield say("Factor the argument"), _of(node, written(found))
    elif isinstance(node.argument, Num):
        value, base = node.argument.value, literal(node.base)
        if not isinstance(value, int):
            yield say("Write the decimal as a fraction"), _of(node, number(value))
        elif isinstance(base, int) and base > 1 and not value % base:
            times = min(prime_powers(value).get(prime, 0) // k for prime, k in prime_powers(base).items())
            part = whole_power(base, max(times, 1))
            yield say("Split off a power of the base"), _of(node, Mul(Num(part), Num(value // part)))


@rewriting({"expand ln(12)": "ln(2²·3)"})
def primes_in_logarithm(node: Call, setting: Setting) -> Rewrites:
    """For the logarithm of a whole number by itself, where nothing else can be meant."""
    if _is_log(node) and isinstance(value := literal(node.argument), int) and value > 1:
        primes = prime_powers(value)
        if list(primes.values()) != [1]:
            line = _of(node, product(raised(Num(prime), times) for prime, times in primes.items()))
            yield say("Write {} as a product of primes", node.argument), line
