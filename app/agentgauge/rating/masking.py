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
_HUMP = "(?-i:(?<=[a-z])(?=[A-Z]))"
_AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=%[0-9A-F]{2})"
# A shorter name inside a longer word is mostly chance.
_DISTINCTIVE_FROM = 6


class Mask:
    """Blanks these names in any case and spacing: "Build 13" also covers `build_13` and `Build%2013`.

    All look the same once blanked, or the blanks would tell them apart.
    """

    def __init__(self, names: Iterable[str]) -> None:
        spellings = {unicodedata.normalize(form, name) for name in names for form in ("NFC", "NFD")}
        longest_first = sorted(spellings, key=lambda name: (-len(name), name))
        self._letters = {name: _letters(name) for name in longest_first}

    def __call__(self, text: str) -> str:
        pattern = self._pattern_for(text)
        return pattern.sub(lambda found: found["blank"] or BLANKED, text) if pattern else text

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
    return _NOT_PARTS.sub("", text).casefold()


@lru_cache(maxsize=1024)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join([f"(?P<blank>{BLANK.pattern})", *map(_spellings, names)]), re.IGNORECASE)


def _spellings(name: str) -> str:
    parts = _PARTS.findall(name)
    letters = "".join(parts)
    if len(name) == 1 and name.isascii() and parts:
        # Nearly every "a" or "1" is not the name: only one that is all there is, follows "build" or ends a label.
        ends_label = rf"|(?<![^\W_])(?-i:{name})(?![^\W_]| \w)" if name.isalpha() else ""
        return rf"\A{name}\Z|(?:build|variant|version){_GAP}{name}(?![^\W_]){ends_label}"
    if len(letters) < 2:
        return re.escape(name)
    body = _GAP.join(part if part.isascii() else f"(?:{part}|{quote(part)})" for part in parts)
    before, after = (_edge(character, len(letters)) for character in (letters[0], letters[-1]))
    start = f"(?:(?<!{before})|{_HUMP}|{_AFTER_ESCAPE})" if before else ""
    return start + body + (f"(?:(?!{after})|{_HUMP})" if after else "")


def _edge(character: str, length: int) -> str:
    """What cannot stand beside this end of a name. Scripts without spaces between words have no such edge."""
    if character.isdecimal():
        return "[0-9]"
    return _LETTER if length < _DISTINCTIVE_FROM and re.match(_LETTER, character) else ""
