"""Fitting data. Each takes (x, y) pairs, or else x= and y=. Rows with a missing value are left out."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from abacist.templates.library._common import _need, _said
from abacist.templates.library._samples import _covariance, _mean, _rows, _sd

_Points = Sequence[Sequence[float]] | None
_Values = Iterable[float] | None


class _Line(tuple[float, float]):
    """It unpacks as `slope, intercept`, and has these and the fit's other figures by name."""

    def __getitem__(self, key: Any) -> Any:
        return vars(self)[key] if isinstance(key, str) else super().__getitem__(key)

    def __repr__(self) -> str:
        return ", ".join(f"{name} = {value:.10g}" for name, value in vars(self).items())


def fit_line(points: _Points = None, *, x: _Values = None, y: _Values = None) -> tuple[float, float]:
    """The least-squares line that predicts y from x. It has .slope, .intercept and .r_squared.

    Example: fit_line(x=[...], y=[...])
    Words: regress, least squares, best fit, trend line, trendline, fit a line, fit a straight, 回归
        + (, [, :, points, data, pairs, values, column, on, against, 对, 数据
    Unless: logistic, multiple, quadratic, cubic, polynomial, exponential, train, ŷ, y hat, which of, 多元

    >>> slope, intercept = line = fit_line([(1, 2), (2, 4), (3, 5)])
    >>> slope, line
    (1.5, slope = 1.5, intercept = 0.6666666667, r_squared = 0.9642857143, points = 3)
    """
    xs, ys = _columns(points, x, y)
    slope = _covariance(xs, ys) / _covariance(xs, xs)
    line = _Line((slope, _mean(ys) - slope * _mean(xs)))
    explained = (slope * _sd(xs) / _sd(ys)) ** 2 if _sd(ys) else math.nan
    vars(line).update(slope=slope, intercept=line[1], r_squared=explained, points=len(xs))
    return line


def correlation(points: _Points = None, *, x: _Values = None, y: _Values = None) -> float:
    """Pearson's correlation coefficient.

    Example: correlation(x=[...], y=[...])
    Words: correlation, 相关系数 + <numbers>
    Unless: portfolio, spearman, kendall, which of, 组合

    >>> round(correlation([(1, 2), (2, 4), (3, 5)]), 4), round(correlation([[1, 2, 3], [2, 4, 5]]), 4)
    (0.982, 0.982)
    """
    xs, ys = _columns(points, x, y)
    _need(_sd(ys), "All y are equal, so there is no correlation.")
    r = _covariance(xs, ys) / _sd(xs) / _sd(ys)
    return _said(r, f"Pearson's r of {len(xs)} pairs; r squared is {r**2:.10g}")


def fit_polynomial(
    points: _Points = None, degree: int = 0, *, x: _Values = None, y: _Values = None
) -> dict[str, float]:
    """The coefficients of the least-squares polynomial, by term.

    Example: fit_polynomial(x=[...], y=[...], degree=...)
    Words: regression, least squares, fit + quadratic, cubic, parabola, polynomial + points, data, pairs, values

    >>> {term: round(value, 6) for term, value in fit_polynomial([(0, 1), (1, 4), (2, 11), (3, 22)], 2).items()}
    {'x^2': 2.0, 'x^1': 1.0, 'x^0': 1.0}
    """
    import numpy

    xs, ys = _columns(points, x, y)
    _need(0 < degree < len(set(xs)), f"Give a degree from 1 to {len(set(xs)) - 1}, for these points.")
    return {f"x^{degree - index}": float(each) for index, each in enumerate(numpy.polyfit(xs, ys, degree))}


def _columns(points: _Points, x: Any, y: Any) -> list[list[float]]:
    if points is not None:
        pairs = [tuple(point) for point in points]
        x, y = pairs if len(pairs) == 2 and len(pairs[0]) > 2 else zip(*pairs, strict=True)  # Or a list of each.
    _need(x is not None and y is not None, "Give x and y.")
    xs, ys = _rows(x, y)
    _need(len(set(xs)) > 1, "All x are equal, so nothing can be fitted.")
    return [xs, ys]
