"""A small predator-and-prey world after Symbiosis, the APE paper's test bed. The rules are our own."""

import tempfile

from agentgauge.access import credentials
from agentgauge.client.run import start_run
from agentgauge.demo.stage import Stage
from agentgauge.demo.symbiosis.world import UNITS, World, measure
from agentgauge.features.projects import projects
from agentgauge.features.samples import samples
from agentgauge.features.trees import trees
from agentgauge.scoring.library import built_in
from agentgauge.scoring.scores.readings import told_apart
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.verdict import judge

NAME = "Symbiosis"
DESCRIPTION = (
    "Predators and prey that learn by a classifier system, after the APE paper's test bed. "
    "Simulated here, by rules of our own, and reported live through the Python client."
)

# Whether the predators learn. The prey always do.
EXPERIMENTS = {"EA1 (both learn)": True, "EA2 (only prey learn)": False}
SEEDS = range(1, 7)
EPOCHS = 30

_PAPERS_QUESTION = "Prey adaptability"
_LAST_TRIES = 20


def build(stage: Stage) -> None:
    db, caller, project_id = stage.db, stage.caller, stage.project_id
    tree = trees.create(db, caller, project_id=project_id, tree=built_in("symbiosis")).tree
    token = credentials.create_token(db, caller, name="Symbiosis demo", project_id=project_id)
    try:
        # A demo that is cut short starts afresh, so what it had spooled must not be delivered later.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as spool:
            for seed in SEEDS:
                for variant in EXPERIMENTS:
                    _simulate(variant, seed, url=stage.url, token=token.token, spool=spool)
    finally:
        credentials.revoke_token(db, caller, token_id=token.id)
    projects.change(db, caller, project_id=project_id, description=f"{DESCRIPTION} {_measured(stage, tree)}")


def _simulate(variant: str, seed: int, *, url: str, token: str, spool: str) -> None:
    parameters = {"predators learn": EXPERIMENTS[variant], "seed": seed}
    world = World(seed, predators_learn=EXPERIMENTS[variant])
    with start_run(
        NAME,
        variant,
        parameters=parameters,
        units=UNITS,
        collector="Symbiosis demo",
        url=url,
        token=token,
        spool=spool,
    ) as run:
        while world.epoch < EPOCHS:
            world.run_epoch()
            run.log(measure(world), step=world.epoch)
    # A busy server may have been too slow for the run's own patience.
    for _ in range(_LAST_TRIES):
        if run.finish():
            return
    raise RuntimeError(f"The demo's run of {variant} did not reach {url}.")


def _measured(stage: Stage, tree: Tree) -> str:
    evidence = samples.gather(stage.db, stage.caller, project_id=stage.project_id, metrics=tree.metrics)
    verdict = judge(tree, evidence, node=_PAPERS_QUESTION)
    first, second = verdict.variants
    high, low = told_apart(first.score, second.score)
    scores = f"{high} in {first.name.partition(':')[0]} and {low} in {second.name.partition(':')[0]}"
    return (
        "The paper finds prey more adaptable in EA2, yet concludes that they adapt better when both species learn. "
        f"Over {len(SEEDS)} seeds we measure a prey adaptability of {scores}, "
        + ("a gap that is unlikely to be noise." if verdict.winner else "which is too close to call.")
    )
