"""Folders and names that a script gives each run, such as `output_dir=out/ppo/seed3`.

Only what tells one run from the next is masked. The rest may be all that tells two variants apart.
"""

import re
from collections.abc import Mapping

from agentgauge.records.runs import is_seed, plain_name

MASK = "*"

_PLACE = re.compile(
    r"(?:dir|directory|folder|path|file|root|log|out|output|(?:run|exp|experiment|job|hubmodel)(?:name|id))$"
)
_OWN = re.compile(
    r"""
      [a-z]{3}\d\d_\d\d-\d\d-\d\d_[^/\\]*                             # TensorBoard's time and host
    | (?<!\d)\d{4}-?\d\d-?\d\d[-_/\\T ]{1,2}\d\d[-_:]?\d\d(?:[-_:.]?\d+)*+  # a date with a time of day
      (?:[/\\]\d+$)?                                                  # and the number of Hydra's job
    | (?<![a-z\d])1\d{9}(?:\d{3})?(?:\.\d+)?(?![a-z\d])               # Unix time
    | (?<![a-z\d])[\da-f]{8}(?:-?[\da-f]{4}){4}[\da-f]{8}(?![a-z\d])  # a UUID
    | (?<=[/\\]tmp)\w{8}(?!\w)                                        # a temporary folder
    """,
    re.IGNORECASE | re.VERBOSE,
)
_COUNTED = re.compile(
    r"(?<![a-z])((?:seed|run|rep|repeat|trial|job)[-_= /\\]?)\d++(?![a-z]|\.\d)", re.IGNORECASE
)
_NUMBER = re.compile(
    r"""
      20\d\d-\d\d-\d\d | \de-\d++                             # A date or a rate is passed over.
    | (?:(?<![a-z\d.])|(?<=(?<![a-z])s)) \d++ (?![a-z]|\.\d)  # A number stands alone, or after `s`.
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MOMENT = re.compile(
    r"time|datetime|(?:run|start|launch)?timestamp|(?:run|start|launch)time|(?:started|created)at"
)
_LABEL = re.compile(r"(?:run|study|sweep|job)(name|id)$|^uuid$")
_RANDOM_NAME = re.compile(r"[a-z]+-[a-z]+-\d+|.*[\da-f]{8}(?:-?[\da-f]{4}){4}[\da-f]{8}")


def is_place(parameter: str) -> bool:
    return _PLACE.search(plain_name(parameter)) is not None


def masked(parameters: Mapping[str, str], seed: str | None) -> dict[str, str]:
    """Return the parameters, with `*` for the seeds, times and serial numbers in those that are places."""
    return {name: _masked(value, seed) if is_place(name) else value for name, value in parameters.items()}


def handed_down(parameters: Mapping[str, str], seed: str | None) -> dict[str, str]:
    """Return what a parent's parameters say of its children's configuration.

    That is not a search's result, or when the parent started. Nor is it the parent's id or a name such as
    `brave-fox-12`, unless nothing else could tell it from another parent.
    """
    kept = {
        name: value
        for name, value in masked(parameters, seed).items()
        if not re.match(r"best[\W_]", name, re.IGNORECASE) and not _is_moment(name, value)
    }
    settings = {name: value for name, value in kept.items() if not _is_random(name, parameters[name])}
    return kept if all(map(is_seed, settings)) else settings


def _is_moment(name: str, value: str) -> bool:
    """Tell a reading of the clock. A time on the hour is rather a setting, such as where a simulation starts."""
    return bool(_MOMENT.fullmatch(plain_name(name)) and _OWN.match(value) and "00:00" not in value[:19])


def _is_random(name: str, value: str) -> bool:
    label = _LABEL.search(plain_name(name))
    return bool(label and (label[1] != "name" or _RANDOM_NAME.fullmatch(value)))


def _masked(place: str, seed: str | None) -> str:
    place = _COUNTED.sub(rf"\1{MASK}", _OWN.sub(MASK, place))
    if seed is None or re.search(r"seed.?\*", place, re.IGNORECASE):
        return place
    # A number that is not called a seed counts as one only if it is this run's.
    numbers = [number for number in _NUMBER.finditer(place) if number[0].lstrip("0") == seed.lstrip("0")]
    return f"{place[: numbers[-1].start()]}{MASK}{place[numbers[-1].end() :]}" if numbers else place
