"""What Python code gets: `sql()`, and the ready DataFrames."""

import pandas as pd
import pytest

from abacist.sandbox.runner.tables import blocks

SALES = (
    "Order Date,Month,Region,Unit Price ($),Paid,Qty,qty\n"
    '31/01/2024,2024年1月,North,"$1,200.50",TRUE,1,\n'
    "01/02/2024,2024年2月,NORTH,$3,FALSE,,\n"
    "soon,2024年3月,South,$4,TRUE,3,\n"
)


def test_sql_gives_dates_as_dates(folder):
    folder.add("t.csv", SALES)
    result = blocks.sql(
        "SELECT order_date, month, date(order_date, '+1 day') AS next, strftime('%Y-%m', order_date) FROM t"
    )
    assert [dtype.kind for dtype in result.dtypes] == ["M", "M", "M", "O"]
    assert result.iloc[0, :3].tolist() == [pd.Timestamp(day) for day in ("2024-01-31", "2024-01-01", "2024-02-01")]
    assert result.order_date.isna().tolist() == [False, False, True]
    assert blocks.sql("SELECT order_date FROM t WHERE 0").order_date.dt.year.empty
    assert blocks.sql("SELECT '9999-12-31' AS a, '2024-02-31' AS a").iloc[0].tolist() == [
        pd.Timestamp("9999-12-31"),
        "2024-02-31",
    ]


def test_a_table_is_a_dataframe_with_its_own_headings_and_proper_types(folder):
    assert "it is the DataFrame df, already" in folder.add("Sales 24.csv", SALES).describe()
    frame = blocks.frame("df")
    assert {name: dtype.kind for name, dtype in frame.dtypes.items()} == {
        **{"Order Date": "M", "order_date_text": "O", "Month": "M", "Region": "O"},
        **{"Unit Price ($)": "f", "Paid": "b", "Qty": "f", "qty_2": "f"},
    }
    assert frame.groupby("Region")["Unit Price ($)"].sum().to_dict() == {"North": 1203.5, "South": 4}
    assert blocks.frame("df_sales_24").equals(frame)
    assert blocks.frame("df_other") is None


def test_durations_are_timedeltas_and_codes_are_text(folder):
    folder.add("t.csv", "avg. wait,ticket\n" + "00:00:07,3601\n00:01:13,3602\n01:00:00,PC 17599\n" * 8)
    frame = blocks.frame("df")
    assert frame["avg. wait"].dt.total_seconds()[:3].tolist() == [7, 73, 3600]
    assert frame.ticket[:3].tolist() == ["3601", "3602", "PC 17599"]


def test_several_tables_each_have_a_name(folder):
    folder.add("2024.csv", "x\n1\n").add("order.csv", "x\n2\n")
    assert "DataFrame df_2024," in folder.describe()
    assert [blocks.frame(name).x[0] for name in ("df_2024", "df_order")] == [1, 2]
    assert blocks.frame("df") is None


def test_a_name_that_is_no_table_loads_nothing(folder):
    folder.add("t.csv", SALES)
    assert (blocks.frame("total"), folder.database.tables) == (None, [])


def test_an_unlabelled_total_is_told_with_every_query(folder):
    folder.add("t.csv", "region,sales\nNorth,100\nSouth,200\n,300\n").describe()
    for _ in range(2):
        assert len(blocks.sql("SELECT * FROM t")) == 2
        assert (
            folder.capsys.readouterr().out
            == "Note: Left out the totals on line 4 (unlabelled). They are in t_totals.\n"
        )


@pytest.mark.parametrize("use", [lambda: blocks.sql("SELECT * FROM t"), lambda: blocks.frame("df")], ids=["sql", "df"])
def test_what_was_left_out_is_told_once_where_nothing_was_described(folder, use):
    folder.add("t.csv", "Report\n\nregion,sales\nNorth,1\nSouth,2\nTotal,3\n\nChecked by Ann\n")
    use()
    told = folder.capsys.readouterr().err
    assert all(place in told for place in ("line 1, above", "totals on line 6", "line 8, below"))
    use()
    assert folder.capsys.readouterr() == ("", "")
