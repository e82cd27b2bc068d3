"""A project's builds over time, and the way from a bad build down to its worst runs."""

from dataclasses import dataclass

from sqlalchemy import select

from agentgauge.access.roles import Caller
from agentgauge.features.history.builds import Build, builds_of, tree_of
from agentgauge.features.journals import events as journal_events
from agentgauge.features.journals.events import JournalLine
from agentgauge.features.journals.runs import journals_apart
from agentgauge.features.runs import variants
from agentgauge.features.samples import samples
from agentgauge.journal.selection import EventSelection
from agentgauge.scoring.builds.history import History, score_history
from agentgauge.scoring.builds.inspection import Inspection, inspect
from agentgauge.scoring.scores.scored import known_variant
from agentgauge.scoring.verdicts.caveats import relative_nodes
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import RunRow

_JOURNAL_LINES = 8
_COUNTED_KINDS = ("journal.count.", "journal.rate.")


@dataclass(frozen=True, slots=True)
class ProjectHistory:
    """A history with its builds, which are in the order of its `variants`."""

    tree_id: int
    builds: list[Build]
    history: History


@dataclass(frozen=True, slots=True)
class RunLinks:
    has_journal: bool
    video_url: str | None


@dataclass(frozen=True, slots=True)
class BuildInspection:
    """One build's leaves and worst runs.

    `runs` has the worst runs by id. `lines` start the journal of the first leaf's worst run and agent.
    """

    tree_id: int
    build: Build
    inspection: Inspection
    runs: dict[str, RunLinks]
    lines: list[JournalLine]


def get(
    db: Database, caller: Caller, *, project_id: int, tree_id: int | None = None, node: str | None = None
) -> ProjectHistory:
    stored = tree_of(db, caller, project_id, tree_id)
    builds = {build.name: build for build in builds_of(db, caller, project_id) if build.is_build}
    evidence, known = samples.for_tree(
        db, caller, project_id=project_id, tree=stored.tree.under(node), variants=builds
    )
    history = score_history(stored.tree, evidence, node=node, known_metrics=known)
    return ProjectHistory(stored.id, [builds[name] for name in history.variants], history)


def inspect_build(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    variant: str,
    scenario: str | None = None,
    against: str | None = None,
    tree_id: int | None = None,
    node: str | None = None,
) -> BuildInspection:
    """Find one build's costliest leaves and worst runs. It is compared with `against`, else with the pinned
    baseline if that is older, or with the previous build.
    """
    stored = tree_of(db, caller, project_id, tree_id)
    builds = {build.name: build for build in builds_of(db, caller, project_id, also=(variant, against))}
    known_variant(variant, builds)
    part = stored.tree.under(node)
    relative = bool(relative_nodes(part.root))
    for reference in _references(builds, variant, against):
        names = builds if relative else {variant, reference or variant}
        evidence = samples.gather(db, caller, project_id=project_id, metrics=part.metrics, variants=names)
        found = inspect(stored.tree, evidence, variant, reference, node, scenario)
        if found.reference is not None:
            break
    apart = journals_apart(db, project_id)
    worst = (int(run.key) for leaf in found.leaves for run in leaf.worst if run.kind == "run")
    holders = {id_: apart.get(id_, id_) for id_ in worst}
    runs = _links(db, holders)
    return BuildInspection(stored.id, builds[variant], found, runs, _lines(db, caller, found, runs, holders))


def pin_baseline(db: Database, caller: Caller, *, project_id: int, name: str | None) -> None:
    """Pin the build of this name or, with none, take the pin away."""
    builds = {build.name: build for build in builds_of(db, caller, project_id)}
    if name is None:
        changed = [build for build in builds.values() if build.is_baseline]
    else:
        changed = [builds[known_variant(name, builds, "baseline")]]
    for build in changed:
        variants.change(
            db, caller, variant_id=build.id, change=variants.VariantUpdate(is_baseline=name is not None)
        )


def selection_for(metric: str, agent: str | None = None) -> EventSelection:
    """Select the journal lines behind a run's value: the agent's, of the kind that the metric counts."""
    kind = next((metric.removeprefix(start) for start in _COUNTED_KINDS if metric.startswith(start)), "")
    return EventSelection(agent=agent or "", kind=kind)


def _references(builds: dict[str, Build], variant: str, against: str | None) -> list[str | None]:
    """List the builds to compare with, in order of preference, since the baseline may lack a newer scenario."""
    if against is not None and against != variant:
        return [known_variant(against, builds, "baseline")]
    earlier = list(builds.values())[: list(builds).index(variant)]
    previous = [build.name for build in earlier if build.is_build][-1:]
    return [*(build.name for build in earlier if build.is_baseline), *previous] or [None]


def _links(db: Database, holders: dict[int, int]) -> dict[str, RunLinks]:
    """Find whether each run has a journal and a video.

    `holders` has, by each run's id, the id under which its journal is kept.
    """
    videos = select(RunRow.id, RunRow.video_url).where(RunRow.id.in_(holders))
    journals = select(JournalRow.run_id).where(JournalRow.run_id.in_(holders.values()), JournalRow.events > 0)
    with db.read() as session:
        logged = set(session.scalars(journals))
        return {str(id_): RunLinks(holders[id_] in logged, video) for id_, video in session.execute(videos)}


def _lines(
    db: Database, caller: Caller, found: Inspection, runs: dict[str, RunLinks], holders: dict[int, int]
) -> list[JournalLine]:
    leaf = found.leaves[0]
    if not leaf.worst or leaf.worst[0].kind != "run" or not runs[leaf.worst[0].key].has_journal:
        return []
    run = leaf.worst[0]
    selection, window = selection_for(leaf.metric, run.agent), Window(limit=_JOURNAL_LINES)
    page = journal_events.page(db, caller, run_id=holders[int(run.key)], selection=selection, window=window)
    return list(page.items)
