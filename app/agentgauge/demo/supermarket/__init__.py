"""The supermarket scene: a successful and a failed sale, their journals, and the paper's rating."""

from datetime import UTC, datetime, timedelta

from agentgauge.access.roles import Caller
from agentgauge.demo.stage import Stage
from agentgauge.demo.supermarket.scene import Manner, Scene
from agentgauge.features.journals import journals
from agentgauge.features.ratings import forms, rubrics
from agentgauge.features.ratings.forms import Reply
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.features.runs import runs, variants
from agentgauge.features.trees import trees
from agentgauge.rating.library import GAME
from agentgauge.rating.rubric import Traits
from agentgauge.scoring.trees.files import parse_tree
from agentgauge.store.database import Database

NAME = "Supermarket scene"
DESCRIPTION = (
    "A salesman tries to sell bruised fruit. The journals are computed by a small simulation that comes with "
    "AgentGauge. The rating is the one that the game-criteria paper gave its own prototype of this scene, over a "
    "successful and a failed sale together, so both variants carry it."
)

_SEEDS = range(1, 6)
_MANNERS: dict[str, Manner] = {"Pushy salesman": "pushy", "Candid salesman": "candid"}
_SHARE = {"worst": 0, "best": 1}
_TREE = {
    "name": "A good sale",
    "root": {
        "name": "Overall",
        "children": [
            {
                "name": "Journals",
                "weight": 2,
                "children": [
                    {"name": "Goals achieved", "metric": "journal.goal_share", "weight": 2, "scale": _SHARE},
                    {"name": "Plans followed", "metric": "journal.intention_share", "scale": _SHARE},
                    {"name": "Needs known", "metric": "journal.knowledge_share", "scale": _SHARE},
                    {"name": "Use of mental states", "metric": "journal.deliberation_share", "scale": _SHARE},
                ],
            },
            {
                "name": "Rating (E)",
                "metric": "rating.game.E",
                "optional": True,
                "scale": {"worst": 3.9, "best": 11.7},
            },
        ],
    },
}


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


def build(stage: Stage) -> None:
    for name, manner in _MANNERS.items():
        variant = variants.put(stage.db, stage.caller, project_id=stage.project_id, name=name)
        for seed in _SEEDS:
            _play(stage, name, manner, seed)
        add_paper_rating(stage.db, stage.caller, variant_id=variant.id)
    tree = parse_tree(_TREE, stage.settings.limits)
    trees.create(stage.db, stage.caller, project_id=stage.project_id, tree=tree)


def _play(stage: Stage, variant: str, manner: Manner, seed: int) -> None:
    scene = Scene(manner, seed, datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1))
    sold = scene.play()
    run_id = runs.start(
        stage.db,
        stage.caller,
        project_id=stage.project_id,
        variant=variant,
        name=f"{'Successful' if sold else 'Failed'} sale, seed {seed}",
        parameters={"seed": str(seed)},
        collector="supermarket simulation",
    )
    journals.record(stage.db, stage.caller, run_id=run_id, events=scene.events)
    runs.change(stage.db, stage.caller, run_id=run_id, state="finished", duration=scene.seconds)


def add_paper_rating(db: Database, caller: Caller, *, variant_id: int) -> None:
    """Add the published rating of the supermarket scene."""
    project_id = variants.get(db, caller, variant_id=variant_id).project_id
    rubrics.set_weights(db, caller, project_id=project_id, key=GAME.key, game_type="role")
    rubrics.put_traits(db, caller, project_id=project_id, traits=_TRAITS)
    forms.save(db, caller, subject=RatingSubject(variant_id, rater=RATER), replies=_REPLIES)
