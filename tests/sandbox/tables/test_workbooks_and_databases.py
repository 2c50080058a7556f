import datetime
import io
import re
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

from abacist.sandbox.runner.explain import PlainError


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def edited(data, pattern, replacement):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(saved := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)))
    return saved.getvalue()


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()


def test_a_workbooks_values_keep_their_types(folder):
    rows = [
        ["Report"],
        [],
        [None, "Day", "Amount", "Paid", "Code", "Took"],
        [None, datetime.date(2024, 1, 2), 1.125, True, "007", datetime.timedelta(hours=30)],
        [None, datetime.datetime(2024, 1, 3, 4, 5), "2,5", False, 12, datetime.time(1, 30)],
    ]
    folder.add("t.xlsx", workbook(Data=rows, Notes=[["About"], ["Made up"]]))
    assert folder.rows() == [
        ("2024-01-02", 1.125, 1, "007", 30, "30h 0m 0s"),
        ("2024-01-03 04:05:00", 2.5, 0, "12", 1.5, "01:30:00"),
    ]


def test_each_sheet_is_a_table(folder):
    folder.add("Year.xlsx", workbook(Jan=[["x"], [1]], Feb=[["x"], [2]]))
    assert folder.query("SELECT a.x + b.x AS n FROM year_jan a, Feb b") == "n\n3\n"


def test_one_sheet_never_passes_for_a_workbook_that_was_not_read_whole(folder):
    folder.add("year.xlsx", workbook(Jan=[["x"], [1]], Feb=[["x"] * 1000, [2] * 1000]))
    with pytest.raises(PlainError, match=r"year_jan\. year\.xlsx, sheet Feb can't be read: it has over 900 columns"):
        folder.query("SELECT sum(x) FROM year")


def test_a_merged_label_covers_its_rows_but_a_merged_amount_counts_once(folder):
    rows = [["region", "shop", "rent"], ["North", "a", 10], [None, "b", None], ["South", "c", 5]]
    folder.add("t.xlsx", workbook(["A2:A3", "C2:C3"], Data=rows))
    assert folder.rows() == [("North", "a", 10), ("North", "b", None), ("South", "c", 5)]


def test_formulas_give_their_saved_values_or_say_that_there_are_none(folder):
    unsaved = workbook(Data=[["a", "b"], [21, "=A2*2"]])
    folder.add("unsaved.xlsx", unsaved).add("t.xlsx", edited(unsaved, rb"<v ?/>|<v></v>", b"<v>42</v>"))
    assert folder.query("SELECT b FROM t") == "b\n42\n"
    assert "1 formula with no saved value" in folder.query("SELECT b FROM unsaved")


def test_a_wrongly_recorded_size_cuts_nothing_off(folder):
    folder.add("t.xlsx", edited(workbook(Data=[["a", "b"], [1, 2], [3, 4]]), rb'ref="A1:B3"', b'ref="A1:A2"'))
    assert folder.rows() == [(1, 2), (3, 4)]


def test_an_error_is_named(folder):
    folder.add("t.xlsx", workbook(Data=[["a", "b"], [1, "#DIV/0!"], [2, 5]]))
    assert "b: '#DIV/0!' read as NULL" in folder.describe()


def test_a_table_away_from_the_corner_keeps_its_lines_and_merges(folder):
    rows = [[], [], *([None, *row] for row in [["region", "rent"], ["North", 1], [None, 2], ["Total", 3]])]
    folder.add("t.xlsx", workbook(["B4:B5"], Data=rows))
    assert folder.rows() == [("North", 1), ("North", 2)]
    assert "totals on line 6" in folder.describe()


def test_a_stray_cell_far_away_is_left_out_and_changes_nothing_else(folder):
    book = openpyxl.Workbook()
    for row in (["shop", "day", "rent"], ["North", 45306, 1], [None, 45307, "=1+1"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active["B2"].number_format = book.active["B3"].number_format = "mm-dd-yy"
    book.active["XFD99999"] = "stray"
    book.save(saved := io.BytesIO())
    folder.add("t.xlsx", edited(saved.getvalue(), b'numFmtId="14"', b'numFmtId="31"'))
    assert folder.rows() == [("North", "2024-01-15", 1), ("North", "2024-01-16", None)]
    assert all(note in folder.describe() for note in ("Left out line 99999", "1 formula with no saved value"))


def test_an_opendocument_spreadsheet(folder):
    cell = '<table:table-cell office:value-type="{}" office:{}value="{}"/>'.format
    rows = [cell("string", "string-", "amount"), cell("float", "", 2.5), cell("float", "", 4)]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(folder.path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<office:spreadsheet><table:table table:name="A">{table}</table:table></office:spreadsheet>'
        )
    assert folder.rows("SELECT sum(amount) FROM t") == [(6.5,)]


def test_an_old_workbook(folder):
    folder.add("report.xls", Path(__file__).with_name("report.xls").read_bytes())
    assert folder.rows("SELECT * FROM report_sales") == [
        ("North", "2024-01-15", 1.125, 1),
        ("North", "2024-01-16", 20, 0),
        ("South", "2024-01-17", 3.5, 1),
    ]
    assert folder.rows("SELECT * FROM report_rates") == [(2024, 0.05)]


def test_content_counts_for_more_than_the_suffix(folder):
    folder.add("a.xls", "x\ty\n1\t2\n").add("b.csv", workbook(Data=[["x", "y"], [1, 2]]))
    assert folder.rows("SELECT * FROM a") == folder.rows("SELECT * FROM b") == [(1, 2)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "protected by a password"),
        ("t.xls", b"\xd0\xcf\x11\xe0 cut short", "it is damaged"),
        ("t.xlsx", workbook(), "it is empty"),
        ("t.numbers", b"PK\x03\x04", "Save it as .xlsx or CSV"),
        ("t.db", b"something else", "isn't a SQLite database"),
        ("t.db", database("CREATE TABLE a (x)")[:200], "it is damaged"),
        ("t.db", database("CREATE TABLE a (x); DROP TABLE a"), "it has no tables"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_says_why(folder, name, content, cause):
    with pytest.raises(PlainError, match=re.escape(cause)):
        folder.add(name, content).describe()


def test_a_databases_only_table_is_named_after_the_file(folder):
    folder.add("My Shop #1.sqlite", database("CREATE TABLE items (x); INSERT INTO items VALUES (7)"))
    assert folder.describe().startswith("Table my_shop_number_1 (")
    assert folder.query("SELECT x FROM my_shop_number_1") == folder.query("SELECT x FROM items") == "x\n7\n"


def test_a_database_keeps_its_names_and_views_beside_other_files(folder):
    script = "CREATE TABLE a (x); INSERT INTO a VALUES (1); CREATE VIEW twice AS SELECT 2 * x AS y FROM a"
    folder.add("shop.db", database(script)).add("a.csv", "x\n" + "10\n" * 10_000)
    assert re.findall(r"Table (\S+)", folder.describe()) == ["a", "shop.a", "twice"]
    assert folder.query("SELECT max(a.x) + s.x + y AS n FROM a, shop.a s, twice") == "n\n13\n"


def test_a_database_is_never_changed(folder):
    data = database("CREATE TABLE t (x TEXT); INSERT INTO t VALUES ('9'), ('10')")
    with pytest.raises(PlainError, match=r"readonly database\. Copy the table first"):
        folder.add("t.db", data).query("DELETE FROM t")
    assert (folder.names, (folder.path / "t.db").read_bytes()) == (["t.db"], data)
    assert "numbers are stored as text" in folder.query("SELECT max(x) FROM t")
