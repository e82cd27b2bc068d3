"""Blanking out variants' names in what a blind judge reads."""

import re
from collections.abc import Collection

BLANKED = "[hidden]"

_PARTS = re.compile(r"[^\W\d_]+|\d+")
# Names are whole words, except in scripts that put no spaces between words.
_BEFORE, _AFTER = r"(?<![A-Za-zÀ-ɏ0-9])", r"(?![A-Za-zÀ-ɏ0-9])"


def masked(text: str, names: Collection[str]) -> str:
    """`text` without these names, in any case and spacing: "Build 13" also covers `build_13` and `BUILD13`.

    All look the same once blanked, or the blanks would tell them apart. A name of one letter or digit is
    left alone, since nearly every such word is not the name.
    """
    spellings = [parts for name in names if len("".join(parts := _PARTS.findall(name))) > 1]
    if not spellings:
        return text
    longest_first = sorted(spellings, key=len, reverse=True)
    either = "|".join(r"[\W_]{0,3}".join(parts) for parts in longest_first)
    return re.sub(f"{_BEFORE}(?:{either}){_AFTER}", BLANKED, text, flags=re.IGNORECASE)
