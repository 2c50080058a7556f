import csv
import io
import random

import pytest

from abacist.sandbox.runner.tables.database import Database

CLEAN = "item,qty,price\nPen,3,1.5\nInk,12,20.25\nPad,40,3.75\n"
BODY = CLEAN.partition("\n")[2]
ROWS = [("Pen", 3, 1.5), ("Ink", 12, 20.25), ("Pad", 40, 3.75)]

SAME = {
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "a declared separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "Markdown": "| item | qty | price |\n|:--|--:|---|\n| Pen | 3 | 1.5 |\n| Ink | 12 | 20.25 |\n|Pad|40|3.75|\n",
    "spaces": "item  qty  price\nPen     3    1.5\nInk    12  20.25\nPad    40   3.75 \n",
    "a code fence": f"```csv\n{CLEAN}```\n",
    "padding": ' Item , QTY,Price \n "Pen" , 3,1.5\nInk\xa0,12 , 20.25\n\u200bPad,40,"3.75" \n',
    "empty rows and columns": "\n,item,,qty,price,\n,Pen,,3,1.5,\n,,,,,\n,Ink,,12,20.25,\n \n,Pad,,40,3.75,\n,,,\n",
    "tabs beside commas": 'item\t,qty,price\n"Pen"\t,3,1.5\nInk\t,\t"12",20.25\nPad\t,40,"3.75"\t\n',
    "separators after the data only": "item,qty,price\n" + BODY.replace("\n", ",\n"),
}
LEFT_OUT = {
    "a title": ("Stock report\n\n" + CLEAN, "Left out line 1, above the data: Stock report"),
    "a title with commas": ("Stock, by item, in March\n\n" + CLEAN, "Left out line 1, above"),
    "a padded title": ("Stock report,,\n" + CLEAN, "Left out line 1, above"),
    "details of the export": ("Account,123\nDate,2024-01-31\n\n" + CLEAN, "Left out lines 1, 2, above"),
    "comments": ("# made by a, b, c\n" + CLEAN, "Left out line 1, above"),
    "grouped headings": ("Goods,Figures,Figures\n" + CLEAN, "Left out line 1, above"),
    "units": ("item,qty,price\n,(pcs),EUR\n" + BODY, "Left out line 2, above the data: (pcs) EUR"),
    "a footnote": (CLEAN + "\nChecked by Ann\n", "Left out line 6, below the data: Checked by Ann"),
    "a footnote with commas": (CLEAN + "Source: Ann, Bob, Cy, and Dee\n", "Left out line 5, below"),
    "a total": (CLEAN + "TOTAL:,55,25.5\n", "Left out the totals on line 5"),
    "a total and a note": (CLEAN + "\nGrand total,55,\nprovisional\n", "Left out the totals on line 6"),
    "a total at the top": ("item,qty,price\nTotal,55,25.5\n" + BODY, "Left out the totals on line 2"),
    "a total with more words": (CLEAN + "Total for March,55,25.5\n", "Left out the totals on line 5"),
    "a total with no label": (CLEAN + ",55,25.5\n", "Left out the totals on line 5 (unlabelled)"),
    "a total that is out of date": (CLEAN + "Total,90,25\n", "Left out the totals on line 5"),
    "a total and an average": (CLEAN + "Sum,55,25.5\nAverage,18.3,8.5\n", "totals on lines 5, 6"),
    "subtotals": (CLEAN.replace("Pad", "Subtotal,15,21.75\nPad") + "Subtotal,40,3.75\nTotal,55,25.5\n", "4, 6, 7"),
    "a Chinese total with spaces": (CLEAN + "合 计：,55,25.5\n", "Left out the totals on line 5"),
    "a Chinese total that is rounded": (CLEAN + "本月合计,55,26\n", "Left out the totals on line 5"),
    "a Chinese grand total above": ("item,qty,price\n全国,55,25.5\n" + BODY, "Left out the totals on line 2"),
    "Chinese statistics": (CLEAN + "最高分,40,20.25\n最低分,3,1.5\n平均值,18,8.5\n", "totals on lines 5, 6, 7"),
    "a pass rate": (CLEAN + "平均分,18.3,8.5\n及格率,0.5,1\n", "totals on lines 5, 6"),
    "a rounded average with more words": (CLEAN + "Class average,18,8.5\n", "Left out the totals on line 5"),
    "a group's average": (CLEAN.replace("Pad", "一组平均,7.5,10.88\nPad"), "Left out the totals on line 4"),
    "a mean and a deviation": (CLEAN + "Mean,18.3,8.5\nStd. Dev.,19.3,10.2\n", "totals on lines 5, 6"),
    "unlabelled subtotals": (CLEAN.replace("Pad", ",15,21.75\nPad") + ",55,25.5\n", "lines 4, 6 (unlabelled)"),
    "a Chinese footnote": (CLEAN + "备注：含税,,\n", "Left out line 5, below"),
    "a repeated header": (CLEAN.replace("Pad", "item,qty,price\nPad"), "repeated header on line 4"),
}


@pytest.mark.parametrize("content", [CLEAN, *SAME.values()], ids=["clean", *SAME])
def test_another_way_of_saving_gives_the_same_table_with_no_note(folder, content):
    assert folder.add("t.csv", content).rows() == ROWS
    assert folder.columns() == ["item", "qty", "price"]
    assert "Note" not in folder.describe()


@pytest.mark.parametrize(("content", "note"), LEFT_OUT.values(), ids=LEFT_OUT)
def test_what_is_not_data_is_left_out_and_named(folder, content, note):
    assert folder.add("t.csv", content).rows() == ROWS
    assert folder.columns() == ["item", "qty", "price"]
    assert note in folder.describe()


@pytest.mark.parametrize(
    "content",
    [
        "firm,sales\nBP,200\nShell,300\nTotal,250\n",
        "film,year,score\nAlien,1979,8\nHeat,1995,8\nTotal Recall,1990,7\n",
        "name,score\nAnn,3\nBob,9\nMax,9\n",
        "部门,人数\n东店,1\n西店,2\n总店,3\n",
        "部门,人数\n人事部,1\n财务部,2\n综合计划部,3\n",
        "rating,votes\nGood,5\nAverage,5\nPoor,2\n",
        "film,score\nAlien,8\nHeat,9\nMean Girls,7\n",
        "colour\nred\nblue;green\nblack\n",
        "colour\nred;blue\nblack\nwhite;grey\n",
        "colour\nred\nblack\nwhite|grey\n",
        "name\nSmith, Ann\nDoe, Bob\nRoe, Cy\n",
        "id,name,score\n1,Ann,7\n2,Bob,8\n3,,9\n",
        "disease,cases\nALL,1\nALL,1\nALL,2\n",
        "n,square\n1,1\n2,4\n3,9\n",
        "name,score\nAnn,1\nBob,2\nCy,3\n",
        "name,score\nAnn,1\nBob,2\nZoe,\n",
        "name,city,score\nAnn,Rome,unknown\nBob,Oslo,2\nCy,Rome,3\n",
        "name,city\nAnn,Rome\n\nBob,Oslo\n\nCy,Rome\n",
        "name,maths,art\nAnn,absent,ill\nBob,1,2\nCy,3,4\n",
        "unit price\n1 200\n3 400\n5 600\n",
        "name,note\nAnn,\nBob,\nCy,late\n",
        "name,score\nAnn,1\nBob,2\n\nCy,n/a\n",
        "rank,name\n# 1,Ann\n# 2,Bob\n# 3,Cy\n",
        "task,hours\nWrite,1\nRead,2\nPrinted the report,\n",
        "city\nRome\nNew York\nSt. John's, Antigua\n",
        'name,address\nAnn,"1 High St,\nRome"\nBob,"He said ""no"""\nCy,a;b;c\n',
        'name,size\nAnn,"a \\"big\\" one"\nBob,x\nCy,y\n',
        'name\tsize\nAnn\t"big" one\nBob\t5"\nCy\ty\n',
    ],
)
def test_data_that_only_looks_odd_is_kept(folder, content):
    assert len(folder.add("t.csv", content).rows()) == 3
    assert folder.columns()[0] == content.replace("\t", ",").replace("\n", ",").partition(",")[0].replace(" ", "_")


def test_a_total_that_is_kept_is_named_with_each_query(folder):
    folder.add("t.csv", "firm,sales\nBP,200\nShell,300\nTotal,250\n")
    assert "750\nNote: Kept 'Total' on line 4 as data" in folder.query("SELECT sum(sales) FROM t")


def test_totals_can_still_be_queried(folder):
    assert folder.add("t.csv", CLEAN + "Total,55,25.5\n").rows("SELECT * FROM t_totals") == [("Total", 55, 25.5)]


def test_a_total_under_dates_leaves_them_dates(folder):
    folder.add("t.csv", "day,qty\n31/01/2024,1\n01/02/2024,2\nTotal,3\n")
    assert folder.rows() == [("2024-01-31", 1), ("2024-02-01", 2)]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (
            "Unit Price ($),unit price,,Order,2024 %\n1,2,3,4,5\n",
            "unit_price unit_price_2 column_3 order_ _2024_percent",
        ),
        ("a,a,a_2\n1,2,3\n", "a a_3 a_2"),
        ("Größe,名前,null,rowid\n1,a,2,3\n", "größe 名前 null_ rowid"),
        (",value\n0,1.5\n1,2.5\n", "column_1 value"),
        ("country,2022,2023\nPeru,1,2\nChad,3,4\n", "country _2022 _2023"),
        ("country,2024-01-31\nPeru,1\nChad,3\n", "country _2024_01_31"),
        ("pupil,1,2,3\nAnn,7,8,9\nBob,5,5,6\n", "pupil _1 _2 _3"),
        (",2023,,2024,\nshop,Q1,Q2,Q1,Q2\nA,1,2,3,4\nB,5,6,7,8\n", "shop _2023_q1 _2023_q2 _2024_q1 _2024_q2"),
        ("Ann,12\nBob,7\n", "column_1 column_2"),
        ("1.5\n2.5\n", "column_1"),
        ("My marks\n\nmark\n1\n2\n", "mark"),
        ("Account;123\nOwner;Ann\n\nday;amount\n2024-01-01;5\n2024-01-02;6\n", "day amount"),
        ("Made by:,Ann\nFor:,Bob\n\nname,city\nAnn,Rome\nBob,Oslo\n", "name city"),
        ("# of items,price\n1,2\n3,4\n", "number_of_items price"),
        ("item,qty\n", "item qty"),
    ],
)
def test_column_names(folder, content, columns):
    assert folder.add("t.csv", content).columns() == columns.split()


def test_a_table_with_no_header_loses_no_row(folder):
    assert folder.add("t.csv", BODY).rows() == ROWS
    assert "no header" in folder.describe()


def test_a_second_table_below_the_first_is_its_own(folder):
    folder.add("t.csv", CLEAN + "\nStaff\n\nname,age\nAnn,30\nBob,40\n")
    assert (folder.rows(), folder.rows("SELECT name, age FROM t_2")) == (ROWS, [("Ann", 30), ("Bob", 40)])


def test_short_rows_are_filled_and_named(folder):
    assert folder.add("t.csv", CLEAN.replace("12,20.25", "12")).rows()[1] == ("Ink", 12, None)
    assert "missing at the end of line 3" in folder.describe()


def test_labels_that_are_given_once_for_a_group_are_named(folder):
    folder.add("t.csv", "region,rep,sales\nNorth,Ann,1\n,Bob,2\nSouth,Cy,4\n,Dee,7\n")
    assert "means the label above it" in folder.query("SELECT region, sum(sales) FROM t GROUP BY 1")


def test_a_title_among_the_rows_is_named(folder):
    folder.add("t.csv", CLEAN.replace("Ink", "Fluids,,\nInk"))
    assert "Only the first cell is filled on line 3" in folder.query("SELECT count(*) FROM t")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("20.25", "1,020.25"), "line 3 has 4 cells and the header has 3"),
        (CLEAN.replace("Pen,3,1.5", "Pen, red, fine,3,1.5"), "line 2 has 5 cells and the header has 3"),
        ("item,price\nPen,1,5\nInk,2,25\nPad,3,75\n", "line 2 has 3 cells and the header has 2"),
        (CLEAN.replace("Ink", '"Ink'), "a quotation mark on line 3 isn't closed"),
        (
            CLEAN.replace("Ink", "Café").encode("cp1252"),
            "line 3 has a NUL, or isn't UTF-8. Name its encoding with --encoding",
        ),
        ("", "it is empty"),
        ("\n,,\n", "it is empty"),
        ("<html><table>", "a web page"),
        ("x" * (2**20 + 1), "line 1 has over 1,048,576 characters"),
        ("a," * 1000 + "\n" + "1," * 1000, "over 900 columns"),
        (b"PK\x03\x04 and no more", "it is damaged"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_read_says_why_and_spoils_no_other(folder, content, cause):
    description = folder.add("t.csv", content).add("good.csv", CLEAN).describe()
    assert description.startswith("t.csv can't be read: ")
    assert cause in description.splitlines()[0]
    assert folder.query("SELECT sum(qty) FROM good") == "sum(qty)\n55\n"


def test_tables_are_named_after_their_files(folder):
    for name in ("Sales 2024 (final).CSV", "2024.csv", "order.csv", "a.csv", "a.tsv", "A b.csv", "a-b.csv", "!.csv"):
        folder.add(name, CLEAN)
    names = {name for (name,) in folder.rows("SELECT name FROM sqlite_master")}
    assert names == {"sales_2024_final", "_2024", "order_", "a_csv", "a_tsv", "a_b_csv", "a_b_csv_2", "data"}


def test_what_comes_late_in_a_long_file_counts(folder):
    rows = "".join(f"{number},{number},01/02/2024\n" for number in range(1, 25_000))
    folder.add("t.csv", f"id,amount,day\n{rows}007,0.5,31/01/2024\n\nSource: us\n")
    assert folder.rows("SELECT count(*), min(id), sum(amount), max(day) FROM t") == [
        (25_000, "007", 24_999 * 12_500 + 0.5, "2024-02-01")
    ]


@pytest.mark.parametrize("seed", range(4))
def test_random_tables_come_back_as_they_were_written(tmp_path, seed):
    rng = random.Random(seed)
    makers = [
        lambda: rng.choice(["pen", "red ink", "a, b", 'say "hi"', "x;y", "two\nlines", "Zoë"]),
        lambda: rng.randint(-(10**6), 10**6),
        lambda: rng.randint(1, 10**7) / 100,
        lambda: f"20{rng.randint(10, 30)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}",
    ]
    for number in range(50):
        columns = [*rng.choices(makers, k=rng.randint(1, 4)), makers[2]]
        rows = [tuple(make() for make in columns) for _ in range(rng.randint(2, 12))]
        marks = str.maketrans(*rng.choice([(",.", ",."), (",.", ".,"), (",.", " ,")]))
        text = io.StringIO()
        writer = csv.writer(text, delimiter=rng.choice(",;\t|"), quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
        writer.writerows(rng.choice([[], [["Report"]], [["Report"], []]]))
        writer.writerow(f"Column {letter}" for letter in "ABCDE"[: len(columns)])
        writer.writerows([f"{x:,.2f}".translate(marks) if isinstance(x, float) else x for x in row] for row in rows)
        writer.writerows(rng.choice([[], [[]], [[], ["Source: us"]]]))
        (tmp_path / f"t{number}.csv").write_bytes(text.getvalue().encode(rng.choice(["utf-8-sig", "utf-16"])))
        database = Database(tmp_path)
        database.load([f"t{number}.csv"])
        assert not database.faults, text.getvalue()
        assert database.connection.execute(f"SELECT * FROM t{number}").fetchall() == rows, text.getvalue()


def test_dates_that_run_backwards_are_named(folder):
    assert "newest row is first" in folder.add("t.csv", "day,x\n2024-03-01,1\n2024-02-01,2\n2024-01-01,4\n").describe()


@pytest.mark.parametrize("seed", range(3))
def test_no_jumble_of_cells_breaks_the_reader_or_loses_a_row_without_a_note(tmp_path, seed):
    rng = random.Random(seed)
    pools = [
        ["1", "2", "3", "-", "", "0"],
        ["a", "Total", "合计", "平均", "Max", "", "b", "全国"],
        ["1.2万", "3K", "5人", "1e400", "(3)", "7%", "9" * 30],
        ["2024-01-31", "31/01/2024", "20240131", "0001-01-01T00:00+99:99", "2024-01-01 25:00", "2024-01-01T01:00Z"],
        ["2024年9月", "Sep-24", "2011-12", "9:05", "55:30:00", "1h 5m", "٣:٠٠", "²"],
    ]
    for number in range(100):
        columns = [rng.sample(pool, 2) for pool in rng.choices(pools, k=rng.randint(2, 4))]
        headings = rng.sample(["name", "date", "hours", "month", "amount"], len(columns))
        rows = [[rng.choice(cells) for cells in columns] for _ in range(rng.randint(1, 6))]
        text = "\n".join(",".join(row) for row in [headings, *rows])
        (tmp_path / f"t{number}.csv").write_text(text, encoding="utf-8")
        database = Database(tmp_path)
        database.load([f"t{number}.csv"])
        assert not database.faults, text
        notes = [note for table in database.tables for note in table.notes + table.doubts if "Left out" in note]
        filled = sum(bool("".join(row).strip("-")) for row in rows)
        assert sum(table.rows for table in database.tables) >= filled or notes, text
