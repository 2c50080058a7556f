import json

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from abacist.errors import InputError
from abacist.eval.datasets import load_dataset
from abacist.eval.questions import Question
from abacist.eval.settings import EvalSettings
from tests.eval.helpers import write_sums

MMLU = '"Which is\nleast, of these?",None,NA,0,"1,000",A\nWhat is 2 + 2?,3,4,5,6,B\n'


def load(name, encoding="utf-8", **settings):
    return list(load_dataset(str(name), EvalSettings(**settings), encoding).questions())


def saved(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    ("name", "file", "text", "question"),
    [
        ("gsm8k", "test.jsonl", '{"question": "Q?", "answer": "So 5.\\n#### 1,250"}', Question("1", "Q?", "1,250")),
        ("gsm-hard", "gsmhardv2.jsonl", '{"input": "Q?", "target": -98.0}', Question("1", "Q?", "-98")),
        (
            "GSM_Hard",
            "gsmhardv2.jsonl",
            '{"input": "Q?", "target": 7.125}',
            Question("1", "Q?", "7.125", "", (), 0.0051),
        ),
        (
            "gsm-hard",
            "gsmhardv2.jsonl",
            '{"input": "Q?", "target": 2e-06}',
            Question("1", "Q?", "2e-06", "", (), 1e-08),
        ),
        ("math500", "test.jsonl", '{"problem": "Q?", "answer": "p", "subject": "A"}', Question("1", "Q?", "p", "A")),
        ("aime25", "test.jsonl", '{"problem": "Q?", "answer": 70, "id": "0"}', Question("1", "Q?", "70")),
        ("svamp", "SVAMP.json", '[{"Body": "B", "Question": "Q?", "Answer": 51.0}]', Question("1", "B. Q?", "51")),
        ("mgsm", "mgsm_zh.tsv", '"多少"？\t2,125\n', Question("zh-1", '"多少"？', "2,125", "zh")),
    ],
)
def test_a_local_copy_is_read_from_a_file_or_a_folder(tmp_path, name, file, text, question):
    assert load(name, data=saved(tmp_path / file, text)) == load(name, data=tmp_path) == [question]


def test_mmlu_has_no_header_and_none_is_a_choice(tmp_path):
    for file in ("test/abstract_algebra_test.csv", "test/college_mathematics_test.csv", "test/anatomy_test.csv"):
        saved(tmp_path / file, MMLU)
    saved(tmp_path / "dev/abstract_algebra_dev.csv", "Tune?,1,2,3,4,D")
    first, *rest = load("mmlu", data=tmp_path)
    assert first.prompt.startswith("Which is\nleast, of these?\n\nA. None\nB. NA\nC. 0\nD. 1,000\n")
    assert [question.subject for question in rest] == ["abstract_algebra", *["college_mathematics"] * 2]
    for name, subject in (("mmlu", "College Mathematics"), ("mmlu:college_mathematics", None)):
        assert load(name, data=tmp_path, subject=subject) == rest[1:]
    assert [question.text for question in load("mmlu", data=tmp_path, split="train")] == ["Tune?"]


def test_samples_are_seeded_nested_and_not_the_first_rows(tmp_path):
    data = write_sums(tmp_path / "sums.jsonl", 500)
    small, large = load(data, limit=30), load(data, limit=80)
    assert (len(small), len(large), len(load(data, limit=999))) == (30, 80, 500)
    assert set(small) < set(large)
    assert small == load(data, limit=30) != load(data, sample_seed=1, limit=30)
    assert sum(int(question.id) > 250 for question in large) in range(25, 56)
    assert [question.subject for question in load(data, limit=9, subject="odd")] == ["odd"] * 9


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("q.csv", 'question,answer\n"Add 1, then 2",3.5\nMore?,1250\n'),
        ("q.CSV", '\ufeffMy quiz\r\n\r\n Question , ANSWER ,\r\n"Add 1, then 2", 3.5\r\n,\r\nMore?,1250,,\r\n'),
        ("q.csv", "sep=;\nProblem;Gold\nAdd 1, then 2;3,5\nMore?;1.250"),
        ("q.txt", "answer\tnotes\tinput\n3.5\tx\tAdd 1, then 2\n1250\t\tMore?\n"),
        ("q.jsonl", '{"Question": "Add 1, then 2", "Answer": 3.5}\n\n{"problem": "More?", "gold": 1250.0}'),
        (
            "q.json",
            json.dumps([{"input": "Add 1, then 2", "target": "3.5"}, {"input": "More?", "target": 1250}], indent=1),
        ),
    ],
)
def test_a_users_file_as_people_save_it(tmp_path, file, text):
    assert load(saved(tmp_path / file, text)) == [Question("1", "Add 1, then 2", "3.5"), Question("2", "More?", "1250")]


@pytest.mark.parametrize(
    "text",
    [
        "id,question,A,B,answer,subject,tolerance\nq,Which?,4,None,b,sums,0.5",
        "id,question,choices,answer,topic,tolerance\nq,Which?,4 | None,None,sums,0.5",
        'id,question,choices,answer,subject,tolerance\nq,Which?,"[4, ""None""]",B,sums,0.5',
    ],
)
def test_a_users_choices(tmp_path, text):
    assert load(saved(tmp_path / "q.csv", text)) == [Question("q", "Which?", "B", "sums", ("4", "None"), 0.5)]


def test_a_folder_of_a_users_files(tmp_path):
    for name in ("a.csv", "b.csv"):
        saved(tmp_path / name, "question,answer\nQ?,1")
    assert [(question.id, question.subject) for question in load(tmp_path)] == [("a.csv-1", "a"), ("b.csv-1", "b")]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "no header row"),
        ("a,b\n1,2", "no header row"),
        ("question,answer\n", "holds no questions"),
        ("question,answer\nQ?,1\nQ?,", "line 3: The gold answer is empty"),
        ("question,answer\n,1", "line 2: The question is empty"),
        ("question,answer\nAdd 1, then 2,3", "line 2: more cells than the header"),
        ('question,answer\n"Q?,1\nR?,2', "line 2: not valid CSV"),
        ("question;answer\nQ?;1,250", "line 2: the comma in the answer '1,250'"),
        ('question,answer\nQ?,"3,5"', "line 2: the comma in the answer '3,5'"),
        ("question,answer\nQ?,(7)", "line 2: the answer '.7.' may be a negative number"),
        ("question,answer,Answer\nQ?,1,2", "two columns are named 'answer'"),
        ("id,question,answer\n1,Q?,1\n1,R?,2", "Two questions have the id '1'"),
        ("question,answer,tolerance\nQ?,1,-1", "line 2: 'tolerance' must be"),
        ("question,answer\nQ?,#DIV/0!", "line 2: The gold answer is #DIV/0!, which stands for"),
        ("question,answer\n#REF!,1", "line 2: the question is #REF!"),
        ("question,answer\nQ?,2-Jan", "line 2: the answer '2-Jan' may be a fraction"),
        ("question,answer,gold\nQ?,1,1.0\nR?,2,3", "line 3: 'answer' and 'gold' could each be the answer"),
        ("question,input,answer\nHow many?,Ann has 3.,3", "line 2: 'question' and 'input' could each be"),
        ("problem,solution\nQ?,We get 34 after trying all cases up to 7.", "line 2: 'solution' holds working"),
        ("question,choices,answer\nQ?,1|2|3|4,1", "line 2: the answer could be a choice's value or its place"),
        ("question,choices,answer\nQ?,5|6|7,1\nR?,5|6|7,2", "answer_index=answer if the first is 0"),
        ("question,A,B,C,D,answer\nQ?,1,2,3,4,BD", "line 2: The gold answer 'BD' names several choices"),
        ("question,choices,answer\nQ?,1|2|3,\"['A', 'C']\"", "names several choices"),
        ("question,A,B,C,answer\nQ?,1,,3,A", "line 2: choice B is empty"),
        ("question,choices,answer\nQ?,x||x||-x|2x,B", "line 2: a bar in 'choices' may be part of a choice"),
        ("question,choices,answer\nQ?,P(A|B)|P(B),B", "a bar in 'choices'"),
        ("question,answer,file\nQ?,1,absent.csv", "line 2: there is no file"),
        ("question,A,B,answer\nQ?,1,2,C", "line 2: The gold answer 'C' is not a letter from A to B"),
    ],
)
def test_a_fault_in_a_users_file_is_named(tmp_path, text, fault):
    with pytest.raises(InputError, match=fault):
        load(saved(tmp_path / "q.csv", text))


@pytest.mark.parametrize(
    ("name", "settings", "fault"),
    [
        ("gsm9k", {}, "The data sets are gsm8k, "),
        ("mmlu", {"subject": "anatomy"}, "There are: abstract_algebra"),
        ("svamp", {"split": "train"}, "no train split"),
        ("everyday", {"subject": "loan_payment"}, "There is no subject"),
        ("gsm8k", {"data": "missing.jsonl"}, "Can't read missing.jsonl"),
    ],
)
def test_a_fault_in_the_choice_of_data_is_named(name, settings, fault):
    with pytest.raises(InputError, match=fault):
        load(name, **settings)


@pytest.mark.parametrize(
    ("rows", "columns", "golds"),
    [
        ([{"problem": "Q?", "solution": "We get 34, after trying up to 7.", "expected_answer": "34"}], None, ["34"]),
        ([{"question": "Q?", "answer": "So 5.\n#### 5", "final_answer": 5.0}], None, ["5"]),
        ([{"question": "Q?", "answer": "7", "gold": "8"}], "answer=gold", ["8"]),
        ([{"Die Frage": "Q?", "Lösung": 8, "id": float("nan")}], "question=Die Frage, answer=lösung", ["8"]),
        ([{"prompt": [{"role": "user", "content": "Q?"}], "reward_model": {"ground_truth": "9"}}], None, ["9"]),
        (
            [{"question": "Q?", "answer": gold} for gold in ("['12']", "[12]", r"['\\frac12', '3']", "[1, 2]")],
            None,
            ["12", "12", r"\frac12, 3", "[1, 2]"],
        ),
        ([{"question": "Q?", "choices": [1, 2, 3], "answer": n} for n in (1, 0)], None, ["B", "A"]),
        ([{"question": "Q?", "choices": [7, 8, 9], "answer": n} for n in (1, 3)], None, ["A", "C"]),
        ([{"question": "Q?", "choices": [2, 1, 9], "answer": n} for n in (1, 9)], None, ["B", "C"]),
        ([{"question": "Q?", "choices": [1, 2, 3], "answer": 1}], "answer_index=answer", ["B"]),
        ([{"question": "Q?", "choices": [3, 2, 1], "answer": 1}], "answer_number=answer", ["A"]),
        ([{"question": "Q?", "choices": [3, 2, 1], "answer": 1}], "answer_value=answer", ["C"]),
        ([{"question": "Q?", "choices": "['36' '42']", "answer": "42"}], None, ["B"]),
        ([{"question": "Q?", "choices": "x | |x| | -x", "answer": "|x|"}], None, ["B"]),
        ([{"question": "Q?", "choices": {"text": ["4", "6"], "label": ["A", "B"]}, "answerKey": "B"}], None, ["B"]),
        ([{"question": "Q?", "answer": 1, "file": "chapter 3"}], "files=", ["1"]),
    ],
)
def test_the_gold_answer_is_found_however_it_was_saved(tmp_path, rows, columns, golds):
    questions = load(saved(tmp_path / "q.jsonl", "\n".join(map(json.dumps, rows))), columns=columns)
    assert [(question.text, question.gold) for question in questions] == [("Q?", gold) for gold in golds]


@pytest.mark.parametrize(
    ("row", "columns", "fault"),
    [
        ({"answer": float("nan")}, None, "line 1: The gold answer is nan"),
        ({"answer": 1}, "answer=result", "--columns names 'result', but the columns are question, answer"),
        ({"answer": 1}, "reply=answer", "The fields: question, answer"),
        ({"answer": 1, "files": ["../private.txt"]}, None, "is outside"),
    ],
)
def test_a_fault_in_a_row_is_named(tmp_path, row, columns, fault):
    saved(tmp_path / "private.txt", "hush")
    with pytest.raises(InputError, match=fault):
        load(saved(tmp_path / "set/q.jsonl", json.dumps({"question": "Q?"} | row)), columns=columns)


def test_another_encoding_is_named_and_never_guessed(tmp_path):
    (tmp_path / "q.csv").write_bytes("question,answer\n多少?,1".encode("gbk"))
    assert load(tmp_path / "q.csv", "gbk")[0].text == "多少?"
    with pytest.raises(InputError, match="--encoding"):
        load(tmp_path / "q.csv")


def write_table(path, metadata=None, **columns):
    path.parent.mkdir(exist_ok=True)
    arrays = {
        name: Array(v, DataType.string() if isinstance(v[0], str) else DataType.int64()) for name, v in columns.items()
    }
    write_parquet(Table.from_pydict(arrays, metadata=metadata), path, compression="snappy")


def test_parquet_as_the_hub_gives_it(tmp_path):
    labels = {"huggingface": json.dumps({"info": {"features": {"answer": {"names": ["A", "B"]}}}})}
    for split in ("test", "train"):
        write_table(
            tmp_path / f"data/{split}-00000-of-00001.parquet", labels, question=[split], choices=["1|2"], answer=[1]
        )
    assert load(tmp_path) == [Question("1", "test", "B", "", ("1", "2"))]
    assert load(tmp_path, split="train")[0].text == "train"
    with pytest.raises(InputError, match="not a whole Parquet file"):
        load(saved(tmp_path / "cut.parquet", "PAR1 and no more"))


def test_aime24_is_parquet_with_padded_answers(tmp_path):
    write_table(tmp_path / "train-00000-of-00001.parquet", id=[60], problem=["Q?"], solution=["So 7."], answer=["025"])
    assert load("aime24", data=tmp_path) == [Question("1", "Q?", "25")]
