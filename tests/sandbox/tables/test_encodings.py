import pytest

from abacist.errors import InputError
from abacist.sandbox import File
from abacist.sandbox.tables import describe_block
from tests.sandbox.tables.test_workbooks_and_databases import database, workbook

CITIES = "城市,销量\r\n北京,120\r\n上海,340\r\n成都,75\r\n"


@pytest.mark.parametrize("encoding", ["gbk", "GB18030", "utf-16", "utf-16-le", "utf-8-sig"])
def test_text_in_a_named_encoding_becomes_utf8(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes(CITIES.encode(encoding))
    assert File.read(tmp_path / "t.csv", encoding).data.decode("utf-8-sig") == CITIES


@pytest.mark.parametrize("encoding", ["gbk", "cp1252", "utf-16"])
def test_what_is_not_text_or_says_what_it_is_stays_as_it_is(encoding):
    png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
    for data in (workbook(Data=[["é"], [1]]), database("CREATE TABLE a (x)"), png, CITIES.encode("utf-8-sig")):
        assert File("t", data).in_utf8(encoding).data == data


def test_a_wrong_or_unknown_encoding_is_refused():
    file = File("t.csv", b"a,b\n" + CITIES.encode("gbk"))
    with pytest.raises(InputError, match=r"t\.csv, line 2: not ASCII text.*--encoding"):
        file.in_utf8("ascii")
    for name in ("klingon", "hex", "", "a\0"):
        with pytest.raises(InputError, match="no text encoding named"):
            file.in_utf8(name)


def test_no_encoding_is_guessed_and_a_named_one_serves_sql_and_pandas(sandbox):
    file = File("t.csv", CITIES.encode("gbk"))
    refused = sandbox.run(describe_block([file]), [file])
    assert (refused.status, refused.stderr) == (
        "error",
        "t.csv can't be read: line 1 has a NUL, or isn't UTF-8. "
        "Name its encoding with --encoding, such as gbk or cp1252.\n",
    )
    code = "import pandas; pandas.read_csv('t.csv')['销量'].sum(), sql('SELECT sum(销量) FROM t').iloc[0, 0]"
    assert sandbox.run(code, [file.in_utf8("gbk")]).value == "(535, 535)"
