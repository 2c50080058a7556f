import random
import statistics

import pytest

from abacist.sandbox.runner.explain import PlainError
from abacist.sandbox.runner.tables.tokens import split_statements

SALES = (
    "Region,Unit Price,Qty,Day,Group\nNorth,1.5,7,2024-01-31,a/b\nSouth,2.5,2,2024-03-01,c\nNorth,5,3,2024-03-02,c\n"
)


@pytest.fixture
def sales(folder):
    return folder.add("Sales 2024.csv", SALES).add("order.csv", "id\n1\n")


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("SELECT 7/2", "3.5"),
        ("SELECT 7 % 4 / 2 /* a / b; */ -- c / d", "1.5"),
        ("SELECT sum(qty) / count(*) / 8 FROM sales_2024;", "0.5"),
        ("SELECT qty FROM sales_2024 WHERE group_ = 'a/b'", "7"),
        ("SELECT 0.1 + 0.2, 1e15 + 2, 123456789012.34", "0.3 | 1000000000000002 | 123456789012.34"),
        ('SELECT sum("Unit Price"), max([Group]) FROM "Sales 2024"', "9 | c"),
        ("SELECT sum(s.`unit price`) FROM 'Sales 2024.csv' s", "9"),
        ("SELECT count(*) FROM sales_2024.csv", "3"),
        ("SELECT count(*) FROM order", "1"),
        ('SELECT sum(qty) FROM sales_2024 WHERE region = "north"', "10"),
        ('SELECT sum(qty) FROM sales_2024 WHERE region IN ("East", "South")', "2"),
        ('SELECT max(strftime("%m", day)) FROM sales_2024', "03"),
        ("SELECT sum(qty) FROM sales_2024 WHERE year(day) = 2024 AND month(day) = 3 AND quarter(day) = 1", "5"),
        ("SELECT sqrt(16), power(2, 10), floor(7/2), greatest(1, NULL, 3), ln(-1)", "4 | 1024 | 3 | 3 | NULL"),
        ("SELECT mode(region), product(qty), stddev(NULL) FROM sales_2024", "North | 42 | NULL"),
        ("```sql\nSELECT ';' ;\n```", ";"),
    ],
)
def test_sql_means_what_its_writer_meant(sales, sql, answer):
    assert sales.query(sql).splitlines()[1:] == [answer]


@pytest.mark.parametrize(
    ("condition", "total"),
    [
        ("at >= '2026-03-10T12:00:00'", 6),
        ("'2026-03-10T21:30' = t.at", 2),
        ("at NOT BETWEEN '2026-03-10T09:00Z' AND '2026/3/11'", 5),
        ("date(at) = '2026年3月10日'", 3),
        ("\"Due day\" > '01/02/2024'", 4),
        ('due_day IN ("31/01/2024", 20240201)', 3),
        ("due_day >= '2024-02-01 00:00:00'", 6),
        ("month = '2024年10月' OR month < '2024-10-01'", 3),
        ("took > '9:00:00'", 6),
        ("opens < '10:00:00' OR opens = '1:00 pm'", 5),
        ("hours(opens) = 9.5", 1),
        ("budget >= '1.2万'", 6),
        ("strftime('%m', at) = '03' AND at >= '2026' || '-03-11'", 4),
    ],
)
def test_a_value_may_be_spelled_as_the_file_spells_it(folder, condition, total):
    folder.add(
        "t.csv",
        "at,Due day,month,took,opens,budget,n\n"
        "2026-03-10T08:00:00,31/01/2024,2024年9月,8:00:00,9:30,9000,1\n"
        "2026-03-10T21:30:00,01/02/2024,2024年10月,10:00:00,10:00,1.2万,2\n"
        "2026-03-11T08:00:00,02/02/2024,2024年11月,100:00:00,13:00,3万,4\n",
    )
    assert folder.query(f"SELECT sum(n) FROM t WHERE {condition}").splitlines()[1] == str(total)


def test_headings_that_differ_only_in_signs_stay_apart(folder):
    folder.add("t.csv", "Price ($),Price (€)\n1,2\n")
    assert folder.query('SELECT "Price (€)" AS x FROM t') == "x\n2\n"


def test_a_heading_is_the_expression_as_written(sales):
    assert sales.query("SELECT 7/2") == "7/2\n3.5\n"


def test_statistics_agree_with_pythons(folder):
    rng = random.Random(0)
    xs, ys = ([rng.randint(0, 9999) / 100 for _ in range(50)] for _ in "xy")
    folder.add("t.csv", "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(xs, ys, strict=True)))
    line = statistics.linear_regression(xs, ys)
    expected = {
        "median(x)": statistics.median(xs),
        "stddev(x)": statistics.stdev(xs),
        "stddev_pop(x)": statistics.pstdev(xs),
        "variance(x)": statistics.variance(xs),
        "geomean(x)": statistics.geometric_mean(xs),
        "quantile(x, 0.9)": statistics.quantiles(xs, n=10, method="inclusive")[8],
        "percentile(x, 25)": statistics.quantiles(xs, method="inclusive")[0],
        "corr(y, x)": statistics.correlation(xs, ys),
        "covar_samp(y, x)": statistics.covariance(xs, ys),
        "regr_slope(y, x)": line.slope,
        "regr_intercept(y, x)": line.intercept,
    }
    assert folder.rows(f"SELECT {', '.join(expected)} FROM t")[0] == pytest.approx(list(expected.values()))


@pytest.mark.parametrize(
    ("sql", "advice"),
    [
        ("SELECT * FROM sale", "no such table: sale. The tables are: order_, sales_2024."),
        ("SELECT price FROM sales_2024", "The columns of sales_2024 are: region, unit_price, qty, day, group_."),
        ('SELECT sum("Cost") FROM sales_2024', "no such column: Cost"),
        ("SELECT * FROM sales_2024 WHERE region = North", "Text goes in single quotes"),
        ("SELECT sum(qty)", "no FROM"),
        ("SELECT sum(Unit Price) FROM sales_2024", "unit_price"),
        ("SELECT 2^3", "power(x, y)"),
        ("SELECT TOP 1 qty FROM sales_2024", "LIMIT"),
        ("SELECT extract(year FROM day) FROM sales_2024", "year(d)"),
        ("SELECT medain(qty) FROM sales_2024", "median"),
        ("SELECT median(region) FROM sales_2024", "columns of numbers"),
        ("SELECT * FROM sales_2024 WHERE qty > avg(qty)", "subquery"),
        ("SELECT 'a\nb", "unrecognized token"),
        ("SELECT ?", "bindings"),
        (" ; -- nothing", "no statement"),
        ("SELECT '\0'", "isn't text"),
        ("SELECT " + "(" * 5000, "SQL error"),
        ("SELECT 1" + " " * 100_000, "at most 100,000 characters"),
    ],
    ids=lambda value: value[:30].replace("\0", ""),
)
def test_an_error_is_one_line_that_helps(sales, sql, advice):
    with pytest.raises(PlainError) as caught:
        sales.query(sql)
    assert advice in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("sql", "warning"),
    [
        ("SELECT sum(region) FROM sales_2024", "isn't a column of numbers"),
        ("SELECT max(day) - min(day) FROM sales_2024", "julianday"),
        ("SELECT qty FROM sales_2024 WHERE day > '01/02/2024'", "'2024-12-31'"),
        ("SELECT qty FROM sales_2024 WHERE strftime('%Y', day) = 2024", "strftime gives text"),
        ("SELECT CAST(day AS DATE) FROM sales_2024", "Use date(x)"),
        ("SELECT (qty / 10) * 10 FROM sales_2024", "floor"),
    ],
)
def test_a_query_that_runs_but_misleads_gets_a_note(sales, sql, warning):
    assert warning in sales.query(sql).splitlines()[-1]


def test_a_script_runs_whole_or_not_at_all(sales):
    script = "CREATE TABLE big AS SELECT * FROM sales_2024 WHERE qty > 2; SELECT count(*) FROM big; SELECT {} FROM big"
    with pytest.raises(PlainError, match="columns of big"):
        sales.query(script.format("nothing_"))
    assert sales.query(script.format("sum(qty)")) == "count(*)\n2\n\nsum(qty)\n10\n"
    assert sales.query("BEGIN; DELETE FROM big; COMMIT;") == "Done: 2 rows changed.\n"
    assert sales.query("SELECT qty FROM big") == "qty\n(no rows)\n"


@pytest.mark.parametrize("selected", ["n", "n, printf('%.5000c', 'x')", ", ".join(["n * 1234567"] * 500)], ids=len)
def test_a_result_is_bounded_and_says_so(folder, selected):
    counting = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 500)"
    result = folder.query(f"{counting} SELECT {selected} FROM c")
    assert len(result) < 2000
    assert result.endswith(" of 500 rows)\n")


@pytest.mark.parametrize(("files", "columns"), [(1, 800), (12, 30), (150, 2)])
def test_a_description_is_bounded(folder, files, columns):
    for number in range(files):
        folder.add(f"table {number}.csv", ",".join(f"heading {x}" for x in range(columns)) + "\n" + "1," * columns)
    description = folder.describe()
    assert len(description) <= 3001
    assert "table_0" in description


def test_tokens_lose_nothing_of_any_text():
    rng = random.Random(0)
    for _ in range(500):
        text = "x" + "".join(rng.choices(["'", '"', "`", "[", "]", "/", "*", "-", "\n", " ", "a", "é"], k=20))
        assert ["".join(statement.tokens) for statement in split_statements(text)] == [text]
