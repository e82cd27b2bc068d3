"""The verdict on a project's builds, however many they are.

A long project's is worked out on its window and the older builds that bear on it. All builds' summaries settle
which scenarios and optional nodes count and where relative scales end, and a win is tested against every build.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from itertools import accumulate
from typing import Literal

import numpy as np
from sqlalchemy import func, select

from agentgauge.access.roles import Caller, project_for
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.runs.variants import shown as shown_variants
from agentgauge.features.samples import older, samples, windows
from agentgauge.features.samples.windows import BuildWindow, Roster
from agentgauge.features.summaries import shelves, summaries
from agentgauge.features.summaries.shelves import Shelf
from agentgauge.features.summaries.summaries import Missing
from agentgauge.records.grouping import grouped
from agentgauge.scoring.intervals.noise import Noise
from agentgauge.scoring.intervals.student import ALPHA
from agentgauge.scoring.results import Coverage, Verdict
from agentgauge.scoring.scores.backdrop import Backdrop
from agentgauge.scoring.scores.directions import worth_in, worth_of_root
from agentgauge.scoring.scores.scored import Scored, chosen_root, score_tree
from agentgauge.scoring.summaries import rivals
from agentgauge.scoring.summaries.panorama import Standing, standing_of
from agentgauge.scoring.trees.tree import Tree
from agentgauge.scoring.verdicts.comparison import Race, hardest_p, holm, is_early, race, retested, unproven
from agentgauge.scoring.verdicts.verdict import verdict_of_race
from agentgauge.store.database import Database, batches
from agentgauge.store.memo import do_not_keep, remembered, stop_if_abandoned
from agentgauge.store.tables.projects import RunRow, VariantRow
from agentgauge.wording import count, quoted

BEST_OLDER = 10
GROUPS_A_PAGE = 6
# The most values, one for each run and metric, that are scored at once. Up to two windows are never refused.
MOST_VALUES = 400_000

_MOST_JOINING = 5
_MOST_LEADERS = 4
_TESTED_AT_ONCE = 25


# While summaries are pending, judge the `window` or `raise`. With `assume`, they are taken to be pending unseen, so
# that the window's verdict can be kept for as long as they are.
IfPending = Literal["window", "raise", "assume"]


class StillPendingError(Exception):
    """Says that a long project's summaries are still being made."""


@dataclass(frozen=True, slots=True)
class Contest:
    """A verdict with what it was made from. It has a `coverage` unless it ranks every variant that was asked for."""

    verdict: Verdict
    scored: Scored
    coverage: Coverage | None = None


@dataclass(frozen=True, slots=True)
class _Terms:
    """What is to be scored, and for whom."""

    db: Database
    caller: Caller
    project_id: int
    roster: Roster
    tree: Tree
    node: str | None
    leaves: tuple[str, ...]
    running: bool
    about: str | None
    missing: Missing

    def scored(self, names: Collection[str], backdrop: Backdrop | None = None) -> Scored:
        stop_if_abandoned()
        metrics, variants = self.tree.under(self.node).metrics, self.roster.named(names)
        evidence = samples.gather_by_id(self.db, self.caller, self.project_id, metrics, variants)
        return score_tree(
            self.tree, evidence, node=self.node, leaves=self.leaves, running=self.running, backdrop=backdrop
        )

    @np.errstate(all="ignore")
    def raced(self, names: Collection[str], backdrop: Backdrop | None = None) -> tuple[Noise, Race]:
        noise = Noise(self.scored(names, backdrop))
        return noise, race(noise)

    def contest(self, noise: Noise, found: Race) -> Contest:
        metrics, scored = self.tree.under(self.node).metrics, noise.scored
        known: Collection[str] = ()
        if not metrics <= {sample.metric.name for sample in scored.evidence.samples}:
            known = older.metrics_of(self.db, self.caller, project_id=self.project_id).names
        return Contest(verdict_of_race(noise, found, known, self.about), scored)

    def fit_at_once(self, names: Collection[str]) -> bool:
        if len(names) <= 2 * windows.FEWEST_BUILDS:
            return True
        query = select(func.count()).where(~RunRow.hidden, ~RunRow.left_out)
        values = len(self.tree.under(self.node).metrics)
        with self.db.read() as session:
            runs = accumulate(
                session.scalars(query.where(RunRow.variant_id.in_(ids))).one()
                for ids in batches(self.roster.named(names), 100)
            )
            return all(so_far * values <= MOST_VALUES for so_far in runs)


def judge(
    db: Database,
    caller: Caller,
    *,
    project_id: int,
    tree: Tree,
    node: str | None = None,
    leaves: Sequence[str] = (),
    running: bool = False,
    variants: Collection[str] = (),
    all_variants: bool = False,
    before: str | None = None,
    also: Collection[str] = (),
    about: str | None = None,
    missing: Missing = "make",
    if_pending: IfPending = "window",
) -> Contest:
    """Judge the named `variants`, or the window just `before` a build, or else all the variants that count.

    Of those, a long project shows its window and the older rivals, with any that are wanted `also`. With
    `all_variants` it shows every one, if they are few enough to be scored at once.
    """
    with db.read() as session:
        project_for(session, caller, project_id, "read")
        pinned = shown_variants(project_id).with_only_columns(VariantRow.name).where(VariantRow.is_baseline)
        baseline = session.scalar(pinned)
    roster = windows.roster_of(db, project_id)
    terms = _Terms(db, caller, project_id, roster, tree, node, tuple(leaves), running, about, missing)
    if variants:
        if not terms.fit_at_once(set(variants)):
            raise BadInput(
                f"These {len(set(variants)):,} variants have over {MOST_VALUES:,} values, too many to score at once.",
                hint="Name fewer. With none named, the verdict finds the best of them all.",
                field="variant",
            )
        return terms.contest(*terms.raced(variants))
    window = windows.window_in(db, roster, before=before)
    if before is not None and not window.names:
        raise NotFound(f"No build comes before {quoted(before)}.", field="before")
    # TOPSIS scores each variant against all the others in every resample, for which no summary can stand in.
    is_mutual = any(each.aggregate == "topsis" for each in chosen_root(tree, node, leaves).walk())
    if window.is_whole or (not before and (all_variants or is_mutual) and terms.fit_at_once(roster.counted)):
        return terms.contest(*terms.raced(roster.counted))
    shown = {*window.names, *(name for name in (*also, baseline) if name and name in roster.counted)}
    found = summaries.Summaries()
    if not (before or is_mutual or if_pending == "assume"):
        found = summaries.load(
            db,
            caller,
            project_id=project_id,
            tree=tree,
            names=roster.counted,
            missing=missing,
            running=running,
            roster=roster,
        )
    if found.pending and if_pending == "raise":
        raise StillPendingError
    is_pending = bool(found.pending) or if_pending == "assume"
    if found.panorama is None:
        noise, run = terms.raced(shown)
        run = run if before else unproven(run, "the older builds have not been weighed")
    else:
        standing = standing_of(found.panorama, tree, node=node, leaves=leaves)
        noise, run = _among_all(terms, standing, shown)
        is_pending = run.withheld == "older_builds"
    is_pending &= missing != "leave"
    return _covered(terms.contest(noise, run), window, is_pending, terms.fit_at_once(roster.counted))


@np.errstate(all="ignore")
def _among_all(terms: _Terms, standing: Standing, wanted: Collection[str]) -> tuple[Noise, Race]:
    """Race the wanted builds with the best of the others, and any that could take the lead or blur it."""
    names, sign = standing.panorama.variants, worth_in(terms.tree, standing.root.name)
    scores = sign * standing.scores[standing.root.name]
    ranking = np.argsort(-scores, kind="stable")[: standing.backdrop.ranked].tolist()
    rows = {name: row for row, name in enumerate(names)}
    shown = {rows[name] for name in wanted if name in rows}
    shown |= {*[row for row in ranking if row not in shown][:BEST_OLDER], *rivals.unlike(standing)}
    # A build whose runs are going is shown too, since it makes the verdict one to wait for.
    shown |= {*[row for row, gist in enumerate(standing.panorama.gists) if gist.running][-_MOST_JOINING:]}

    def hidden() -> list[int]:
        return [row for row in ranking if row not in shown]

    def raced(backdrop: Backdrop) -> tuple[Noise, Race]:
        return terms.raced([names[row] for row in shown], backdrop)

    def challenged(leader: int) -> bool:
        joining = rivals.challengers(standing, leader, hidden(), sign)[:_MOST_JOINING]
        shown.update(joining)
        return bool(joining)

    if ranking:
        challenged(ranking[0])
    (noise, run), met = raced(standing.backdrop), set(ranking[:1])
    while run.order and len(met) < _MOST_LEADERS:
        if (leader := rows[noise.scored.variants[run.order[0]]]) in met or leader not in ranking:
            break
        met.add(leader)
        noise, run = raced(standing.backdrop) if challenged(leader) else (noise, run)
    if not (run.is_won and hidden()):
        return noise, run
    tested = _tested(terms, standing, noise.scored, run.order[0], hidden())
    if tested is None:
        do_not_keep()
        return noise, unproven(run, "it has not yet been tested against every older build")
    doubtful = sorted(tested, key=lambda row: -max(tested[row]))[:_MOST_JOINING]
    joining = {row for row in doubtful if max(tested[row]) * (len(ranking) - 1) > ALPHA}
    backdrop = replace(standing.backdrop, others=tuple(tested[row][0] for row in tested.keys() - joining))
    shown |= joining
    return raced(backdrop) if joining else (noise, retested(run, replace(noise.scored, backdrop=backdrop)))


def _tested(
    terms: _Terms, standing: Standing, scored: Scored, leader: int, hidden: Sequence[int]
) -> dict[int, tuple[float, float]] | None:
    """Test a leader against the hidden builds, as `hardest_p` does, until it is plain that it is no winner.

    A build whose summary shows it to be behind by the strictest allowance for the number of rivals is not read.
    The others go in groups that stay the same from night to night, after the most doubtful. A page reads only a
    few groups that it has not met before, and gets None if more are left.
    """
    names, ids, winner = standing.panorama.variants, terms.roster.ids, scored.variants[leader]
    others, scores = standing.backdrop.ranked - 1, worth_of_root(scored) * standing.scores[standing.root.name]
    bounds = rivals.p_bounds(standing, scored, winner, hidden)
    tested = {row: (p, 0.0) for row, p in bounds.items() if p * others < ALPHA}
    doubtful = sorted(bounds.keys() - tested.keys(), key=lambda row: (-bounds[row], -scores[row], row))
    if not doubtful:
        return tested
    groups = grouped(doubtful[_TESTED_AT_ONCE:], lambda row: ids[names[row]] // _TESTED_AT_ONCE).values()
    stamps = shelves.stamps_of(terms.db, Shelf(terms.project_id, standing.panorama.leaves), ids.values())
    setting, read = _setting(terms, scored, leader), list[Sequence[str]]()

    def test(group: Sequence[str]) -> dict[str, tuple[float, float]]:
        read.append(group)
        return hardest_p(terms.scored(group, standing.backdrop), winner)

    for rows in (doubtful[:_TESTED_AT_ONCE], *groups):
        if terms.missing != "make" and len(read) >= GROUPS_A_PAGE:
            return None
        group = [winner, *(names[row] for row in sorted(rows))]
        key = "lead", setting, tuple((name, ids[name], stamps[ids[name]]) for name in group)
        found = remembered(terms.db, key, partial(test, group))
        tested |= {row: found[names[row]] for row in rows if names[row] in found}
        plain, early = np.array(list(tested.values())).reshape(-1, 2).T
        if (holm(plain) > ALPHA).any() or (early * others > ALPHA).any():
            break
    return tested


def _setting(terms: _Terms, scored: Scored, leader: int) -> bytes:
    """Digest all that a leader's tests depend on besides the builds. The worst scores matter only if it failed."""
    assert scored.backdrop is not None
    has_failed = bool(scored.design.tally(scored.failed)[leader])
    leaves = [
        (name, leaf.scenarios if has_failed else list(leaf.scenarios), leaf.ends, leaf.lacked)
        for name, leaf in scored.backdrop.leaves.items()
    ]
    question = terms.tree, terms.node, terms.leaves, terms.running
    return sha256(ascii((question, is_early(scored), leaves)).encode()).digest()


def _covered(contest: Contest, window: BuildWindow, pending: bool, can_show_all: bool) -> Contest:
    """Add to a verdict's headline what it covers."""
    verdict, weighs_all = contest.verdict, contest.scored.backdrop is not None
    others = len(verdict.variants) - len(window.names)
    if not weighs_all:
        later = " The older ones are still being summed up." if pending else ""
        more = f", and {count(others, 'other')}" if others else ""
        sentence = f"This covers only {window.words}{more}.{later}"
    else:
        beside = (
            f" and the {count(others, 'older one')} that matter most"
            if others > 1
            else " and one more" * others
        )
        sentence = (
            f"This weighs all {window.total:,} builds; shown are the newest {len(window.names):,}{beside}."
        )
    coverage = Coverage(
        builds=window.total,
        shown=len(verdict.variants),
        weighs_all=weighs_all,
        pending=pending,
        can_show_all=can_show_all,
        older=window.before_for_older,
        newer=window.before_for_newer,
    )
    headline = f"{verdict.headline} {sentence}"
    verdict = replace(verdict, headline=headline, provisional=verdict.provisional or pending)
    return Contest(verdict, contest.scored, coverage)
