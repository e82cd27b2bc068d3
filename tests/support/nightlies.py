"""A project of nightly builds, in which one tug starts to stall in the fog."""

from agentgauge.features.journals import journals
from agentgauge.features.runs import runs, variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.trees import trees
from agentgauge.formats.measurements.posted import Point, series_of
from agentgauge.scoring.trees.files import load_tree

TREE = """
root:
  name: Overall
  children:
    - {name: Stalls, metric: journal.count.stall, over_agents: sum, scale: {worst: 20, best: 0}}
    - {name: Cargo, metric: cargo, scale: {worst: 0, best: 100}}
"""
VIDEO = "https://videos.example/fog-3"


def add_nightlies(db, caller, project):
    """Add five builds, `<n1>` to `<n5>`, with the fault from the fourth. The first is pinned."""
    trees.create(db, caller, project_id=project, tree=load_tree(TREE, "tree.yaml"))
    for night in range(1, 6):
        for level in ("bay", "fog"):
            for seed in (1, 2, 3):
                stalls = 12 + seed if night >= 4 and level == "fog" else (seed + night) % 2
                _add_run(db, caller, project, f"<n{night}>", level, seed, stalls)
    variants.put(db, caller, project_id=project, name="<n1>", change=VariantUpdate(is_baseline=True))
    variants.put(
        db, caller, project_id=project, name="<n4>", change=VariantUpdate(commit="9f2c1ab", note="New radar")
    )


def _add_run(db, caller, project, variant, level, seed, stalls):
    video = VIDEO if (level, seed) == ("fog", 3) else None
    run = runs.start(
        db,
        caller,
        project_id=project,
        variant=variant,
        scenario=level,
        parameters={"seed": str(seed)},
        video_url=video,
    )
    events = [{"time": 0, "agent": "Pilot", "kind": "moor"}]
    events += [
        {"time": n + 1, "agent": "Tug", "kind": "stall", "text": "lost the buoy"} for n in range(stalls)
    ]
    journals.record(db, caller, run_id=run, events=events)
    runs.record_measurements(db, caller, run_id=run, series=series_of([Point("cargo", 80.0)]))
    runs.change(db, caller, run_id=run, state="finished")
