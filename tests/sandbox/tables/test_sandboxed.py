"""The blocks in real sandboxes, on each back end."""

from pathlib import Path

import pytest

from abacist.sandbox import File
from abacist.sandbox.tables import describe_block, is_table, query_block
from tests.sandbox.tables.test_workbooks_and_databases import database, workbook

SALES = File("Sales '24.csv", "Report\n\nRegion;Amount\nNorth;1.200,50 €\nSouth;2,50 €\nTotal;1.203,00 €\n".encode())


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.CSV", b"", True),
        ("a.txt", "x\ty\r\n1\t2\r\n".encode("utf-16"), True),
        ("a.txt", b"Dear Ann,\n\tHello.\n\tBye.\n", False),
        ("history", database("CREATE TABLE a (x)"), True),
        ("a.png", b"\x89PNG", False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_which_files_are_tables(name, data, expected):
    assert is_table(File(name, data)) is expected


def test_every_format_is_described_and_queried(sandbox):
    files = [
        SALES,
        File.read(Path(__file__).with_name("report.xls")),
        File("new.xlsx", workbook(Data=[["a"], [10]])),
        File("shop.db", database("CREATE TABLE items (b); INSERT INTO items VALUES (100)")),
        File("picture.png", b"\x89PNG"),
    ]
    with sandbox.session(files) as session:
        described = session.run(describe_block(files))
        assert (described.status, described.stderr, described.files) == ("ok", "", ())
        assert "Table sales_24 (from Sales '24.csv), 2 rows." in described.stdout
        assert "DataFrame df_sales_24, already loaded.\nColumns: Region TEXT, Amount REAL\n" in described.stdout
        assert "can't be read" not in described.stdout
        result = session.run(query_block("SELECT sum(amount), rate, a, b FROM sales_24, rates, new, shop", files))
        assert (result.stdout, result.value, result.files) == (
            "sum(amount) | rate | a | b\n1203 | 0.05 | 10 | 100\n",
            None,
            (),
        )


def test_a_query_is_data_and_leaves_the_sessions_names_alone(sandbox):
    with sandbox.session([SALES]) as session:
        before = session.run("import os; os.chdir('..'); sql = 5; print(sorted(globals()))").stdout
        result = session.run(query_block("CREATE TABLE t AS SELECT '''); 1/0 # \\ é' AS x FROM sales_24", [SALES]))
        assert result.stdout == "Done.\n"
        assert session.run(query_block("SELECT max(x) AS x FROM t", [SALES])).stdout == "x\n'); 1/0 # \\ é\n"
        assert session.run("print(sorted(globals()))").stdout == before
    failed = sandbox.run(query_block("SELECT * FROM t", [SALES]), [SALES])
    assert (failed.status, failed.stdout) == ("error", "")
    assert failed.stderr == "SQL error: no such table: t. The tables are: sales_24, sales_24_totals.\n"


def test_python_reaches_the_same_tables(sandbox):
    assert sandbox.run("sql('SELECT * FROM sales_24').amount.sum()", [SALES]).value == "1203.0"


def test_an_endless_query_is_stopped_and_the_session_goes_on(sandbox):
    endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT max(n) FROM c"
    with sandbox.session([SALES]) as session:
        session.run("import signal; signal.signal(signal.SIGALRM, signal.getsignal(signal.SIGINT))")
        session.run(describe_block([SALES]))
        stopped = session.run("signal.setitimer(signal.ITIMER_REAL, 0.3)\n" + query_block(endless, [SALES]))
        assert "interrupted" in stopped.stderr
        assert session.run(query_block("SELECT count(*) FROM sales_24", [SALES])).stdout == "count(*)\n2\n"


def test_a_file_that_takes_too_long_says_so(sandbox):
    hurry = "from abacist_runner.clock import clock; clock.limit = 1e-9\n"
    assert (
        "too large to load in 1e-09 s. Raise --timeout" in sandbox.run(hurry + describe_block([SALES]), [SALES]).stderr
    )


def test_a_dataframe_is_ready_and_costs_nothing_until_it_is_used(sandbox):
    with sandbox.session([SALES], prelude=True) as session:
        assert session.run("import sys; 'abacist_runner.tables.blocks' in sys.modules").value == "False"
        assert session.run("df['Amount'].sum(), len(df_sales_24)").value == "(1203.0, 2)"
