import json

import pytest

from abacist.errors import InputError
from abacist.eval.datasets import load_dataset
from abacist.eval.questions import Question
from abacist.eval.settings import EvalSettings
from tests.eval.helpers import write_sums

MMLU = '"Which is\nleast, of these?",None,NA,0,"1,000",A\nWhat is 2 + 2?,3,4,5,6,B\n'


def load(name, seed=0, **settings):
    return list(load_dataset(str(name), EvalSettings(**settings), seed).questions())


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
    assert small == load(data, limit=30) != load(data, seed=1, limit=30)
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
