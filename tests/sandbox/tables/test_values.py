import pytest


def column(folder, cells, separator=","):
    lines = [f'row {index}{separator}"{cell}"' for index, cell in enumerate(cells.split("|"))]
    folder.add("t.csv", "\n".join([f"name{separator}x", *lines]))
    return [value for (value,) in folder.rows("SELECT x FROM t")]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,234.50|12|1,234", [1234.5, 12, 1234]),
        ("1.234,5|12|1.234", [1234.5, 12, 1234]),
        ("1 234,5|1\u202f000|1'000'000", [1234.5, 1000, 1_000_000]),
        ("12,34,567|1,000", [1_234_567, 1000]),
        ("1.125|2.250", [1.125, 2.25]),
        ("$1,200.00|-$5|$-6|($7.50)|$ -", [1200, -5, -6, -7.5, 0]),
        ("12,50 €|3 €", [12.5, 3]),
        ("(5)|−6|7-|+8|.5", [-5, -6, -7, 8, 0.5]),
        ("7%|12.5 %|-0.1%", [0.07, 0.125, -0.001]),
        ("1 day|12 days", [1, 12]),
        ("1.5E+03|2e-2|1,5e1", [1500, 0.02, 15]),
        ("1|NA|-||#DIV/0!|NaN|null", [1, *[None] * 6]),
        ("9007199254740993|1", [9007199254740993, 1]),
        ("007|12", ["007", "12"]),
        ('=""007""|\'012', ["007", "012"]),
        ("12345678901234567890|1", ["12345678901234567890", "1"]),
        ("0012.50|0003.00", [12.5, 3]),
        ("TRUE|false|", [1, 0, None]),
        ("NA|EU|N/A|None", ["NA", "EU", None, "None"]),
        ("Cafe\u0301|a\xa0b", ["Café", "a b"]),
        ("1.2.3|1.10.20|10.0.0.1", ["1.2.3", "1.10.20", "10.0.0.1"]),
        ("31/01/2024|01/02/2024", ["2024-01-31", "2024-02-01"]),
        ("1/31/24|2/1/99", ["2024-01-31", "1999-02-01"]),
        ("01.02.2024|2024/3/4", ["2024-02-01", "2024-03-04"]),
        ("5 Jan 2024|March 3rd, 2024|07-Sep-24", ["2024-01-05", "2024-03-03", "2024-09-07"]),
        ("1/31/2024 12:05 AM|2024-02-01T13:00:09Z", ["2024-01-31 00:05:00", "2024-02-01 13:00:09"]),
        ("9.5万元|1.3亿元|8500|1,200万|-2千万|1.15万", [95_000, 130_000_000, 8500, 12_000_000, -20_000_000, 11_500]),
        ("1亿2000万元|3万5千|2万0500|1亿3千万", [120_000_000, 35_000, 20_500, 130_000_000]),
        ("1.234万|0.00005万", [12_340, 0.5]),
        ("45人|1,102 人|８人", [45, 1102, 8]),
        ("5千克|12千克", [5, 12]),
        ("3年|12年", [3, 12]),
        ("（1,200.50）|￥30", [-1200.5, 30]),
        ("1.2M|500K|3 billion|40", [1_200_000, 500_000, 3_000_000_000, 40]),
        ("£1.2m|£850k|£2bn", [1_200_000, 850_000, 2_000_000_000]),
        ("12A|12B|14B|7C|9D", ["12A", "12B", "14B", "7C", "9D"]),
        ("1号店|2号店|2024年", ["1号店", "2号店", "2024年"]),
        ("20240115|19991231", ["2024-01-15", "1999-12-31"]),
        ("20240115093000|20240116000000", ["2024-01-15 09:30:00", "2024-01-16 00:00:00"]),
        ("20240115|20241301", [20240115, 20241301]),
        ("2024年9月|2024年10月份|2025/1|Feb 2025", ["2024-09", "2024-10", "2025-01", "2025-02"]),
        ("2009-10|2010-11|2011-12|2012-13", ["2009-10", "2010-11", "2011-12", "2012-13"]),
        ("2024.10|2024.11", [2024.1, 2024.11]),
        ("2024 年 1 月 5 号|2024年1月6日 星期六|24年1月7日", ["2024-01-05", "2024-01-06", "2024-01-07"]),
        ("2024年1月5日 下午3点5分|2024年1月6日09:30:15", ["2024-01-05 15:05:00", "2024-01-06 09:30:15"]),
        ("2024-01-05|2024-01-06T00:00:00", ["2024-01-05", "2024-01-06"]),
        ("2024-01-05T02:00:00+08:00|2024-01-06T23:00:00.5+0800", ["2024-01-05 02:00:00", "2024-01-06 23:00:00.5"]),
        ("90分|85分|70分|60分|0", [90, 85, 70, 60, 0]),
        ("Jan-11|Jan-12|Feb-01", ["Jan-11", "Jan-12", "Feb-01"]),
        ("9:05|12:30 AM|1:15 pm", ["09:05", "00:30", "13:15"]),
    ],
)
def test_cells_become_values_beyond_doubt(folder, cells, values):
    assert column(folder, cells) == values
    assert "Note" not in folder.query("SELECT x FROM t")


@pytest.mark.parametrize(
    ("cells", "separator", "values", "doubt"),
    [
        ("1,234|5,678", ",", [1234, 5678], "'1,234' on line 2 is ambiguous. Its ',' was taken for a thousands"),
        ("1,234|5,678", ";", [1.234, 5.678], "Its ',' was taken for the decimal mark"),
        ("980|1.234", ";", [980, 1234], "'1.234' on line 3 is ambiguous"),
        ("01/02/2024|03/04/2024", ",", ["2024-01-02", "2024-03-04"], "read with the month first"),
        ("01/02/2024|03/04/2024", ";", ["2024-02-01", "2024-04-03"], "read with the day first"),
        ("13/01/2024|31/02/2024", ",", ["2024-01-13", None], "no date, such as '31/02/2024' on line 3"),
        ("2024-01-13|2024-02-31", ",", ["2024-01-13", None], "no date, such as '2024-02-31' on line 3"),
        ("1|2|about 3", ",", [1, 2, None], "such as 'about 3' on line 4. x_text has the cells as written"),
        ("1|2|total loss|4", ",", [1, 2, None, 4], "total loss"),
        ("3M|12M", ",", ["3M", "12M"], "'3M' on line 2 aren't plain numbers"),
        ("Jan-24|Feb-24", ",", ["2024-01", "2024-02"], "read as a month and a year"),
        ("55:30:00|8:15:00", ",", [55.5, 8.25], "durations are in hours"),
        ("45 min|1h 30m|2小时15分钟|-1 day", ",", [0.75, 1.5, 2.25, -24], "durations are in hours"),
        ("45 min|2 h", ",", [0.75, 2], "durations are in hours"),
        ("2 days, 6:00:00|0 days 00:30:00", ",", [54, 0.5], "durations are in hours"),
        ("9:00|9:30|8:00|10:00|closed", ",", ["09:00", "09:30", "08:00", "10:00", None], "no time, such as 'closed'"),
        ("37:30|8:15", ",", [37.5, 8.25], "in the unit before the colon"),
        ("1:30:00|45:00|30:00|36:00|DNF", ",", [1.5, 0.75, 0.5, 0.6, None], "taken for minutes and seconds"),
        ("2024-01-01T01:00+08:00|2024-01-01T01:00Z", ",", ["2023-12-31 17:00:00", "2024-01-01 01:00:00"], "to UTC"),
        (
            "2024-01-02 00:00:00+01:00|2024-07-02 00:00:00+02:00",
            ",",
            ["2024-01-02 00:00:00", "2024-07-02 00:00:00"],
            "as the clock showed them",
        ),
        ("$5|€6", ",", [5, 6], "it mixes $ and €"),
        ("5%|6", ",", [0.05, 6], "it mixes % and bare numbers"),
        ("North|NORTH", ",", ["North", "NORTH"], "count as one"),
        ("AA|Aa", ",", ["AA", "Aa"], "look alike, but count as two"),
    ],
)
def test_a_doubt_is_told_with_each_query_of_that_column(folder, cells, separator, values, doubt):
    assert column(folder, cells, separator) == values
    assert doubt in folder.describe()
    assert doubt in folder.query("SELECT x FROM t")


def test_other_columns_settle_what_one_leaves_open(folder):
    folder.add("t.csv", "a\tb\tc\td\n1,5\t1.234\t13/01/2024\t01/02/2024\n")
    assert folder.rows() == [(1.5, 1234, "2024-01-13", "2024-02-01")]
    assert "Note" not in folder.describe()


def test_serial_numbers_under_a_heading_of_dates_are_dates(folder):
    folder.add("t.csv", "Order date,Sales to date\n45306,45306\n")
    assert folder.rows("SELECT order_date, sales_to_date FROM t") == [("2024-01-15", 45306)]


def test_letter_case_matters_only_where_it_may_mean_something(folder):
    folder.add("t.csv", "region,genes\nNorth,AA\nNORTH,Aa\nSouth,aa\n")
    assert folder.rows("SELECT sum(region = 'north'), count(DISTINCT genes) FROM t") == [(2, 3)]


@pytest.mark.parametrize(
    ("heading", "cells", "values"),
    [
        ("学号", "20240101 20240102", [20240101, 20240102]),
        ("Order ID", "20240101 20240102", [20240101, 20240102]),
        ("Order date", "20240101 " * 4 + "0", ["2024-01-01"] * 4 + [None]),
        ("Month", "202409 202410", ["2024-09", "2024-10"]),
        ("月份", "2024.1 2024.10", ["2024-01", "2024-10"]),
        ("Price", "202409 202410", [202409, 202410]),
        ("Hours", "7:30 8:15", [7.5, 8.25]),
        ("Start", "7:30 8:15", ["07:30", "08:15"]),
    ],
)
def test_a_heading_settles_what_cells_leave_open(folder, heading, cells, values):
    folder.add("t.csv", "\n".join([heading, *cells.split()]))
    assert [row[0] for row in folder.rows()] == values


@pytest.mark.parametrize("label", ["{}月", "Week {}", "第{}周"])
def test_numbered_labels_sort_by_their_numbers(folder, label):
    column(folder, "|".join(label.format(number) for number in (10, 2, 9)))
    assert folder.rows("SELECT x FROM t ORDER BY x") == [(label.format(number),) for number in (2, 9, 10)]


def test_quarters_sort_by_their_years_first(folder):
    column(folder, "Q1 2024|Q4 2023|Q2 2024")
    assert folder.rows("SELECT min(x), max(x) FROM t") == [("Q4 2023", "Q2 2024")]
