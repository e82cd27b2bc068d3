"""Blanking out variants' names in a text."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, TypeVar
from urllib.parse import quote, unquote

T = TypeVar("T")

BLANKED = "[hidden]"
# Blanks carry a number only where two characters would else look the same.
BLANK = re.compile(r"\[hidden(?:-[0-9]+)?\]")

# A field of this type reaches a blind rater as it is. It holds only our own words and numbers, or the rater's.
VERBATIM = "verbatim"
Verbatim = Annotated[T, VERBATIM]

_PARTS = re.compile(r"[^\W\d_]+|\d+")
_NOT_PARTS = re.compile(r"[\W_]+")
_GAP = r"(?:%[0-9A-F]{2}|[\W_]){0,3}"
_LETTER = "[A-Za-zÀ-ɏ]"
_HUMP = "(?-i:(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]))"
_AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=%[0-9A-F]{2})"
_LABEL = "(?:build|variant|version|release|revision)"
_SAYS_BUILD = re.compile(rf"{_LABEL}(?!(?-i:[a-z]))", re.IGNORECASE)
# A name that is only a number, with or without a word such as "build" before it.
_NUMBERED = re.compile(rf"(?P<label>(?:{_LABEL}|ver|v)[\W_]*)?(?P<number>[0-9]+(?:\.[0-9]+)*)", re.IGNORECASE)
_BEFORE_NUMBER = (
    rf"(?:(?:{_LABEL}|(?<![a-z])ver){_GAP}(?:(?:no|nr|number|id){_GAP})?v?|(?:(?<![a-z])|{_HUMP})v\.?)0*"
)
_UNIT = r" ?(?:%(?![0-9A-F]{2})|(?:ms|s|sec|seconds|min|minutes|h|cm|m|km|kg|px|fps|hp)\b)"
_ARTICLE = r"(?!(?-i:[Bb]uild a) \w)"
# The last part of a branch's or a model's path is a name too.
_PATH = re.compile(r"\S+/([^\s/]{4,})")
# A shorter name inside a longer word is mostly chance.
_DISTINCTIVE_FROM = 6


class Mask:
    """Blanks these names in any case and spacing: "Build 13" also covers `build_13` and `Build%2013`.

    All look the same once blanked, or the blanks would tell them apart.
    """

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        names += [path[1] for path in map(_PATH.fullmatch, names) if path]
        spellings = {unicodedata.normalize(form, name) for name in names for form in ("NFC", "NFD")}
        longest_first = sorted(spellings, key=lambda name: (-len(name), name))
        self._letters = {
            name: _letters(found["number"] if (found := _NUMBERED.fullmatch(name)) else name)
            for name in longest_first
        }

    def __call__(self, text: str) -> str:
        pattern = self._pattern_for(text)
        return pattern.sub(lambda found: found["blank"] or BLANKED, text) if pattern else text

    def names_together(self, label: str, value: str) -> bool:
        """Whether a field gives a name away, as `"build": 13` does. Under any other label, 13 is a measurement."""
        if _SAYS_BUILD.search(label) or (value.isdecimal() and len(value) >= _DISTINCTIVE_FROM):
            return self(value) != value or self._spans("build", value) or self._spans(label, value)
        return self._spans(label, value)

    def _spans(self, before: str, after: str) -> bool:
        """Whether a name begins in the one text and ends in the other."""
        pattern = self._pattern_for(text := f"{before} {after}")
        return bool(
            pattern and any(found.start() < len(before) < found.end() for found in pattern.finditer(text))
        )

    def restored(self, edited: str, original: str) -> str:
        """`edited` was made from the masked `original`. If it has kept every blank, they get their names back."""
        pattern = self._pattern_for(original)
        names = [found[0] for found in pattern.finditer(original)] if pattern else []
        return (
            BLANK.sub(lambda _: names.pop(0), edited) if len(BLANK.findall(edited)) == len(names) else edited
        )

    def _pattern_for(self, text: str) -> re.Pattern[str] | None:
        """A project may have thousands of variants, so the pattern has only those whose letters are in the text."""
        letters = _letters(f"{text} {unquote(text)}" if "%" in text else text)
        names = tuple(name for name, its in self._letters.items() if its in letters)
        return _pattern(names) if names else None


def _letters(text: str) -> str:
    """Without the zeros, which may pad a number, and with one letter for Turkish's two i's."""
    return _NOT_PARTS.sub("", text.casefold()).replace("0", "").replace("\u0131", "i")


@lru_cache(maxsize=1024)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join([f"(?P<blank>{BLANK.pattern})", *map(_spellings, names)]), re.IGNORECASE)


def _spellings(name: str) -> str:
    numbered = _NUMBERED.fullmatch(name)
    if numbered is None:
        return _word_spellings(name)
    first, *others = numbered["number"].split(".")
    number = "[._-]".join([first.lstrip("0") or "0", *others])
    labelled = rf"{_BEFORE_NUMBER}{number}(?![0-9])"
    if numbered["label"] or len(name) == 1:
        return f"{labelled}|{_word_spellings(name)}"
    if len(name) >= _DISTINCTIVE_FROM:
        return f"{labelled}|(?<![0-9]){'[._-]'.join([first, *others])}(?![0-9])"
    # Alone it may be the build, unless it is part of a time or a longer number, is a value, or has a unit.
    alone = rf"(?<![0-9])(?<![0-9][.:])(?<!=)(?<!= ){'[._-]'.join([first, *others])}(?![0-9]|:[0-9]|{_UNIT})"
    return rf"{labelled}|{alone}" + ("" if others else r"(?!\.[0-9])")


def _word_spellings(name: str) -> str:
    parts = _PARTS.findall(name)
    letters = "".join(parts)
    article = _ARTICLE if letters.casefold() in ("a", "builda") else ""
    if len(name) == 1 and name.isascii() and parts:
        # Nearly every "a" or "1" is not the name: only one that is all there is, follows "build" or ends a label.
        ends_label = rf"|(?<![^\W_])(?-i:{name})(?![^\W_]| \w)" if name.isalpha() else ""
        # A capital in the middle of a sentence is no article either.
        amid = rf"|(?-i:(?<=[a-z] ){name})(?![^\W_])" if name.isupper() and name != "I" else ""
        return rf"\A{name}\Z|{article}{_LABEL}{_GAP}{name}(?![^\W_]){ends_label}{amid}"
    if len(letters) < 2:
        return re.escape(name)
    body = article + _GAP.join(map(_part_spellings, parts))
    before, after = (_edge(character, len(letters)) for character in (letters[0], letters[-1]))
    start = f"(?:(?<!{before})|{_HUMP}|{_AFTER_ESCAPE})" if before else ""
    return start + body + (f"(?:(?!{after})|{_HUMP})" if after else "")


def _part_spellings(part: str) -> str:
    if not part.isascii():
        return f"(?:{part}|{quote(part)})"
    return f"0*{part.lstrip('0') or '0'}" if part.isdecimal() else part


def _edge(character: str, length: int) -> str:
    """What cannot stand beside this end of a name. Scripts without spaces between words have no such edge."""
    if character.isdecimal():
        return "[0-9]"
    return _LETTER if length < _DISTINCTIVE_FROM and re.match(_LETTER, character) else ""
