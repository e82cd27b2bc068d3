"""Each message once, where a file also holds agents' memories, prompts or snapshots of the talk so far.

Saying the same thing again is no copy, so a message is never judged by its own words alone.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from operator import itemgetter

from agentgauge.formats.journals.fields import Fields, as_json, as_text, opened
from agentgauge.formats.journals.runs import Entry, Skipped
from agentgauge.formats.journals.threads import JsonThread, Path
from agentgauge.formats.journals.turns import BARE_ROLES
from agentgauge.records.grouping import grouped

# An id of this length is no counter that starts again in each round, and a text of this one is no stock phrase.
_LONG_ID = 8
_LONG_TEXT = 60
_SIGNED = re.compile(r"\[?([\w -]{1,40})\]?: ")


@dataclass(frozen=True, slots=True)
class _Utterance:
    """One message of a thread.

    `place` is in the order of the file. `stamp` is a time or an id, by which a copy is known for sure.
    """

    place: int
    entry: Entry
    speaker: str
    text: str
    time: str = ""
    stamp: str = ""

    @property
    def is_named(self) -> bool:
        return bool(self.speaker) and self.speaker.casefold() not in BARE_ROLES

    def may_be(self, other: "_Utterance") -> bool:
        """Whether one with the same text may be this one. A prompt calls every speaker user or assistant."""
        one_speaker = self.speaker == other.speaker or not (self.is_named and other.is_named)
        return one_speaker and (self.time == other.time or not (self.time and other.time))


_Talk = list[_Utterance]
# The messages kept so far, by their text, each with its place in the journal.
_Known = dict[str, list[tuple[int, _Utterance]]]


def without_copies(threads: Sequence[JsonThread]) -> Iterator[Entry]:
    """The entries of all the threads, run by run."""
    for run, own in grouped(threads, lambda thread: thread.run).items():
        entries = own[0].entries if len(own) == 1 else _merged(_accounts(own))
        for line, entry in entries:
            yield line, {**dict(run), **entry} if run and not isinstance(entry, Skipped) else entry


def _accounts(threads: Sequence[JsonThread]) -> list[_Talk]:
    # Threads in like places, such as each round's, follow one another and make one account of the talk.
    places = count()
    talks = [[_said(next(places), entry) for entry in thread.entries] for thread in threads]
    speakers = {said.speaker for said in chain(*talks)}
    alike: dict[Path, list[_Talk]] = {}
    for thread, talk in zip(threads, talks, strict=True):
        alike.setdefault(tuple(_any_like(step, speakers) for step in thread.path), []).append(talk)
    return [account for group in alike.values() for account in _fullest(group) or [_in_sequence(group)]]


def _any_like(step: str, speakers: set[str]) -> str:
    """Generalise a step of a thread's path.

    `round_2` is like `round_1`, but what belongs to one speaker is not like another's.
    """
    if step.removeprefix("[]") in speakers:
        return step
    return "[]" if step.startswith("[]") else re.sub(r"\d+", "", step)


def _fullest(group: Sequence[_Talk]) -> list[_Talk]:
    """Where most of these threads are snapshots of a talk as it grew, the fullest of each talk. Else none."""
    by_opening = grouped(group, lambda talk: (talk[0].speaker, talk[0].text))
    fullest: list[_Talk] = []
    snapshots = 0
    for talks in by_opening.values():
        rising = talks if len(talks[0]) < len(talks[-1]) else talks[::-1]
        if len(rising[0]) < len(rising[-1]) and all(map(_begins, rising, rising[1:])):
            snapshots += len(talks)
            fullest.append(rising[-1])
        else:
            fullest += talks
    if 2 * snapshots > len(group):
        return fullest
    return list(group) if _quote_each_other(group) else []


def _begins(start: _Talk, talk: _Talk) -> bool:
    return len(start) <= len(talk) and all(
        one.text == other.text and one.may_be(other) for one, other in zip(start, talk, strict=False)
    )


def _quote_each_other(group: Sequence[_Talk]) -> bool:
    """Whether most threads repeat two long messages of the one before, as prompts with the latest few do."""
    long = [{said.text for said in talk if len(said.text) >= _LONG_TEXT} for talk in group]
    everywhere = set.intersection(*long) if len(long) > 2 else set()
    quoting = sum(len((before & after) - everywhere) >= 2 for before, after in pairwise(long))
    return 2 * quoting >= len(group)


def _in_sequence(group: Sequence[_Talk]) -> _Talk:
    """Join threads that follow one another into one talk.

    Where most threads begin with the end of the one before, they are states that keep only the latest few.
    """
    carried = [[], *(_carried_over(before, talk) for before, talk in pairwise(group))]
    are_windows = 2 * sum(map(bool, carried)) >= len(group) and any(
        len({said.text for said in shared}) > 1 for shared in carried
    )
    whole: _Talk = []
    seen: set[tuple[str, str, str]] = set()
    for talk, shared in zip(group, carried, strict=True):
        new = talk[len(shared) :] if are_windows else talk
        whole += (said for said in new if (said.stamp, said.speaker, said.text) not in seen)
        seen.update((said.stamp, said.speaker, said.text) for said in talk if said.stamp)
    return whole


def _carried_over(before: _Talk, talk: _Talk) -> _Talk:
    start = next((at for at, said in enumerate(before) if _same(said, talk[0])), len(before))
    shared = before[start:]
    return shared if len(shared) < len(talk) and all(map(_same, shared, talk)) else []


def _same(one: _Utterance, other: _Utterance) -> bool:
    return (one.speaker, one.text, one.time) == (other.speaker, other.text, other.time)


def _merged(accounts: Sequence[_Talk]) -> list[Entry]:
    """The fullest account, and whatever the others add. What a copy adds follows what it followed there."""
    kept: list[tuple[int, _Utterance]] = []
    known: _Known = {}
    has_names = any(said.is_named for said in chain(*accounts))
    for account in sorted(accounts, key=_fullness, reverse=True):
        originals = _originals(account, known)
        is_copy = _is_copy(account, originals, known)
        after = next((original for original in originals if original is not None), 0) - 1
        for said, original in zip(account, originals, strict=True):
            if is_copy and original is not None:
                after = original
            # The rest of a prompt is instructions, not talk.
            elif not is_copy or said.is_named or not has_names:
                kept.append((after if is_copy else said.place, said))
                known.setdefault(said.text, []).append(kept[-1])
    return [said.entry for _, said in sorted(kept, key=itemgetter(0))]


def _is_copy(account: _Talk, originals: Sequence[int | None], known: _Known) -> bool:
    # A stock phrase is shared by chance, so the evidence is a stamp, words said only once, or the whole order.
    shared = [said for said, original in zip(account, originals, strict=True) if original is not None]
    if not shared:
        return False
    if any(said.stamp for said in shared) or not any(said.is_named for said in account):
        return True
    times_said = Counter(said.text for said in account)
    once = [said for said in shared if times_said[said.text] == len(known[said.text]) == 1]
    if 2 * len(once) >= min(len(account), len(known)) or any(len(said.text) >= _LONG_TEXT for said in once):
        return True
    earlier = (said for _, said in sorted(chain(*known.values()), key=itemgetter(0)))
    return all(any(said.text == other.text and said.may_be(other) for other in earlier) for said in account)


def _fullness(account: _Talk) -> tuple[int, int, int]:
    return sum(said.is_named for said in account), sum(bool(said.time) for said in account), len(account)


def _originals(account: _Talk, known: _Known) -> list[int | None]:
    """For each message, the place of the one that it may be a copy of. None is taken twice."""
    free = {text: known[text][::-1] for text in {said.text for said in account} if text in known}
    originals: list[int | None] = []
    for said in account:
        alike = free.get(said.text, [])
        index = next((index for index in reversed(range(len(alike))) if said.may_be(alike[index][1])), None)
        originals.append(None if index is None else alike.pop(index)[0])
    return originals


def _said(place: int, entry: Entry) -> _Utterance:
    if isinstance(entry[1], Skipped):
        return _Utterance(place, entry, "", entry[1].text)
    fields, layout = opened(entry[1])
    speaker, kind, text, time = (
        _field(fields, layout.key_of.get(name)) for name in ("agent", "kind", "text", "time")
    )
    if kind not in ("", "message"):
        text = as_json(fields)
    elif (signed := _SIGNED.match(text)) and speaker.casefold() in BARE_ROLES:
        text = text[signed.end() :]
    own_id = _field(fields, "id")
    stamp = own_id if len(own_id) >= _LONG_ID else time if len(time) >= _LONG_ID else ""
    return _Utterance(place, entry, speaker, text, time, stamp)


def _field(fields: Fields, key: str | None) -> str:
    return as_text(fields.get(key)).strip() if key else ""
