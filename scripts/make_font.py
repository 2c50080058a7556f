"""Cut the sandbox's font for plots out of Noto Sans CJK, which Debian ships as fonts-noto-cjk.

scripts/with-venv python scripts/make_font.py /usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTCollection

TARGET = Path(__file__).parents[1] / "abacist/sandbox/image/fonts/NotoSansCJKsc-2.004-Subset.otf"
# Simplified and traditional Chinese, Japanese and Korean, as far as their everyday character sets go.
CHARACTER_SETS = ("gb2312", "big5", "shift_jis", "euc_kr")


def is_everyday(character: str) -> bool:
    return any(0 < len(character.encode(name, errors="ignore")) <= 2 for name in CHARACTER_SETS)


def main(collection: str) -> None:
    font = next(each for each in TTCollection(collection) if each["name"].getDebugName(1) == "Noto Sans CJK SC")
    subsetter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], name_IDs=["*"]))
    subsetter.populate(text="".join(filter(is_everyday, map(chr, font.getBestCmap()))))
    subsetter.subset(font)
    font.save(TARGET)


if __name__ == "__main__":
    main(sys.argv[1])
