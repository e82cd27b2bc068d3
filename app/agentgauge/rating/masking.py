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
_LABELLED_NUMBER = re.compile(f"{_BEFORE_NUMBER}([0-9]+)", re.IGNORECASE)
_PADDING = re.compile("(?<![0-9])0+")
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
        self._letters = {name: _letters(name) for name in longest_first}
        numbered = filter(None, map(_NUMBERED.fullmatch, longest_first))
        self._numbers = {found[0]: found["number"].partition(".")[0].lstrip("0") for found in numbered}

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
        """Put the hidden names back into an edited text.

        `edited` was made from the masked `original`. If it has kept every blank, they get their names back.
        """
        pattern = self._pattern_for(original)
        names = [found[0] for found in pattern.finditer(original)] if pattern else []
        return (
            BLANK.sub(lambda _: names.pop(0), edited) if len(BLANK.findall(edited)) == len(names) else edited
        )

    def _pattern_for(self, text: str) -> re.Pattern[str] | None:
        # A project may have thousands of variants, so the pattern has only those that the text may hold.
        letters = _letters(f"{text} {unquote(text)}" if "%" in text else text)
        numbers = {number.lstrip("0") for number in _LABELLED_NUMBER.findall(text)} if self._numbers else ()
        names = tuple(
            name
            for name, its in self._letters.items()
            if its in letters or (numbers and self._numbers.get(name) in numbers)
        )
        return _pattern(names) if names else None


def _letters(text: str) -> str:
    """The text without the zeros that pad a number, and with one letter for Turkish's two i's."""
    return _PADDING.sub("", _NOT_PARTS.sub("", text.casefold())).replace("\u0131", "i")


@lru_cache(maxsize=1024)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    choices = [f"(?P<blank>{BLANK.pattern})", *map(_spellings, names)]
    numbered = filter(None, map(_NUMBERED.fullmatch, names))
    numbers = sorted(
        (re.sub("^0+(?=[0-9])", "", found["number"]) for found in numbered), key=len, reverse=True
    )
    if numbers:
        choices.append(f"{_BEFORE_NUMBER}(?:{'|'.join(numbers).replace('.', '[._-]')})(?![0-9])")
    return re.compile("|".join(choices), re.IGNORECASE)


def _spellings(name: str) -> str:
    numbered = _NUMBERED.fullmatch(name)
    if numbered is None or numbered["label"] or len(name) == 1:
        return _word_spellings(name)
    number = f"(?<![0-9]){name.replace('.', '[._-]')}(?![0-9])"
    if len(name) >= _DISTINCTIVE_FROM:
        return number
    # Alone it may be the build, unless it is part of a time or a longer number, is a value, or has a unit.
    goes_on = ":[0-9]" if "." in name else "[.:][0-9]"
    return f"(?<![0-9][.:])(?<!=)(?<!= ){number}(?!{goes_on}|{_UNIT})"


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
