"""Long names cut down to the words that tell them apart."""

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Sequence

# A word with the signs that follow it. `batch=64` and `lr-0.1` are one word each.
_WORD = re.compile(r"[^\s,;_/|…]+[\s,;_/|…]*|[\s,;_/|…]+")
_SIGNS = " ,;_/|"


def cut(text: str, most: int) -> str:
    """Shorten a text by leaving out its middle, since names made from parameters often differ only at their end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"


def shortened(names: Sequence[str], most: int) -> list[str]:
    """Shorten each name to at most `most` characters. Names that differ still do."""
    words = {name: _WORD.findall(name) for name in names}
    holders = Counter(word for own in words.values() for word in {word.strip(_SIGNS) for word in own})
    short = {name: name for name in words if len(name) <= most}
    taken = set(short)
    for place, name in enumerate(words, start=1):
        if name not in short:
            text = _rarest_words(words[name], holders, most) or cut(name, most)
            if text in taken:
                text = f"{cut(text, most - len(f' ({place})'))} ({place})"
            short[name] = text
            taken.add(text)
    return [short[name] for name in names]


def lines(text: str, width: int, rows: int) -> list[str]:
    """Break a text between words, unless that would take more than `rows` lines."""
    by_words = [""]
    for word in _WORD.findall(text):
        if by_words[-1] and len((by_words[-1] + word).rstrip()) > width:
            by_words.append("")
        by_words[-1] += word
    by_words = [part for line in by_words for part in textwrap.wrap(line, width)]
    by_length = [text[start : start + width] for start in range(0, len(text), width)]
    return by_words if len(by_words) <= max(rows, len(by_length)) else by_length


def _rarest_words(words: list[str], holders: Counter[str], most: int) -> str:
    """Keep the words that the fewest names have, as many as fit. Empty if not even the rarest does."""
    kept: set[int] = set()
    for place in sorted(range(len(words)), key=lambda place: holders[words[place].strip(_SIGNS)]):
        # A bare number means little without the word before it.
        wider = kept | {place, place - 1 if place and words[place][0].isdigit() else place}
        if len(_joined(words, wider)) > most:
            break
        kept = wider
    if kept and len(_joined(words, kept | {0})) <= most:
        kept.add(0)
    return _joined(words, kept) if kept else ""


def _joined(words: list[str], kept: Collection[int]) -> str:
    text = ""
    for place, word in enumerate(words):
        if place in kept:
            text += word
        elif not text.endswith("…"):
            text = f"{text.rstrip(_SIGNS)}…"
    return text
