"""What the Matches page is asked to show."""

from collections.abc import Sequence
from urllib.parse import urlencode

from pydantic import Field

from agentgauge.web.views import VariantName, ViewParameters

# With more, a cross-table's numbers could not be read.
PLAYERS_A_PAGE = 16


class MatchesParameters(ViewParameters):
    """A league's key, and one of its scenarios or all. The `anchor` is at 0 Elo.

    The charts leave out the first `offset` players.
    """

    path = "/matches"

    league: str | None = None
    scenario: str | None = None
    anchor: VariantName = None
    offset: int = Field(0, ge=0)

    def places(self, players: int) -> range:
        """Return the places that are shown of so many players."""
        return range(self.offset, min(self.offset + PLAYERS_A_PAGE, players))

    def games_address(self, project_id: int, players: Sequence[str] = ()) -> str:
        """Return the address that lists the games in which all these players took part."""
        query = self.but(anchor=None, offset=0).query() | {"player": players}
        return f"/projects/{project_id}/matches/games?{urlencode(query, doseq=True)}"
