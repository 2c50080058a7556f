"""What the libraries show, on every back end. The model copies its answer from this."""

import pytest

from abacist.sandbox import Sandbox

SALES = "pd.DataFrame({'shop': ['a', 'b'], 'total': [123456789.25, 98765432.5]})"


@pytest.fixture(scope="module")
def notebook(backend):
    with Sandbox(backend=backend, timeout=90) as sandbox, sandbox.session() as session:
        session.run("import numpy as np, pandas as pd, matplotlib.pyplot as plt")
        yield session


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("pd.DataFrame({f'month_{m}': [m * 1111] for m in range(1, 13)})", "6666"),
        ("pd.DataFrame({f'month_{m}': [m * 1111] for m in range(1, 61)})", "33330"),
        (f"{SALES}.groupby('shop').total.sum()", "123456789.25"),
        (f"{SALES}.describe()", "111111110.875"),
        (f"{SALES}.to_markdown()", "123456789.25"),
        (f"{SALES}.total.to_numpy()", "1.2345678925e+08"),
        ("pd.Series([0.0000123456, 2.5])", "1.23456e-05"),
        ("pd.Series([0.1 + 0.2, None])", " 0.3\n"),
        ("pd.Series([0.1], dtype='float32'), pd.Series([1 + 2j])", " 0.1\n"),
        ("pd.Series(['x' * 80 + 'end'])", "xend"),
        ("np.array([1 / 3, np.nan]), np.array([], float), np.float16([1])", "[0.33333333        nan] [] [1.]"),
        ("__import__('pathlib').Path(__file__).parent.samefile('.')", "True"),
    ],
)
def test_nothing_is_hidden_or_rounded_away(notebook, shown, expected):
    result = notebook.run(f"print({shown})")
    assert result.stderr == ""
    assert expected in result.stdout


def test_code_can_still_ask_for_fewer_digits(notebook):
    code = "with pd.option_context('display.precision', 2): print(pd.Series([2 / 3]))"
    assert "0.67\n" in notebook.run(code).stdout


@pytest.mark.parametrize(
    "settings", ["{}", "{'font.sans-serif': ['SimHei']}", "{'font.family': 'Microsoft YaHei', 'font.weight': 'bold'}"]
)
def test_chinese_labels_are_drawn(notebook, settings):
    code = f"""
with plt.rc_context({settings}):
    plt.bar(['一月', '銷售額', 'かな', '한글'], [3, 5, 1, -1])
    plt.title('函数 $y = x^2$ 的值')
    plt.savefig('plot.pdf'), plt.savefig('plot.png')
"""
    result = notebook.run(code)
    assert (result.status, result.stderr) == ("ok", ""), "Matplotlib warns of each glyph that it lacks"
