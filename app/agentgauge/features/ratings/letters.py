"""The letters that stand for variants on links that hide their names.

A letter is never given to a second variant of the project, and the same variants get the same letters again.
Variants that have not been on one link before all get new letters: were the known ones to keep theirs,
the latest letter would be the newest build. A letter that ends a variant's name is skipped.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import count
from random import SystemRandom
from string import ascii_uppercase

from sqlalchemy import select
from sqlalchemy.orm import Session

from agentgauge.features.ratings.veil import variant_names
from agentgauge.store.tables.ratings import InvitationRow, InvitedVariantRow

_LAST_LETTERS = re.compile(r"(?:(?<![A-Za-z])[A-Za-z]{1,2}|(?<=[a-z])[A-Z]{1,2})(?=\W*$)")


def choose(session: Session, project_id: int, variant_ids: Collection[int]) -> dict[int, int]:
    """Choose each variant's letter on a new link, in the order of the letters."""
    wanted, earlier = set(variant_ids), _given(session, project_id)
    same = [letters for letters in earlier if letters.keys() == wanted]
    wider = [letters for letters in earlier if letters.keys() > wanted]
    if found := same or wider:
        return {id_: letter for id_, letter in found[-1].items() if id_ in wanted}
    last = max((letter for letters in earlier for letter in letters.values()), default=0)
    shuffled = SystemRandom().sample(sorted(wanted), len(wanted))
    endings = filter(None, map(_LAST_LETTERS.search, variant_names(session, project_id)))
    taken = {f"Version {ending[0].upper()}" for ending in endings}
    free = (letter for letter in count(last + 1) if alias(letter) not in taken)
    return dict(zip(shuffled, free, strict=False))


def alias(letter: int) -> str:
    """Name a variant by its letter. After Version Z comes Version AA."""
    written = ""
    while letter:
        letter, place = divmod(letter - 1, len(ascii_uppercase))
        written = ascii_uppercase[place] + written
    return f"Version {written}"


def _given(session: Session, project_id: int) -> list[dict[int, int]]:
    """The letters of each link so far, oldest link first."""
    row = InvitedVariantRow
    query = select(row.invitation_id, row.variant_id, row.letter).join(InvitationRow)
    query = query.where(InvitationRow.project_id == project_id).order_by(row.invitation_id, row.letter)
    given: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for invitation_id, variant_id, letter in session.execute(query):
        if letter is not None:
            given[invitation_id][variant_id] = letter
    return list(given.values())
