"""The named data sets: where each is published, at which revision, and what reads it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from abacist.eval import formats
from abacist.eval.downloads import Source
from abacist.eval.questions import Question


@dataclass(frozen=True)
class Part:
    """One file of a data set. `subject` is given if the file holds only that one."""

    name: str
    source: Source
    subject: str = ""


@dataclass(frozen=True)
class Published:
    read: Callable[[Path, str], Iterator[Question]]
    splits: dict[str, list[Part]]


MMLU_SUBJECTS = (
    "abstract_algebra",
    "college_mathematics",
    "elementary_mathematics",
    "high_school_mathematics",
    "high_school_statistics",
)

_GITHUB = "https://raw.githubusercontent.com"
_GSM8K = f"{_GITHUB}/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data"
_GSM_HARD = (
    "https://huggingface.co/datasets/reasoning-machines/gsm-hard/resolve/960448f73503112d4226baeb8eb41d3fb5ae2506"
)
_MATH500 = "https://media.githubusercontent.com/media/openai/prm800k/00811d6de065642a6967b9017d4cee59550c0ef4/prm800k"
_SVAMP = f"{_GITHUB}/arkilpatel/SVAMP/78e727689e1c1bebfc4be39c446898e8e10b0518"
_MGSM = f"{_GITHUB}/google-research/url-nlp/3622039cf51f7eeffa58b957332a8e8c337981d7/mgsm"
_AIME24 = (
    "https://huggingface.co/datasets/HuggingFaceH4/aime_2024/resolve/2fe88a2f1091d5048c0f36abc874fb997b3dd99a/data"
)
_AIME25 = "https://huggingface.co/datasets/math-ai/aime25/resolve/563bb8404243c5f09de6ec262f2db674fe5bce9b"
_MMLU = Source(
    "https://huggingface.co/datasets/cais/mmlu/resolve/c30699e8356da336a370243923dbaf21066bb9fe/data.tar",
    "bec563ba4bac1d6aaf04141cd7d1605d7a5ca833e38f994051e818489592989b",
    tuple(f"data/{split}/{subject}_{split}.csv" for split in ("test", "dev") for subject in MMLU_SUBJECTS),
)
_MGSM_HASHES = {
    "bn": "6b00bc7cc635547e866989284afa924d789b5affa2eb8de623c385dd943ad977",
    "de": "4dfea30fede44b813e2e496f5f0534049e83c7cc8aed6e00600b30ec62053626",
    "en": "50021d0f28cc957edcb44e7806425b1c7fbd648ddcb9e0a8ec689d10e57d40fa",
    "es": "5bd27ebdf00140cec845c5298dc17715f5cd57d8edda6df1976db40bf3f0750a",
    "fr": "36207c1c03fd7cd3ea491441eb755408199f94e4a647851df531bbaedc99d606",
    "ja": "59a2b50debe77981fd784cb3b2bef1505e3abf2a37116dc9d7a366ab029b4637",
    "ru": "6bd30fd2e80c5bac23f566fb4ae0e6a55a19578401fbf9a01fb21beb3645fef8",
    "sw": "2bac828d77229e65d7c7197b1ad4a2cb5b1fe99b163f2cbdd66501de6a2115c4",
    "te": "dd6b1452c244bb2e4ba254c01ea84137f80c1cefc57d69c23b0ed88b9c0f36b7",
    "th": "f3932dc5ad8e9d0ea82b017adc1e1461dd647af861e7166d6741986602a0cfd6",
    "zh": "b2fa63151022370a0de1f4211c8c284eae74b0f5a3b003b1d5982c0d4a73f661",
}


def _file(folder: str, name: str, sha256: str, subject: str = "") -> Part:
    return Part(name, Source(f"{folder}/{name}", sha256), subject)


def _mmlu(split: str) -> list[Part]:
    return [Part(f"{subject}_{split}.csv", _MMLU, subject) for subject in MMLU_SUBJECTS]


_GSM8K_TEST = _file(_GSM8K, "test.jsonl", "3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14")
_GSM8K_TRAIN = _file(_GSM8K, "train.jsonl", "17f347dc51477c50d4efb83959dbb7c56297aba886e5544ee2aaed3024813465")
_GSM_HARD_TEST = _file(_GSM_HARD, "gsmhardv2.jsonl", "2032b0188a49ac0ec38cbe1e695e7d62d6dddc44bbb64f920728aca710e9ddef")
_MATH500_TEST = _file(
    f"{_MATH500}/math_splits", "test.jsonl", "35dc41080a3680858b27fa7e0533d2d547825316fc5dafe5d316f4ccc5a06132"
)
_AIME24_TEST = _file(
    _AIME24, "train-00000-of-00001.parquet", "26139847601a5037c237d5928b195e7260ca8074cf4f264b794af42847f79ccf"
)
_AIME25_TEST = _file(_AIME25, "test.jsonl", "b4e273c02d3e7fe1b74b59eae768fc8230bfb0f79539890cb56f4361caac0331")
_SVAMP_TEST = _file(_SVAMP, "SVAMP.json", "5be77703a6d891ae476d7c082787ad361392aa02453b132516cdd5f4e7934e3e")
_MGSM_TEST = [_file(_MGSM, f"mgsm_{language}.tsv", sha256, language) for language, sha256 in _MGSM_HASHES.items()]

PUBLISHED = {
    "gsm8k": Published(formats.read_gsm8k, {"test": [_GSM8K_TEST], "train": [_GSM8K_TRAIN]}),
    "mmlu": Published(formats.read_mmlu, {"test": _mmlu("test"), "train": _mmlu("dev")}),
    "gsm-hard": Published(formats.read_gsm_hard, {"test": [_GSM_HARD_TEST]}),
    "math500": Published(formats.read_math500, {"test": [_MATH500_TEST]}),
    "aime24": Published(formats.read_aime, {"test": [_AIME24_TEST]}),
    "aime25": Published(formats.read_aime, {"test": [_AIME25_TEST]}),
    "svamp": Published(formats.read_svamp, {"test": [_SVAMP_TEST]}),
    "mgsm": Published(formats.read_mgsm, {"test": _MGSM_TEST}),
}
