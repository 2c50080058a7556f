import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.errors import InputError
from abacist.reading import read_jsonl, read_text


def saved(folder, content):
    path = folder / "rows.jsonl"
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_marks_endings_and_blank_lines_change_nothing(tmp_path, ending):
    path = saved(tmp_path, ending.join([b'\xef\xbb\xbf{"id": 1}', b"  ", b'{"id": 2}']))
    assert list(read_jsonl(path, ("id",))) == [(1, {"id": 1}), (3, {"id": 2})]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        (b'{"id": ', "not JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"name": 1}', "no 'id'"),
        (b'{"id": "caf\xe9"}', "not UTF-8"),
        ('{"id": 1}'.encode("utf-16-le"), "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"id": ' + b"9" * 5000 + b"}", "a number has too many digits"),
    ],
    ids=range(7),
)
def test_an_error_names_its_line(tmp_path, line, fault):
    with pytest.raises(InputError, match=f"rows.jsonl, line 2: {fault}"):
        list(read_jsonl(saved(tmp_path, b'{"id": 1}\n' + line), ("id",)))


def test_a_missing_file_a_folder_and_a_long_text_are_refused(tmp_path):
    for path in (tmp_path / "missing", tmp_path):
        with pytest.raises(InputError, match="Can't read"):
            read_text(path)
    with pytest.raises(InputError, match="longer than 3 characters"):
        read_text(saved(tmp_path, b"12\n34"), max_characters=3)


def test_a_dash_is_standard_input(monkeypatch):
    stdin = io.TextIOWrapper(io.BytesIO("\ufeffπ = 3\r\n".encode()))
    monkeypatch.setattr("sys.stdin", stdin)
    assert read_text("-") == "π = 3\n"
    assert not stdin.closed


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.dictionaries(st.text(), st.text() | st.integers())))
def test_what_json_wrote_is_read_back(tmp_path_factory, rows):
    content = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode()
    assert [row for _, row in read_jsonl(saved(tmp_path_factory.mktemp("rows"), content))] == rows
