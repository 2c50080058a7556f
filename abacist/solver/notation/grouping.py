"""Passes over the tokens that pair brackets and bars, and refuse what could be read in two ways."""

import re
from collections.abc import Iterator
from itertools import pairwise

from abacist.solver.notation.layouts import MAX_NESTING
from abacist.solver.notation.source import Source
from abacist.solver.notation.tokens import ENDS_A_VALUE, Token

_ENDS_A_SIDE = frozenset(["REL", "_AND", "_OR"])
_STARTS_AN_EQUATION = frozenset(["NUMBER", "NAME", "FUNC", "ROOT", "FRAC", "_OPEN", "_BAR_OPEN"])
_WIDE_GAP = re.compile(r"\s\s|[\t&$]|quad")
_PAIRS = {"(": ")", "[": "]", "{": "}"}


def grouped(tokens: list[Token], source: Source, functions: frozenset[str]) -> list[Token]:
    tokens = _without_outer_brackets(_with_conditions_apart(tokens))
    _pair_brackets(tokens, source)
    tokens = _with_equations_apart(_without_spare_separators(tokens), source)
    _mark_spaced_signs(tokens, source)
    _refuse_ambiguity(tokens, source)
    _refuse_doubtful_thousands(tokens, source)
    _mark_loose_names(tokens)
    return _with_derivative_closed(_with_bodies_closed(_with_functions_marked(tokens, functions)))


def _with_conditions_apart(tokens: list[Token]) -> list[Token]:
    """The last bracket of `y = x^2 (x > 0)` is a condition."""
    depth, has_relation = 0, False
    for index in range(len(tokens) - 1, 0, -1):
        depth += (tokens[index].kind == "_CLOSE") - (tokens[index].kind == "_OPEN")
        has_relation |= tokens[index].kind == "REL"
        if depth <= 0:
            if has_relation and tokens[index].kind == "_OPEN" and tokens[index - 1].kind in ENDS_A_VALUE:
                return [*tokens[:index], Token("_AND", ";", tokens[index].start, tokens[index].start), *tokens[index:]]
            break
    return tokens


def _mark_spaced_signs(tokens: list[Token], source: Source) -> None:
    """A spaced slash divides whole fractions, as ÷ does. In `3 x 4`, with no other letter, x is a times sign."""
    crosses = []
    for last, token, following in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if last.end < token.start and token.end < following.start:
            token.text = " / " if token.text == "/" else token.text
            if token.text in ("x", "X") and last.kind in ENDS_A_VALUE and following.kind in ("NUMBER", "FRACTION"):
                crosses.append((token, following))
    is_arithmetic = len(crosses) == sum(token.kind in ("NAME", "REL") for token in tokens)
    for token, following in crosses:
        if is_arithmetic:
            token.kind = "TIMES"
        elif following.text == "10":
            raise source.error("If this x means times, write *", token.start)


def _refuse_doubtful_thousands(tokens: list[Token], source: Source) -> None:
    """The comma of `x + y = 10,120x + 80y = 1000` is far likelier to end an equation."""
    marks = [index for index, token in enumerate(tokens) if token.kind in _ENDS_A_SIDE]
    for start, end in pairwise(marks):
        signs = {tokens[start].text[0], tokens[end].text[0]}
        if tokens[start].kind == tokens[end].kind == "REL" and signs not in ({"<"}, {">"}):
            for token in tokens[start:end]:
                if token.kind == "NUMBER" and re.search(r"\d,", source.text[token.start : token.end]):
                    raise source.error("If this comma ends an equation, put a space after it", token.start)


def _with_functions_marked(tokens: list[Token], functions: frozenset[str]) -> list[Token]:
    """The f of f(2), f'(2) and f^-1(x), where f has been defined. The last is given as f with an order of -1."""
    for index, token in enumerate(tokens if functions else ()):
        if token.kind in ("NAME", "LOOSE_NAME") and token.text in functions:
            following = "".join(each.text for each in tokens[index + 1 : index + 7])
            if inverse := re.match(r"\^(-1|[({]-1[)}])", following):
                tokens[index + 1 : index + 1 + len(inverse[0])] = [Token("PRIMES", "-1", token.end, token.end)]
            kinds = [each.kind for each in tokens[index + 1 : index + 3]]
            if kinds[:1] == ["_OPEN"] or kinds == ["PRIMES", "_OPEN"]:
                token.kind = "APPLIED"
            elif inverse:
                token.kind = "INVERSE"
                del tokens[index + 1]
    return tokens


def _without_outer_brackets(tokens: list[Token]) -> list[Token]:
    """`Eq(a, b)` becomes a = b, and brackets around relations, such as a system's brace, go."""
    opened: list[int] = []
    partner: dict[int, int] = {}
    spare: set[int] = set()
    for index, token in enumerate(tokens):
        if token.kind == "_OPEN":
            opened.append(index)
        elif token.kind == "_CLOSE" and opened:
            partner[opened.pop()] = index
        elif token.kind == "_COMMA" and opened and opened[-1] and tokens[opened[-1] - 1].kind == "_EQ":
            token.kind, token.text = "REL", "="
            spare.add(opened[-1] - 1)
        if token.kind == "REL":
            spare.update(start for start in opened[:MAX_NESTING] if _starts_a_relation(tokens, start))
    spare = {start for start in spare if start in partner or tokens[start].text[-1] != "("}
    spare.update([partner[start] for start in spare if start in partner])
    return [token for index, token in enumerate(tokens) if index not in spare]


def _starts_a_relation(tokens: list[Token], index: int) -> bool:
    return not index or tokens[index - 1].kind in ("_OPEN", "_EQ", "_AND", "_OR", "_COMMA")


def _pair_brackets(tokens: list[Token], source: Source) -> None:
    opened: list[Token] = []
    for index, token in enumerate(tokens):
        if token.kind == "_BAR":
            closes = opened and opened[-1].kind == "_BAR_OPEN" and tokens[index - 1].kind in ENDS_A_VALUE
            token.kind = "_BAR_CLOSE" if closes else "_BAR_OPEN"
        if token.kind in ("_OPEN", "_BAR_OPEN"):
            opened.append(token)
            if len(opened) > MAX_NESTING:
                raise source.error(f"Brackets are nested more than {MAX_NESTING} deep", token.start)
        elif token.kind in ("_CLOSE", "_BAR_CLOSE"):
            if not opened:
                raise source.error("This bracket was never opened", token.start)
            if _PAIRS.get((opener := opened.pop()).text[-1], token.kind) not in (token.text[-1], "_BAR_CLOSE"):
                raise source.error(f"This {opener.text} is never closed", opener.start)
        elif token.kind == "_COMMA" and not opened:
            token.kind = "_AND"
        elif token.text == "\n" and opened:
            token.kind = "SPARE"
    if opened:
        raise source.error(f"This {opened[-1].text} is never closed", opened[-1].start)


def _without_spare_separators(tokens: list[Token]) -> list[Token]:
    kept: list[Token] = []
    for token in tokens:
        last = kept[-1].kind if kept else "_AND"
        continues_line = token.text == "\n" and last in ("SIGN", "REL", "TIMES", "OVER")
        if token.kind == "SPARE" or continues_line or (token.kind == "_AND" and last in ("_AND", "_OR")):
            continue
        if kept and last == "_AND" and (token.kind == "_OR" or (token.kind == "REL" and kept[-1].text == "\n")):
            kept.pop()
        kept.append(token)
    return kept[:-1] if kept and kept[-1].kind == "_AND" else kept


def _with_equations_apart(tokens: list[Token], source: Source) -> list[Token]:
    """In `x + y = 3  x - y = 1` the gap is no product. If it is only one space, it could be either."""
    marks = [index for index, token in enumerate(tokens) if token.kind in _ENDS_A_SIDE]
    for start, end in reversed([*pairwise(marks)]):
        if {tokens[start].kind, tokens[end].kind} != {"REL"} or "=" not in (tokens[start].text, tokens[end].text):
            continue
        gaps = dict(_gaps(tokens, start, end, source))
        wide = [index for index, gap in gaps.items() if _WIDE_GAP.search(gap)]
        if len(wide) == 1:
            tokens.insert(wide[0], Token("_AND", ";", tokens[wide[0]].start, tokens[wide[0]].start))
        elif gaps:
            raise source.error("Put a comma here if a new equation starts, or * for a product", tokens[min(gaps)].start)
    return tokens


def _gaps(tokens: list[Token], start: int, end: int, source: Source) -> Iterator[tuple[int, str]]:
    """Each space outside brackets at which one equation could end and another start."""
    depth = 0
    for index in range(start + 1, end):
        last, token = tokens[index - 1 : index + 1]
        depth += last.kind.endswith("_OPEN") - last.kind.endswith("_CLOSE")
        if not depth and last.end < token.start and last.kind in ENDS_A_VALUE and token.kind in _STARTS_AN_EQUATION:
            yield index, source.text[last.end : token.start]


def _refuse_ambiguity(tokens: list[Token], source: Source) -> None:
    blank = Token("", "", 0, 0)
    padded = [blank] * 3 + tokens + [blank] * 4
    for index in range(3, len(tokens) + 3):
        if fault := _fault_at(*padded[index - 3 : index + 2]):
            raise source.error(*fault)
        if padded[index].kind == "_POW":
            _refuse_loose_exponent(padded[index - 1], padded[index + 1 : index + 5], source)


def _fault_at(third: Token, second: Token, last: Token, token: Token, following: Token) -> tuple[str, int] | None:
    """What is wrong where `token` follows `last`, and the place. `second` and `third` come before those."""
    is_script = second.kind in ("_POW", "_SUB") or (second.kind, third.kind) == ("SIGN", "_POW")
    is_exponential = (last.kind, following.kind) == ("NAME", "_POW")
    match last.kind, token.kind:
        case "PERCENT", "NUMBER" | "_OPEN" | "FRACTION" if token.kind != "_OPEN" or second.end < last.start:
            return "% is read as per cent, so an operator is missing after it", last.start
        case "NUMBER" | "NAME", "NUMBER" if not is_script and not is_exponential:
            return "An operator is missing before this number", token.start
        case "_AND", "NUMBER" if last.text == "," and second.kind == "NUMBER" and second.end + 1 == token.start:
            return None if third.kind == "REL" else ("Write a decimal with a point, not a comma", last.start)
    return None


def _refuse_loose_exponent(base: Token, after: list[Token], source: Source) -> None:
    """People who type e^2x or x^1/2 mostly mean e^(2x) and x^(1/2), but by the rules they are e²·x and x¹/2."""
    sign = after.pop(0).text if after[0].kind == "SIGN" else ""
    first, second, third = after[:3]
    power, stem = sign + first.text, "(…)" if base.kind == "_CLOSE" else base.text
    if (first.kind, second.kind) == ("NUMBER", "NAME") and (base.kind == "NUMBER" or base.text == "e"):
        choices = f"{stem}^({power}{second.text}) or {stem}^{power}*{second.text}"
    elif (first.text, second.kind, third.kind) == ("1", "OVER", "NUMBER"):
        choices = f"{stem}^({power}/{third.text}) or ({stem}^{power})/{third.text}"
    else:
        return
    if first.end == second.start:
        raise source.error(f"This exponent is ambiguous. Write {choices}", first.start)


def _mark_loose_names(tokens: list[Token]) -> None:
    """In `sin x e^x`, the space ends the argument."""
    for last, token in pairwise(tokens):
        if token.kind == "NAME" and last.kind == "NAME" and last.end < token.start and last.text not in ("omega", "ω"):
            token.kind = "LOOSE_NAME"


def _with_bodies_closed(tokens: list[Token]) -> list[Token]:
    """An integrand runs to its `dx`. Without one it runs as far as it can, as does the body of a limit."""
    result: list[Token] = []
    depths: list[int] = []
    depth = 0
    for index, token in enumerate(tokens):
        while depths and depths[-1] == depth and token.kind in _ENDS_A_SIDE | {"_CLOSE"}:
            depths.pop()
            result.append(Token("_END", "", token.start, token.start))
        result.append(token)
        depth += (token.kind == "_OPEN") - (token.kind == "_CLOSE")
        following = tokens[index + 1].kind if index + 1 < len(tokens) else ""
        if token.kind in ("_INTEGRAL", "LIMIT"):
            depths.append(depth)
        elif token.kind == "DIFFERENTIAL" and depths and depths[-1] == depth and following != "OVER":
            depths.pop()
            result.append(Token("_END", "", token.end, token.end))
    return result + [Token("_END", "", tokens[-1].end, tokens[-1].end) for _ in depths]


def _with_derivative_closed(tokens: list[Token]) -> list[Token]:
    """A lone, leading d/dx takes all that follows, unless its own brackets say otherwise."""
    kinds = [token.kind for token in tokens]
    if kinds[:1] != ["DERIVE"] or len(kinds) < 2 or kinds.count("DERIVE") > 1 or not _ENDS_A_SIDE.isdisjoint(kinds):
        return tokens
    depth = 0
    for index, kind in enumerate(kinds[1:-1], 1):
        depth += (kind == "_OPEN") - (kind == "_CLOSE")
        if not depth:
            if kinds[1] == "_OPEN" and kinds[index + 1] == "SIGN":
                return tokens
            break
    start, end = tokens[1].start, tokens[-1].end
    return [tokens[0], Token("_OPEN", "(", start, start), *tokens[1:], Token("_CLOSE", ")", end, end)]
