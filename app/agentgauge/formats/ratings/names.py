"""The names under which a sheet's columns say who rated what."""

import re
from collections.abc import Sequence

from agentgauge.formats.base import find_column
from agentgauge.formats.ratings.headings import question_of, unnumbered
from agentgauge.formats.tables.header import TASK_NAMES, USUAL_NAMES
from agentgauge.rating.answers import likeness
from agentgauge.rating.rubric import plain_text

# A column's role is one of these, "ignore", "answer:<criterion key>" or "note:<criterion key>".
IDENTITIES = {
    "rater": ("rater", "judge", "reviewer", "participant", "participant id", "respondent", "tester",
              "player", "player id", "email", "email address", "username", "your name", "name", "id",
              "rater id", "annotator", "annotator id", "worker id", "prolific pid", "recipient email",
              "your email", "name1", "name2"),
    "variant": (*USUAL_NAMES["variant"], "condition", "ai", "bot", "model"),
    "character": ("character", "npc", *USUAL_NAMES["agent"]),
    "run": ("run", "run id", "session", "trial"),
    "item": (*(name for name in TASK_NAMES if name != "question"), "prompt id", "prompt", "clip id", "clip",
             "stimulus", "seed"),
}  # fmt: skip

_ASKED = {
    "rater": re.compile(r"what('s| is) your name|who are you"),
    "character": re.compile(r"(which|what) (character|npc)\b"),
    "item": re.compile(r"which (item|task|prompt|clip|video) (did|are|were|is|was)\b"),
}
_NOTE = re.compile(r"^(notes?|comments?)( on| for|:)? |[ _:(-]+(notes?|comments?)\)?$", re.IGNORECASE)
_NOBODY = re.compile(r"[(\[<]?(an[oó]n([iy]m\w{0,4})?( user)?|n/a|[-–—?]*|匿名)[)\]>]?", re.IGNORECASE)


def named(columns: Sequence[str], role: str, names: Sequence[str]) -> str | None:
    """The column that goes by one of `names`, or else asks for what has this role."""
    if role.startswith("note:"):
        columns = [column for column in columns if _NOTE.search(column)]
        spellings = [[_NOTE.sub("", column) for column in columns]]
    else:
        spellings = [list(columns), list(map(unnumbered, columns)), list(map(question_of, columns))]
    for spelt in spellings:
        index = find_column([text.rstrip(".?:") for text in spelt], *(name.rstrip(".?:") for name in names))
        if index is not None:
            return columns[index]
    asked = _ASKED.get(role)
    return next((name for name in columns if asked and asked.match(plain_text(question_of(name)))), None)


def is_nobody(name: str) -> bool:
    """Whether a cell stands where a name would, as Microsoft Forms' `anonymous` does."""
    return _NOBODY.fullmatch(name if name.isascii() else likeness(name)) is not None
