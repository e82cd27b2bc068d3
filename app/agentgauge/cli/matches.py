"""The matches in some files, league by league, with no database in between."""

from collections import defaultdict

import numpy as np

from agentgauge.features.matches.keys import key_of
from agentgauge.formats.base import InputFile
from agentgauge.formats.reading import Reading
from agentgauge.identity.matches import NONE, Fingerprints, MatchFile, MatchLedger
from agentgauge.records.grouping import grouped
from agentgauge.records.matches import Match, Matches
from agentgauge.wording import count

_Files = list[tuple[InputFile, list[Match]]]


def leagues_in(reading: Reading) -> dict[str, Matches]:
    """Read every file's matches. Those that an earlier file has too count once, as they do in a project."""
    leagues = defaultdict[str, _Files](list)
    for file in list(reading.formats):
        for key, matches in grouped(reading.matches_of(file), key_of).items():
            leagues[key].append((file, matches))
    return {key: Matches.of(_distinct(files) if files[1:] else files[0][1]) for key, files in leagues.items()}


def _distinct(files: _Files) -> list[Match]:
    """Number the matches from 1. A later file's result replaces an earlier one's."""
    hashes, kept = np.zeros((1 + sum(len(own) for _, own in files), 4), np.int64), dict[int, Match]()
    ledger = MatchLedger(Fingerprints(hashes), np.empty(0, np.int64))
    for file, own in files:
        prints = Fingerprints(np.array(list(map(_hashes, own)), np.int64))
        numbers = ledger.recognise(file.name, None, prints)
        if known := int(np.count_nonzero(numbers)):
            file.warn(
                "copies", f"an earlier file has {count(known, 'game')} of these too, and each counts once."
            )
        is_told = (numbers == 0) | (prints.outcome != NONE)
        numbers[numbers == 0] = len(kept) + 1 + np.arange(len(own) - known)
        hashes[numbers[is_told]] = prints.hashes[is_told]
        kept |= {int(numbers[place]): own[place] for place in np.flatnonzero(is_told)}
        ledger.know(MatchFile(file.name, None, numbers))
    return list(kept.values())


def _hashes(match: Match) -> tuple[int, int, int, int]:
    lineup = hash(tuple(side.players for side in match.sides))
    fixture = hash((lineup, match.date, match.scenario, match.seed, match.rater))
    # Python gives -1 and -2 the same hash, and those are the results of first and second place.
    outcome = hash(repr([(side.result, side.score) for side in match.sides]))
    is_finished = all(side.result is not None for side in match.sides)
    return lineup, fixture, hash(match.date) if match.date else NONE, outcome if is_finished else NONE
