"""Working as students type it: telling the maths on a line from the numbering, joining words and notes around it."""

import re
from dataclasses import dataclass

from abacist.errors import InputError
from abacist.solver.notation.names import is_known
from abacist.solver.notation.source import Source

MAX_LINES = 200
MAX_LINE_CHARACTERS = 2000

_THEN = (
    r"so(?: that)?|then|thus|hence|therefore|and so|and then|next|finally|now|i\.e\.|that is|"
    r"and got|which (?:gives|means|is|implies)|giving|gives|implies|"
    r"(?:so |and |then )?(?:i|we) (?:get|got|have|found|find)"
)
_THEN_CHINESE = "所以|因此|于是|从而|解得|可得|得到|得出|然后|那么|即|得|则|故"
_ARROW = r"<=>|<->|=+>|⇒|⇔|⟹|⟺|∴|\\(?:implies|iff|therefore|[Ll]eftrightarrow|[Rr]ightarrow)\b"
_PLAIN_ARROW = r"-+>|→"  # which in a limit is maths
_LINK = rf"\b(?:{_THEN})(?![a-z])(?: that\b)?|{_THEN_CHINESE}|{_ARROW}"
_NUMBERING = re.compile(
    r"(?:(?:step|line) ?\d{1,3}[.:)]?|\d{1,3}[.)](?= )|\(\d{1,3}\)(?= +[^-+*/=<> ])|第.步:?)\s*", re.I
)
_ANSWER = re.compile(
    r"(?:(?:the|my) )?(?:final )?(?:answers?|ans|solutions?(?: set)?|roots?|result)\b(?: (?:is|are)\b)? ?:?|"
    r"答案?[是为]?:?|解集[是为]|解:|原式(?= ?=)|原方程的解[是为]",
    re.I,
)
_OPERATION = re.compile(
    r"(?:first,? |by )?(?:add|subtract|multipl|divid|expand|factor|simplif|collect|combin|mov|tak|squar|cancel|"
    r"distribut|rearrang|substitut|put|plug|us(?:e|ing)|apply|cross|isolat|complet|solv|bring|clear|rewrit|differentiat|integrat)"
    r"[a-z]*\b|两边|移项|合并|去括号|去分母|化简|整理|因式分解|配方|代入|系数化",
    re.I,
)
_TEST = re.compile(r"(?:check|test|verif)[a-z]*\b[ :]*|[经]?(?:检验|验算):?", re.I)
_DEFINITION = re.compile(r"(?:let|put|set|where|with)\b ?|[令设]", re.I)
_DROPPED = (
    r"(?:reject\w*|extraneous|discard\w*|invalid|not (?:valid|allowed|possible|a solution)|impossible|"
    r"does(?:n't| not) (?:work|check|fit)|fails|舍去?|增根)"
)
_REJECTED_AFTER = re.compile(
    rf"(?P<what>[^,;]+?)\s*(?:[(\[][^()\[\]]*?{_DROPPED}[^()\[\]]*[)\]]|"
    rf",? ?(?:(?:is|是) ?(?:an? )?|(?=does|fails)){_DROPPED}.*)",
    re.I,
)
_REJECTED_BEFORE = re.compile(
    r"(?:(?:we|i) )?(?:reject|discard|舍去) ?(?P<what>.+?)(?:,? (?:because|since|as)\b.*)?$", re.I
)
_NOTE = re.compile(
    r"(?:(?://|#|<--|←).*|(?<=\s)\|\s*[-+*/:][^|]*|[✓✔✗✘]+|(?:\.{2,4}|(?<=\w) ) *\(\d{1,2}\)|\bq\.?e\.?d|\bworks|"
    r"(?:is|are) the (?:only )?(?:solution|answer|root)s?|(?<!\\)[(\[](?P<words>[^()\[\]]*)[)\]])\s*$",
    re.I,
)
_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{3,}|[\u4e00-\u9fff]+")
_MATHS_WORDS = frozenset(["and", "lim", "det", "sum", "for", "或", "或者", "且", "binomial"])
RELATION_SIGN = re.compile(r"[=<>≈∈≤≥≠]|\\(?:[lg]eq?|neq?|approx|in)\b")


@dataclass(frozen=True)
class TypedLine:
    text: str  # as it was typed
    claims: tuple[str, ...] = ()  # its maths, in order; none for a remark
    rejected: tuple[str, ...] = ()  # roots that it says are thrown out
    is_test: bool = False  # it tries a value, and so is no step of the solution


def split_rows(text: str) -> list[str]:
    """One line of working a row. If there is only one row, it is split at words such as "so"."""
    text = re.sub(r"\\(?:begin|end)\{(?:align|aligned|gather|equation|eqnarray)\*?\}|^```\w*$", "", text, flags=re.M)
    if not re.search(r"\\begin\{", text):
        text = text.replace("\\\\", "\n").replace("&", "")
    rows = [row.strip() for row in text.splitlines() if row.strip(" \t$\ufeff")]
    if max(map(len, rows), default=0) > MAX_LINE_CHARACTERS:
        raise InputError(f"A line of the working is longer than {MAX_LINE_CHARACTERS:,} characters.")
    if len(rows) > 1 and all(re.match(r"[-*•>] ", row) for row in rows):
        rows = [row[2:].strip() for row in rows]
    if len(rows) == 1:
        rows = [step for piece in _pieces(rows[0], is_whole_working=True) for step in _steps(piece)]
    if len(rows) > MAX_LINES:
        raise InputError(f"The working has more than {MAX_LINES} lines.")
    return rows


def _steps(piece: str) -> list[str]:
    """2x + 3 = 7, 2x = 4 is two steps. A system isn't, and nor is a list of roots or a stated interval."""
    parts = [part.strip() for part in re.split("[,，]", piece)]
    letters = {*re.findall("[a-z]", _WORD.sub("", piece))}
    is_list = all(re.match(r"[a-z]\w? ?[=＝]", part) for part in parts)
    are_alike = all("=" in part for part in parts) or not re.search("=(?<![<>]=)", piece)
    return (
        parts if len(letters) == 1 and are_alike and all(map(RELATION_SIGN.search, parts)) and not is_list else [piece]
    )


def read_line(typed: str) -> TypedLine:
    text = _trimmed(_after(_NUMBERING, _trimmed(Source.of(typed).text.replace("$", ""))))
    if _TEST.match(text):
        return TypedLine(typed, tuple(_pieces(_without_notes(_after(_TEST, text).rpartition(":")[2]))), is_test=True)
    claims, rejected = [], []
    for piece in _pieces(text):
        if match := _REJECTED_BEFORE.match(piece):
            rejected.append(match["what"])
        elif match := _REJECTED_AFTER.search(piece):
            rejected.append(re.split(r"\bor\b|或", match["what"])[-1])
            whole = piece[: match.end("what")] + piece[match.end() :]
            claims += [whole] if whole.strip() != rejected[-1].strip() else []
        elif maths := _maths_of(piece):
            claims.append(maths)
    return TypedLine(typed, tuple(claims), tuple(rejected))


def without_numbering(typed: str) -> str:
    """The problem keeps its instruction, and loses only what numbers it or follows it as a note."""
    return _without_notes(_after(_NUMBERING, typed.strip()))


def has_words(text: str) -> bool:
    return any(not _is_maths(word) for word in _WORD.findall(text))


def _is_maths(word: str) -> bool:
    return word in _MATHS_WORDS or is_known(word.lower()) or not re.search("[aeiou\u4e00-\u9fff]", word.lower())


def _pieces(text: str, is_whole_working: bool = False) -> list[str]:
    links = _LINK if re.search(r"lim|极限", text, re.I) else f"{_LINK}|{_PLAIN_ARROW}"
    if is_whole_working:
        links += r"|\.\s+(?=\S)|。" + ("" if re.search(links, text, re.I) or "[" in text else "|[;；]")
    pieces = [_trimmed(piece) for piece in re.split(links, text, flags=re.I)]
    return [
        piece
        for piece in pieces
        if piece and not re.fullmatch(r"and|\d{1,2}(?!.)" if is_whole_working else "and", piece)
    ]


def _trimmed(text: str) -> str:
    return re.sub(r"^[\s,;:，；：]+|(?:[\s,;，；。]|(?<!\.)\.|\band)+$", "", text)


def _after(pattern: re.Pattern[str], text: str) -> str:
    return text[match.end() :].strip() if (match := pattern.match(text)) else text


def _without_notes(text: str) -> str:
    while (note := _NOTE.search(text)) and note.start():
        words = note["words"]
        if words is not None and (not has_words(words) or re.match(r"if|when|for|当", words)):
            break
        text = text[: note.start()]
    return _trimmed(text)


def _maths_of(piece: str) -> str:
    """Empty for a remark such as "subtract 3 from both sides"."""
    piece = _without_notes(_after(_DEFINITION, _after(_ANSWER, piece)))
    before, colon, after = piece.partition(":")
    is_label = RELATION_SIGN.search(after) and not RELATION_SIGN.search(before) and "{" not in before
    if colon and after.strip() and (has_words(before) or is_label):
        return _trimmed(after)
    if _OPERATION.match(piece):
        result = re.split(r",|\b(?:to get|to give|yields?|leaves?)\b", piece, maxsplit=1)
        return _trimmed(result[1]) if len(result) > 1 and RELATION_SIGN.search(result[1]) else _unless_maths(piece)
    gap = re.search(r"\s{2,}|\t|, | by | since | because ", piece)
    is_note = gap and (
        _OPERATION.match(rest := piece[gap.end() :]) or (gap[0].strip().isalpha() and has_words(gap[0] + rest))
    )
    return piece[: gap.start()] if gap and is_note else piece


def _unless_maths(remark: str) -> str:
    """What only says which step comes next has nothing to check. With a relation in it, it can't be passed over."""
    is_result = RELATION_SIGN.search(remark) and not re.search(r"\bin(?:to)?\b|formula|代入", remark)
    return remark if is_result else ""
