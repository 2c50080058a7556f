"""Small files that are easy to misread, each with a query and its right value. They are model-labelled."""

import json
from pathlib import Path

import pytest

from abacist.sandbox.runner.tables import blocks

SAMPLES = Path(__file__).with_name("samples")
CASES = [json.loads(line) for line in (SAMPLES / "queries.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_query_gives_the_right_value(folder, case):
    folder.add(case["file"], (SAMPLES / case["file"]).read_bytes())
    assert blocks.sql(case["sql"]).iloc[0, 0] == case["right"]
