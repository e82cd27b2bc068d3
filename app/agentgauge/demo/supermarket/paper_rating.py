"""The published rating of the supermarket scene, for the demo."""

from agentgauge.access.roles import Caller
from agentgauge.features.ratings import forms, rubrics, traits
from agentgauge.features.ratings.forms import Reply
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.features.runs import variants
from agentgauge.rating.library import GAME
from agentgauge.rating.traits import Traits
from agentgauge.store.database import Database

RATER = "The paper (Frozza, Demazeau, Gaudé and Alvares)"

# The levels are the paper's. The notes give its reasons in our words.
_REPLIES = {
    "impact": Reply(1, "Neither character has physical features to develop. Only their talk moves on."),
    "knowledge": Reply(2, "Each has a general picture of the shop and of the other's feelings."),
    "success": Reply(2, "Of the two dialogues that were judged, one ends in a sale."),
    "interaction": Reply(3, "They talk throughout, though always to one end."),
    "deliberation": Reply(3, "Emotions and affections steer the whole dialogue."),
}
_TRAITS = Traits(agents=2, heterogeneity="heterogeneous", scope="local", goals="quantified")


def add_paper_rating(db: Database, caller: Caller, *, variant_id: int) -> None:
    """Rate the variant as the paper rates its scene, with a role game's weights: E = 8.5."""
    project_id = variants.get(db, caller, variant_id=variant_id).project_id
    rubrics.set_weights(db, caller, project_id=project_id, key=GAME.key, game_type="role")
    traits.put(db, caller, project_id=project_id, traits=_TRAITS)
    forms.save(db, caller, subject=RatingSubject(variant_id, rater=RATER), replies=_REPLIES)
