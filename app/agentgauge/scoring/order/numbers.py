"""Finds a build number or a version in a build's name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

# The words that say that the number after them counts builds. Those on one line mean the same.
_SYNONYMS = (
    "version ver v release rel",
    "build b",
    "night nightly",
    "revision rev r",
    "checkpoint ckpt",
    "iteration iter",
    "generation gen",
)
_OTHER_WORDS = "ci pipeline job run main master trunk dev snapshot rc sprint week day"
_WORDS = {word: line.split()[0] for line in (*_SYNONYMS, *_OTHER_WORDS.split()) for word in line.split()}
_STAGES = {"dev": -4, "snapshot": -4, "a": -3, "alpha": -3, "b": -2, "beta": -2, "pre": -1, "rc": -1}

_NUMBER = (
    r"(?P<number>20\d\d[-_]w?\d\d(?!\d)|(?<=v)\d{1,4}(?:_\d{1,4}){2}(?!\d)|\d{1,18}(?:\.\d{1,18})*)"
    r"(?:[-._ ]?(?P<stage>dev|snapshot|alpha|beta|pre|rc|[ab](?=\d))[-._ ]?(?P<attempt>\d{0,9}))?"
)
_STAGE_OF_VERSION = r"(?<=\d[-._ ])(?:dev|snapshot|rc|b[-._ ]?\d)"
_AS_SETTING = r"(?:(?<=build)|(?<=night)|(?<=version)|(?<=release))="
_COUNTED = re.compile(
    rf"(?:(?<![a-z\d])(?!{_STAGE_OF_VERSION})(?P<word>{'|'.join(_WORDS)})(?:{_AS_SETTING}|[-_ ./]*#?)|#){_NUMBER}"
    r"(?:(?:[-_+]|\.post|[-_+ ]build[-_. ]?)(?P<later>\d{1,4}))?(?![a-z\d]|\.\d)"
)
_ENDS_IN_NUMBER = re.compile(rf"(?<![\d.]){_NUMBER}(?P<hash>[-_+ .@]g?[\da-f]{{7,40}})?$")
_SHORT_DATE = re.compile(
    r"(?<![\d.])(?:\d\d[-_/]\d\d(?:[-_/]\d\d)?|(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))$"
)
_LEAST_IN_A_ROW = 3
_TURNS_FROM = 12


@dataclass(frozen=True, slots=True)
class BuildNumber:
    """Holds the number in a name. Only names of one `series` are compared, by `key`.

    It is `certain` where the name itself shows that the number counts builds, as "build 9" and "1.9.0" do.
    It is `padded` where a zero after a point shows a decimal or a day, as in 0.01 and 14.03. It `may_wrap` where it
    looks like a part of the calendar, which starts again each month or year.
    """

    series: tuple[str, str, str]
    key: tuple[int, ...]
    certain: bool
    padded: bool
    may_wrap: bool


def number_in(name: str) -> BuildNumber | None:
    """Return the number in a name that is in lower case. A setting, such as agents=20, has none."""
    counted = _COUNTED.search(name)
    found = counted or _ENDS_IN_NUMBER.search(name)
    if found is None:
        return None
    stem, parts = name[: found.start()].strip("-_ ./"), tuple(re.findall(r"\d+", found["number"]))
    if counted:
        word, certain = _WORDS.get(found["word"], ""), True
    elif stem.endswith(("=", ":")) or re.search(r"\de$", stem):
        return None
    else:
        word = "version" if len(parts) > 1 else ""
        certain = len(parts) > 2 or any(found.group("stage", "hash")) or not (stem or int(parts[0]) == 0)
    yearly = len(parts) > 1 and re.fullmatch(r"20\d\d", parts[0])
    scheme = "yearly" if yearly else "dotted" if len(parts) > 1 or word == "version" else "whole"
    numbers = (*map(int, parts), *[0] * (6 - len(parts)))
    after = int(found["attempt"] or 0), int((counted and counted["later"]) or 0)
    called_version = bool(counted) and word == "version"
    padded = not (yearly or called_version) and bool(re.search(r"\.0\d", found["number"]))
    may_wrap = not yearly and (word in ("week", "day") or bool(_SHORT_DATE.search(name)))
    key = (*numbers, _STAGES.get(found["stage"], 0), *after)
    return BuildNumber((stem, word, scheme), key, certain, padded, may_wrap)


def is_sequence(series: Sequence[BuildNumber]) -> bool:
    """Say whether the numbers of one series count builds, and are no settings or sizes.

    Where no name shows it, as in guards-9, there must be several that mostly go up in steps of one.
    """
    if any(name.padded for name in series):
        return False
    if all(name.may_wrap for name in series) and _has_wrapped(series):
        return False
    if any(name.certain for name in series):
        return True
    keys = sorted({name.key for name in series})
    steps = sum(_is_next(*pair) for pair in pairwise(keys))
    return len(keys) >= _LEAST_IN_A_ROW and 2 * steps >= len(keys) - 1


def _has_wrapped(series: Sequence[BuildNumber]) -> bool:
    """Say whether the numbers, in order of arrival, climb high and then start from low, as when a month turns."""
    numbers = [name.key[0] for name in series]
    falls = [(before, after) for before, after in pairwise(numbers) if after < before]
    return bool(falls) and all(before >= _TURNS_FROM and 4 * after <= before for before, after in falls)


def _is_next(before: tuple[int, ...], after: tuple[int, ...]) -> bool:
    at = next((at for at, (old, new) in enumerate(zip(before, after, strict=False)) if old != new), 0)
    return after[at] == before[at] + 1 and not any(after[at + 1 :])
