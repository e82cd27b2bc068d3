"""The matches in some files, league by league, with no database in between."""

from agentgauge.features.matches.keys import key_of
from agentgauge.formats.base import InputFile
from agentgauge.formats.reading import Reading
from agentgauge.records.grouping import grouped
from agentgauge.records.matches import Match, Matches
from agentgauge.wording import quoted

# Two files that agree on this many games from the start are copies. Fewer could agree by chance.
_FEWEST_IN_A_COPY = 10


def leagues_in(reading: Reading) -> dict[str, Matches]:
    """Read every file's matches. A file that another repeats, and maybe continues, counts once."""
    files = {file: list(reading.matches_of(file)) for file in list(reading.formats)}
    kept: dict[tuple[Match, ...], list[InputFile]] = {}
    for file in sorted(files, key=lambda file: -len(files[file])):
        own = files[file]
        alike = kept.setdefault(tuple(own[:_FEWEST_IN_A_COPY]), []) if len(own) >= _FEWEST_IN_A_COPY else []
        if longer := next((other for other in alike if files[other][: len(own)] == own), None):
            file.warn("copies", f"its games are all in {quoted(longer.name)} too, so they count once.")
            files[file] = []
        else:
            alike.append(file)
    leagues = grouped((match for own in files.values() for match in own), key_of)
    return {key: Matches.of(matches) for key, matches in leagues.items()}
