"""Cut a reply into sentences, and trim what is taken from them."""

import re

# What offers a second answer: "or", "or maybe", "but it could also be". A bare "but it is" corrects instead.
OR_ELSE = (
    r"(?:or|but|though|although|alternatively)(?:,? (?:maybe|perhaps|possibly|else|alternatively|is it|it|that"
    r"|the answer|could|might|may|is|be|also|even),?)*(?<!but)(?<!though)(?<!but it is)(?<!but the answer is)"
)

_NO_ABBREVIATION = r"(?<!\b[ap]\.m\.)(?<!\b[A-J]\.)(?<!\b(?:Mr|Ms|Dr|Rs|sq|vs)\.)(?<!Mrs\.)(?<!approx\.)(?<!\.\.)"
_SENTENCE_END = re.compile(rf"(?<=[.?]){_NO_ABBREVIATION}\s+|(?<=!)\s+(?=[A-Z])|(?<=[。！？])|\n\s*")
_DISPLAY = re.compile(r"(?<!\\)\\\[.{0,2000}?\\\]|\$\$.{0,2000}?\$\$", re.DOTALL)
_NOISE = re.compile(r"<<[^<>]{0,200}>>|```\w*|</?(?:output|answer|result|b|strong|em|p)>|&nbsp;|<\|\w+\|>")
_LEADING_MARKS = re.compile(r"^(?:[\s,;:!?*_`\"“”。，：#>]|\.(?!\d)|['’]s?\s|[-–—] (?=\D))+")
_TRAILING_MARKS = ' \t,;:?*_`"“”。，！'


def sentences(text: str) -> list[str]:
    text = _DISPLAY.sub(lambda display: display[0].replace("\n", " "), _NOISE.sub("", text))
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def trimmed(text: str) -> str:
    """Without the punctuation, emphasis and stray brackets around it."""
    text = re.sub(r"(?<=\d)-$", "", _LEADING_MARKS.sub("", text)).rstrip(_TRAILING_MARKS)
    text = re.sub(r"(?<![.\d]\.)\.$", "", text).rstrip(_TRAILING_MARKS)
    if text.count("(") + text.count("[") != text.count(")") + text.count("]"):
        text = re.sub(r"^[)\]]|\s*\\?[(\[]$", "", text).strip(" ,")
        text = re.sub(r"^\\?\((?=[^)\]]*$)|^([^(\[]*?)\\?\)$", r"\1", text)
    return text.strip()
