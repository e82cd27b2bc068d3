"""A project's builds over time, and the way from a bad build down to its worst runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from agentgauge.access.roles import Caller
from agentgauge.errors import NotFound
from agentgauge.features.history.builds import (
    Build,
    Lineup,
    builds_of,
    evidence_of,
    lineup_of,
    names_to_suggest,
    tree_of,
)
from agentgauge.features.journals import events as journal_events
from agentgauge.features.journals.events import JournalLine
from agentgauge.features.journals.runs import journals_apart
from agentgauge.features.runs import variants
from agentgauge.features.samples import samples, windows
from agentgauge.features.samples.windows import BuildWindow, window_of
from agentgauge.features.summaries import summaries
from agentgauge.features.summaries.summaries import Missing
from agentgauge.journal.selection import EventSelection
from agentgauge.records.samples import Evidence
from agentgauge.scoring.builds.history import Excerpt, History, score_history
from agentgauge.scoring.builds.inspection import Inspection, inspect
from agentgauge.scoring.builds.past import Past, Period
from agentgauge.scoring.scores.readings import finite
from agentgauge.scoring.scores.scored import known_variant
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.caveats import relative_nodes
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.store.tables.journals import JournalRow
from agentgauge.store.tables.projects import RunRow
from agentgauge.wording import quoted

# A drop at a window's first build shows only beside the builds before it, so this many of them are taken too.
LEAD_IN = 10
_JOURNAL_LINES = 8
_COUNTED_KINDS = ("journal.count.", "journal.rate.")


@dataclass(frozen=True, slots=True)
class WholeHistory:
    """All the `builds` of a long project, of which a history has those from the place `start` on.

    `older` and `newer` are the `before` of the stretches on either side. `newer` is None where that is the newest, or
    this one `is_newest`. `periods` sum up all builds once none is `pending`, and `openings` has each one's `before`.
    The history's loss began at `loss_place`, which `loss_opening` shows. Places count from 0.
    """

    builds: int
    start: int
    older: str | None
    newer: str | None
    is_newest: bool
    pending: int
    periods: tuple[Period, ...]
    openings: tuple[str | None, ...]
    baseline_score: float | None
    loss_place: int | None
    loss_opening: str | None


@dataclass(frozen=True, slots=True)
class ProjectHistory:
    """A history with its builds, which are in the order of its `variants`, and the name of the pinned `baseline`.

    Where those are only some of the project's builds, `whole` tells of them all.
    """

    tree_id: int
    builds: list[Build]
    history: History
    baseline: str | None
    whole: WholeHistory | None


@dataclass(frozen=True, slots=True)
class RunLinks:
    has_journal: bool
    video_url: str | None


@dataclass(frozen=True, slots=True)
class BuildInspection:
    """One build's leaves and worst runs.

    `runs` has the worst runs by id. `lines` start the journal of the first leaf's worst run and agent. `before`
    opens the build's stretch of a long history.
    """

    tree_id: int
    build: Build
    inspection: Inspection
    runs: dict[str, RunLinks]
    lines: list[JournalLine]
    before: str | None


def get(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    tree_id: int | None = None,
    node: str | None = None,
    before: str | None = None,
    wait: bool = True,
) -> ProjectHistory:
    """Work out the history of all builds or, in a long project, of the newest or those just `before` one.

    Unless it is to `wait` for them, it says nothing of the other builds while their summaries are being made.
    """
    stored, lineup = tree_of(db, caller, project_id, tree_id), lineup_of(db, caller, project_id)
    part, names = stored.tree.under(node), lineup.builds()
    window = window_of(db, caller, project_id=project_id, before=before, among=names)
    if before is not None and not window.names:
        raise NotFound(f"No build comes before {quoted(before)}.", field="before")
    shown = BuildWindow((*window.older[-LEAD_IN:], *window.names), window.older[:-LEAD_IN], window.newer)

    def gather(tree: Tree, some: Sequence[str]) -> Evidence:
        return evidence_of(
            db, caller, project_id, tree, {lineup.ids[n]: n for n in some}, of_many=not shown.is_whole
        )

    excerpt = None
    if not shown.is_whole:
        missing: Missing = "make" if wait else "ask"
        kept = summaries.load(
            db, caller, project_id=project_id, tree=stored.tree, names=names, missing=missing
        )
        past = Past(kept.panorama, stored.tree, node, lineup.accepted, gather) if kept.panorama else None
        excerpt = Excerpt(shown.words, not shown.newer, past, kept.pending)
    evidence = gather(part, shown.names)
    known = names_to_suggest(db, caller, project_id, part, evidence)
    history = score_history(stored.tree, evidence, node=node, known_metrics=known, excerpt=excerpt)
    builds = builds_of(db, caller, project_id, shown.names)
    whole = _whole(lineup, window, excerpt, history) if excerpt else None
    return ProjectHistory(
        stored.id, builds, history, lineup.pinned if lineup.pinned in names else None, whole
    )


def _whole(lineup: Lineup, window: BuildWindow, excerpt: Excerpt, history: History) -> WholeHistory:
    names, past = (*window.older, *window.names, *window.newer), excerpt.past
    places = {name: place for place, name in enumerate(names)}
    periods, began = past.periods() if past else (), places[history.loss.began] if history.loss else None
    return WholeHistory(
        builds=len(names),
        start=places[history.variants[0]],
        older=window.before_for_older if len(window.older) > LEAD_IN else None,
        newer=window.before_for_newer,
        is_newest=excerpt.is_newest,
        pending=excerpt.pending,
        periods=periods,
        openings=tuple(_before_around(names, places[each.first] + each.builds // 2) for each in periods),
        baseline_score=finite(past.scores[places[lineup.pinned]])
        if past and lineup.pinned in places
        else None,
        loss_place=began,
        loss_opening=None if began is None else _before_around(names, began),
    )


def _before_around(names: Sequence[str], place: int) -> str | None:
    """Return the `before` that shows the build at this place among its neighbours. It is None for the newest."""
    end = max(place + windows.FEWEST_BUILDS // 2, windows.FEWEST_BUILDS)
    return names[end] if end < len(names) else None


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
    lineup = lineup_of(db, caller, project_id)
    counted = lineup.counted(also=(variant, against))
    known_variant(variant, counted)
    part, compared = stored.tree.under(node), list[str]()
    if relative_nodes(part.root):
        compared = _around(db, caller, project_id, counted, variant)
    for reference in _references(lineup, counted, variant, against):
        names = {*compared, variant, reference or variant}
        evidence = samples.gather(db, caller, project_id=project_id, metrics=part.metrics, variants=names)
        found = inspect(stored.tree, evidence, variant, reference, node, scenario)
        if found.reference is not None:
            break
    (build,) = builds_of(db, caller, project_id, [variant])
    worst = {int(run.key) for leaf in found.leaves for run in leaf.worst if run.kind == "run"}
    apart = journals_apart(db, project_id, worst)
    holders = {id_: apart.get(id_, id_) for id_ in worst}
    runs = _links(db, holders)
    older = window_of(db, caller, project_id=project_id, among=counted).older
    before = _before_around(counted, counted.index(variant)) if variant in older else None
    return BuildInspection(stored.id, build, found, runs, _lines(db, caller, found, runs, holders), before)


def pin_baseline(db: Database, caller: Caller, *, project_id: int, name: str | None) -> None:
    """Pin the build of this name or, with none, take the pin away."""
    lineup = lineup_of(db, caller, project_id)
    counted = lineup.counted()
    changed = lineup.pinned if name is None else known_variant(name, counted, "baseline")
    if changed is not None and changed in counted:
        change = variants.VariantUpdate(is_baseline=name is not None)
        variants.change(db, caller, variant_id=lineup.ids[changed], change=change)


def selection_for(metric: str, agent: str | None = None) -> EventSelection:
    """Select the journal lines behind a run's value: the agent's, of the kind that the metric counts."""
    kind = next((metric.removeprefix(start) for start in _COUNTED_KINDS if metric.startswith(start)), "")
    return EventSelection(agent=agent or "", kind=kind)


def _around(db: Database, caller: Caller, project_id: int, counted: list[str], variant: str) -> list[str]:
    """List the variants that relative scores are taken among: the newest window, or one that ends with this one."""
    window = window_of(db, caller, project_id=project_id, among=counted)
    if variant not in window.names:
        after = counted[counted.index(variant) + 1]
        window = window_of(db, caller, project_id=project_id, among=counted, before=after)
    return list(window.names)


def _references(lineup: Lineup, counted: list[str], variant: str, against: str | None) -> list[str | None]:
    """List the builds to compare with, in order of preference, since the baseline may lack a newer scenario."""
    if against is not None and against != variant:
        return [known_variant(against, counted, "baseline")]
    earlier = counted[: counted.index(variant)]
    previous = [name for name in earlier if name not in lineup.others][-1:]
    return [*(name for name in earlier if name == lineup.pinned), *previous] or [None]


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
