"""The solver's two pictures, as HTML: both sides of an equation, and the tree that the search grew."""

import base64
import io
import math
import statistics
import threading
from dataclasses import dataclass, field

from abacist.server.page.markup import escape
from abacist.solver import SearchNode, Sides

MAX_CHILDREN = 4
MAX_NODES = 60

_drawing = threading.Lock()  # Matplotlib's fonts are shared among figures.
_WIDTH, _HEIGHT, _GAP = 222, 42, 20


def sides_picture(sides: Sides) -> str:
    with _drawing:
        png = base64.b64encode(_plot(sides)).decode()
    roots = ", ".join(f"{root:.4g}" for root in sides.roots) or "none"
    described = escape(f"{sides.left_label} and {sides.right_label}. Roots: {roots}")
    return f'<img class="sides" alt="{described}" src="data:image/png;base64,{png}">'


def _plot(sides: Sides) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 3.6), dpi=160, layout="constrained")
    axes = figure.subplots()
    curves = [[math.nan if y is None else y for y in side] for side in (sides.left, sides.right)]
    heights = [_height_at(root, sides.xs, curves) for root in sides.roots]
    low, high = _window([y for curve in curves for y in curve if math.isfinite(y)], heights)
    axes.set(xlabel=sides.unknown, ylim=(low, high))
    for curve, label, colour in zip(curves, (sides.left_label, sides.right_label), ("#0d9488", "#ea580c"), strict=True):
        # Leaving out what is far off the plot also breaks the line at a pole.
        near = [y if abs(y - (low + high) / 2) < 2 * (high - low) else math.nan for y in curve]
        axes.plot(sides.xs, near, color=colour, label=_short(label, 40).replace("$", r"\$"))
    axes.scatter(sides.roots, heights, color="#111827", zorder=3)
    for point in list(zip(sides.roots, heights, strict=True))[:8]:
        axes.annotate(f"{point[0]:.4g}", point, xytext=(0, 8), textcoords="offset points", ha="center")
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend()
    figure.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()


def _height_at(root: float, xs: list[float], curves: list[list[float]]) -> float:
    """Both sides have it. The flatter one tells it best from the two nearest samples."""
    estimates = []
    for curve in curves:
        known = [point for point in zip(xs, curve, strict=True) if math.isfinite(point[1])]
        if len(known) > 1:
            (x1, y1), (x2, y2) = sorted(known, key=lambda point: abs(point[0] - root))[:2]
            estimates.append((abs(y2 - y1), y1 + (y2 - y1) * (root - x1) / (x2 - x1 or 1)))
    return min(estimates, default=(0.0, 0.0))[1]


def _window(values: list[float], heights: list[float]) -> tuple[float, float]:
    """Most of the values and all of the roots, so that one pole doesn't flatten the rest."""
    tenths = statistics.quantiles(values, n=10, method="inclusive") if len(values) > 1 else [0.0]
    low, high = min(tenths + heights), max(tenths + heights)
    margin = 0.25 * (high - low) or max(1.0, abs(high) / 10)
    return low - margin, high + margin


@dataclass
class _Place:
    node: SearchNode
    depth: int
    column: int = 0
    hidden: int = 0
    children: list["_Place"] = field(default_factory=list)


def tree_picture(root: SearchNode) -> str:
    """Grows downwards with the chosen path on the left, so that a narrow screen shows that first."""
    places = _choose(root)
    columns = _spread(places[0])
    width, height = columns * (_WIDTH + _GAP), (max(place.depth for place in places) + 1) * (_HEIGHT + _GAP)
    drawn = [_edge(place, child) for place in places for child in place.children] + [_box(each) for each in places]
    svg = f'<svg role="img" aria-label="The search tree" width="{width}" height="{height}">{"".join(drawn)}</svg>'
    return f'<div class="tree">{svg}</div>'


def _choose(root: SearchNode) -> list[_Place]:
    """The whole chosen path, and as many of the most visited other states as there is room for."""
    places = [_Place(root, 0)]
    for place in places:
        ranked = sorted(place.node.children, key=lambda node: (not node.chosen, -node.visits))
        room = min(MAX_CHILDREN if place.node.chosen else 1, max(MAX_NODES - len(places), 0))
        shown = [node for rank, node in enumerate(ranked) if node.chosen or rank < room]
        place.children, place.hidden = [_Place(node, place.depth + 1) for node in shown], len(ranked) - len(shown)
        places += place.children
    return places


def _spread(root: _Place) -> int:
    """Put each state in the first column that is free at its depth and not left of its parent."""
    level, columns = [root], 1
    while level:
        free, below = 0, []
        for place in level:
            for child in place.children:
                child.column = max(free, place.column)
                free = child.column + 1
                below.append(child)
        level, columns = below, max(columns, free)
    return columns


def _corner(place: _Place) -> tuple[int, int]:
    return place.column * (_WIDTH + _GAP) + 2, place.depth * (_HEIGHT + _GAP) + 2


def _edge(parent: _Place, child: _Place) -> str:
    (x1, y1), (x2, y2) = _corner(parent), _corner(child)
    x1, x2, y1 = x1 + _WIDTH // 2, x2 + _WIDTH // 2, y1 + _HEIGHT
    middle = (y1 + y2) // 2
    return f'<path class="{_kind(child)}" d="M{x1} {y1}C{x1} {middle} {x2} {middle} {x2} {y2}"/>'


def _box(place: _Place) -> str:
    node, (x, y) = place.node, _corner(place)
    more = f" · {place.hidden} more" if place.hidden else ""
    caption = f"{_short(node.rule.replace('_', ' '), 18)} · visits {node.visits}{more}"
    details = f"{node.result}\n{node.rule}: visits {node.visits}, value {node.value:.2f}, prior {node.prior:.2f}"
    return (
        f'<g class="{_kind(place)}" transform="translate({x} {y})"><title>{escape(details)}</title>'
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="6"/><text x="8" y="17">{escape(_short(node.result, 28))}</text>'
        f'<text class="caption" x="8" y="34">{escape(caption)}</text></g>'
    )


def _kind(place: _Place) -> str:
    return "chosen" if place.node.chosen or not place.depth else "tried"


def _short(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
