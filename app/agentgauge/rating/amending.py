"""How a form that is sent in meets the answers that are stored. It changes only what its rater changed."""

from dataclasses import dataclass, replace

from agentgauge.rating.answers import Answer, check_answer
from agentgauge.rating.masking import Mask
from agentgauge.rating.replies import read_answer
from agentgauge.rating.rubric import Criterion


@dataclass(frozen=True, slots=True)
class Seen:
    """What a page held for one question before the rater changed it, and all that it sent since with no reply."""

    answers: tuple[str, ...] = ("",)
    notes: tuple[str, ...] = ("",)


@dataclass(frozen=True, slots=True)
class Reply:
    """What a rater sends for one question.

    `answer` is a level, its label, "cannot judge", or the text that a free-text question asks for. Where `lines` is
    None, the journal lines cited so far stay. With `seen`, so does all that the rater left alone.
    """

    answer: float | str | None = None
    note: str = ""
    lines: tuple[str, ...] | None = None
    seen: Seen | None = None


def amended(stored: Answer | None, reply: Reply, asked: Criterion, version: int, mask: Mask | None) -> Answer:
    """Apply a reply to the stored answer.

    `asked` is the question in the `version` on the rater's screen, and `mask` hides names there. A level that was
    not chosen anew stays on the scale that it was given on, even if the question now has none.
    """
    choice, seen = "" if reply.answer is None else reply.answer, reply.seen
    given = replace(read_answer(asked, choice, reply.note), version=version)
    stored = stored or Answer(asked)
    chose = asked.scale is not None and (seen is None or set(seen.answers) != {str(choice)})
    note, blind = _note(stored, given.note, seen, mask)
    lines = stored.lines if reply.lines is None else tuple(dict.fromkeys(reply.lines))
    if not chose and (note, lines) == (stored.note, stored.lines):
        return stored
    answer = given if chose else stored if stored.settled else Answer(asked, version=version)
    answer = replace(answer, note=note, blind=blind, lines=lines)
    check_answer(answer)
    return answer


def _note(stored: Answer, typed: str, seen: Seen | None, mask: Mask | None) -> tuple[str, bool]:
    """The note to keep, and whether all of it was typed on a blind form."""
    shown = mask(stored.note) if mask and not stored.blind else stored.note
    note = typed if seen is None else _merged(shown, typed, seen.notes)
    if note == shown:
        return stored.note, stored.blind
    whole = mask.restored(note, stored.note) if mask and not stored.blind else note
    return whole, mask is not None and whole == note


def _merged(stored: str, typed: str, seen: tuple[str, ...]) -> str:
    """Merge a typed note with the stored one. Where a note was changed on two devices, both texts are kept."""
    if set(seen) == {typed}:
        return stored
    if stored in seen or stored in typed:
        return typed
    if stored.startswith(typed) or stored.endswith(typed):
        return stored
    for old in sorted(filter(None, seen), key=len, reverse=True):
        if stored.endswith(old):
            return stored.removesuffix(old) + typed
        if stored.startswith(old) and typed.startswith(old):
            return f"{stored}\n{typed.removeprefix(old).strip()}"
    return f"{stored}\n{typed}"
