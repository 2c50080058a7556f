"""Reading a `Solution` back with SymPy, which shares no code with the solver."""

import sympy

WINDOW = 15


def read(text):
    return sympy.sympify(text, {name: sympy.Symbol(name) for name in "NOQS"}, rational=True)


def _number(value):
    letters = {symbol: 1.3 + sum(map(ord, symbol.name)) % 17 / 7 for symbol in value.free_symbols}
    number = complex(value.subs(letters).evalf(30))
    return float(f"{number.real:.9g}"), float(f"{number.imag:.9g}")


def as_set(texts):
    """The isolated solutions near zero, rounded, and the union of the intervals."""
    points, region = set(), sympy.EmptySet
    items = [read(text) for text in texts]
    while items:
        item = items.pop()
        if isinstance(item, sympy.Union):
            items += item.args
        elif isinstance(item, sympy.ImageSet):
            members = (_number(item.lamda(n)) for n in range(-40, 41) if n in item.base_sets[0])
            points |= {(member,) for member in members if abs(member[0]) < WINDOW}
        elif isinstance(item, sympy.Set):
            region |= item
        else:
            points.add(tuple(_number(sympy.sympify(part)) for part in (item if isinstance(item, tuple) else [item])))
    return points, region
