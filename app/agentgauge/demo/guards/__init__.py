"""Thirty nightly builds of a simulated guard patrol, with a fault planted in one of them."""

import hashlib
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from agentgauge.demo.guards.levels import level_named
from agentgauge.demo.guards.patrol import Patrol
from agentgauge.demo.stage import Stage
from agentgauge.features.dashboards.composing import compose
from agentgauge.features.dashboards.pins import NewPin
from agentgauge.features.dashboards.views.sources import ProjectViews
from agentgauge.features.history.views import HISTORY, HistoryParameters
from agentgauge.features.imports import drafts
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.trees import trees
from agentgauge.features.verdicts.views import VERDICT, VerdictParameters
from agentgauge.formats.base import ReadOptions
from agentgauge.scoring.trees.files import load_tree

NIGHTS = 30
BASELINE = 5
FAULTY_FROM = 14
NEW_LEVEL_FROM = 23
SEEDS = (1, 2, 3, 4)

NAME = "Guard patrol"
DESCRIPTION = (
    "Thirty nightly builds of three guards on patrol, simulated by the demo; their dates and commits are made up. "
    f"A pathfinding fault is planted in night {FAULTY_FROM}, and night {NEW_LEVEL_FROM} adds a harder level. "
    "History should find the first and not blame the second."
)

_NOTES = {
    BASELINE: "Signed off as the baseline.",
    FAULTY_FROM: "The planted fault: paths now cut the corners of walls.",
    NEW_LEVEL_FROM: "Adds the Catacombs, a harder level. The guards are unchanged.",
}
TREE = """
name: Guard quality
root:
  name: Overall
  children:
    - name: Movement
      children:
        - name: Getting stuck
          description: How often a guard is blocked for three seconds on end.
          metric: journal.rate.stuck
          over_agents: sum
          weight: 2
          scale: {worst: 15, best: 0}
        - name: Patrol pace
          description: Checkpoints that the slowest guard reaches.
          metric: journal.rate.checkpoint
          over_agents: min
          scale: {worst: 0, best: 8}
    - name: Intruders caught
      description: Of the 15 who turn up in a patrol.
      metric: journal.count.caught
      over_agents: sum
      scale: {worst: 0, best: 15}
"""


_ABOUT = (
    "These pins are live, so they follow each new build. A frozen pin keeps the numbers of one moment.\n\n"
    'Editors add to it with "Pin", under any chart or above a verdict. "Share" makes a read-only link that '
    'needs no account, and "Download" makes a report.'
)


def build_name(night: int) -> str:
    return f"night {night}"


def build(stage: Stage) -> None:
    db, caller, project_id = stage.db, stage.caller, stage.project_id
    trees.create(db, caller, project_id=project_id, tree=load_tree(TREE, "guards.yaml"))
    with TemporaryDirectory() as folder:
        path = Path(folder, "patrols.jsonl")
        path.write_bytes(msgspec.json.Encoder().encode_lines(list(events())))
        drafts.add_paths(
            db,
            caller,
            stage.settings,
            project_id=project_id,
            paths=[path],
            options=ReadOptions(),
            names={path: path.name},
        )
    last_night = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    for night in range(1, NIGHTS + 1):
        details = VariantUpdate(
            date=last_night - timedelta(days=NIGHTS - night),
            commit=hashlib.sha256(build_name(night).encode()).hexdigest()[:7],
            note=_NOTES.get(night),
            is_baseline=night == BASELINE,
        )
        variants.put(db, caller, project_id=project_id, name=build_name(night), change=details)
    add_dashboard(stage)


def events() -> Iterator[dict[str, object]]:
    """Every night's journals, as a game would log them."""
    for night in range(1, NIGHTS + 1):
        levels = ("Courtyard", "Barracks", "Warehouse", *(["Catacombs"] if night >= NEW_LEVEL_FROM else []))
        for level, seed in product(levels, SEEDS):
            # Any change to a game reshuffles its luck, so a seed plays out anew each night.
            patrol = Patrol(
                level_named(level), night >= FAULTY_FROM, random.Random(f"{night} {level} {seed}")
            )
            patrol.play()
            for event in patrol.events:
                yield {"build": build_name(night), "scenario": level, "seed": seed, **event}


def add_dashboard(stage: Stage) -> None:
    project = ProjectViews(stage.db, stage.caller, stage.project_id, (VERDICT, HISTORY))
    new = (
        project.source(VerdictParameters()).pin(title="The latest build against the baseline"),
        project.source(HistoryParameters(), "line").pin(title="Guard quality, night by night"),
        project.source(HistoryParameters(), "grid").pin(
            title="Each level against the baseline", width="half"
        ),
        NewPin("note", "About this dashboard", _ABOUT, width="half"),
    )
    compose(stage.db, stage.caller, project_id=stage.project_id, name="Nightly guards", new=new)
