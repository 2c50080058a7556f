"""Matrices, each given as a list of rows."""

from collections.abc import Sequence
from typing import Any

from abacist.templates.library._common import _need

_Rows = Sequence[Sequence[float]]


def determinant(rows: _Rows) -> Any:
    """The exact determinant of a matrix.

    Example: determinant([[...], [...]])
    Words: determinant, det, 行列式 + [, matrix, rows, 矩阵

    >>> determinant([[123456789, 2], [3, 987654321]]), determinant([[0.5, 1], [0.1, 3]])
    (121932631112635263, 7/5)
    """
    return _exact(rows).det()


def eigenvalues(rows: _Rows) -> list[complex]:
    """The eigenvalues of a matrix, largest first.

    Example: eigenvalues([[...], [...]])
    Words: eigenvalue, spectral radius, 特征值 + [, matrix, rows, 矩阵 + <number>
    Unless: eigenvector, 特征向量

    >>> [round(each, 6) for each in eigenvalues([[2, 1], [1, 2]])], eigenvalues([[0, -1], [1, 0]])
    ([3.0, 1.0], [1j, -1j])
    """
    import numpy as np

    values = np.real_if_close(np.linalg.eigvals(np.array(rows, float))).round(12).tolist()
    return sorted((each + 0 for each in values), key=lambda each: (each.real, each.imag), reverse=True)


def eigenvectors(rows: _Rows) -> list[dict[str, Any]]:
    """Each eigenvalue of a matrix, with its eigenvectors.

    Example: eigenvectors([[...], [...]])
    Words: eigenvector, eigenspace, eigendecomp, diagonali, 特征向量, 对角化 + [, matrix, rows, 矩阵 + <number>

    >>> eigenvectors([[2, 1], [1, 2]])
    [{'eigenvalue': 3, 'eigenvectors': [[1, 1]]}, {'eigenvalue': 1, 'eigenvectors': [[-1, 1]]}]
    >>> round(eigenvectors([[1, 2, 3], [4, 5, 6], [7, 8, 10]])[0]["eigenvalue"], 4)
    16.7075
    """
    import numpy as np

    matrix = _exact(rows)
    # Exact values are of use only while they are roots of quadratics.
    if len(rows) <= 8 and all(factor.degree() <= 2 for factor, _ in matrix.charpoly().factor_list()[1]):
        pairs = [(value, [[x.simplify() for x in each] for each in basis]) for value, _, basis in matrix.eigenvects()]
    else:
        values, vectors = np.linalg.eig(np.array(rows, float))
        columns = [[np.real_if_close(vector).round(10).tolist()] for vector in vectors.T]
        pairs = [(np.real_if_close(value).item(), column) for value, column in zip(values, columns, strict=True)]
    pairs.sort(key=lambda pair: -complex(pair[0]).real)
    return [{"eigenvalue": value, "eigenvectors": vectors} for value, vectors in pairs]


def singular_values(rows: _Rows) -> list[float]:
    """The singular values of a matrix, largest first.

    Example: singular_values([[...], [...]])
    Words: singular value, svd, spectral norm, condition number, 奇异值 + <number>

    >>> [round(each, 6) for each in singular_values([[3, 0], [4, 5]])]
    [6.708204, 2.236068]
    """
    import numpy as np

    return np.linalg.svd(np.array(rows, float), compute_uv=False).tolist()


def decompose(rows: _Rows, method: str) -> dict[str, list[list[float]]]:
    """The factors of a matrix, by name. The method is "lu", "qr", "cholesky" or "svd".

    Example: decompose([[...], [...]], method=...)
    Words: lu, qr, cholesky, svd, singular value decomp + [, matrix, rows, 矩阵 + <number>

    >>> decompose([[4, 2], [2, 10]], "cholesky"), decompose([[2, 1], [6, 8]], "LU")
    ({'L': [[2.0, 0.0], [1.0, 3.0]]}, {'L': [[1.0, 0.0], [3.0, 1.0]], 'U': [[2.0, 1.0], [0.0, 5.0]]})
    >>> decompose([[3, 1], [4, 2]], "qr")["R"], list(decompose([[0, 1], [1, 1]], "lu"))
    ([[5.0, 2.2], [0.0, 0.4]], ['P', 'L', 'U'])
    >>> decompose([[3, 0], [0, 2]], "svd")["S"], decompose([[3, 0], [0, 2]], "eigen")["values"]
    ([3.0, 2.0], [3.0, 2.0])
    """
    import numpy as np
    import sympy

    matrix = np.array(rows, float)
    match method.lower():
        case "lu":  # As by hand: rows are swapped only where a pivot is zero, and then PA = LU.
            lower, upper, swaps = sympy.Matrix(rows).LUdecomposition()
            order = {"P": sympy.eye(len(rows)).permuteFwd(swaps)} if swaps else {}
            factors = {name: np.array(each, float) for name, each in (order | {"L": lower, "U": upper}).items()}
        case "qr":  # As Gram-Schmidt gives it, with a positive diagonal.
            q, r = np.linalg.qr(matrix)
            signs = np.where(np.diag(r) < 0, -1, 1)
            factors = {"Q": q * signs, "R": r * signs[:, None]}
        case "cholesky":
            _need(np.allclose(matrix, matrix.T), "Only a symmetric matrix has a Cholesky factor.")
            factors = {"L": np.linalg.cholesky(matrix)}
        case "svd":
            factors = dict(zip(("U", "S", "Vt"), np.linalg.svd(matrix), strict=True))
        case "eigen":
            factors = dict(zip(("values", "vectors_as_columns"), np.linalg.eig(matrix), strict=True))
        case _:
            raise ValueError('The method must be "lu", "qr", "cholesky", "svd" or "eigen".')
    return {name: (np.real_if_close(each).round(8) + 0).tolist() for name, each in factors.items()}


def _exact(rows: _Rows) -> Any:
    import sympy

    _need(all(len(row) == len(rows) for row in rows), "Give a square matrix, as a list of its rows.")
    return sympy.Matrix([[sympy.sympify(str(entry), rational=True) for entry in row] for row in rows])
