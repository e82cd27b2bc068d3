"""The view of one of a project's leagues."""

from agentgauge.features.matches.views.league import MatchesResult, show_matches, show_standings
from agentgauge.features.matches.views.parameters import MatchesParameters
from agentgauge.web.views import View

MATCHES = View("matches", MatchesParameters, show_matches)

__all__ = ["MATCHES", "MatchesParameters", "MatchesResult", "show_matches", "show_standings"]
