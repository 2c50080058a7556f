import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from abacist.eval.summary import mcnemar_p, wilson_interval


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 1500), st.integers(0, 1500))
def test_the_statistics_agree_with_scipy(a, b):
    if a + b == 0:
        assert (wilson_interval(0, 0), mcnemar_p(0, 0)) == ((0, 1), 1)
        return
    peer = stats.binomtest(a, a + b)
    assert wilson_interval(a, a + b) == pytest.approx(tuple(peer.proportion_ci(method="wilson")))
    assert mcnemar_p(a, b) == pytest.approx(peer.pvalue, rel=1e-6)
