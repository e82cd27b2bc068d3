"""A metric's standing in each variant, and its curves by variant, by run and by agent."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np

from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.metrics.selection import MetricSelection, SelectedSeries, chosen_series
from agentgauge.features.metrics.sketches import sketches_of, summaries_of
from agentgauge.features.runs import runs as stored_runs
from agentgauge.features.samples import older, samples
from agentgauge.features.samples.windows import roster_of
from agentgauge.records.samples import Evidence, Reduction, Samples, Unit
from agentgauge.records.series import Metric, Series
from agentgauge.scoring.design.design import design_of
from agentgauge.scoring.series.curves import Curve, SeriesSummary, Sketch, band, sketch
from agentgauge.scoring.verdicts.one_metric import MetricStanding, finding, standings
from agentgauge.store import series as stored_series
from agentgauge.store.database import Database
from agentgauge.store.paging import Page, Window, slice_of
from agentgauge.wording import count, listing, nearest, number, quoted

T = TypeVar("T")
By = Literal["variant", "run", "agent"]
# Which variants come first, where a page cannot hold them all.
Order = Literal["newest", "highest", "lowest"]


@dataclass(frozen=True, slots=True)
class MetricOverview:
    """Where a metric ends in each variant.

    `running` counts the runs that have not ended, whose latest values are among the standings.
    """

    metric: Metric
    finding: str
    standings: list[MetricStanding]
    running: int
    warnings: list[str]


@dataclass(frozen=True, slots=True, eq=False)
class MetricRuns:
    """A metric's summary, with the runs whose curves can be drawn.

    `runs` is empty where there is nothing to draw along steps, as for a category or a rating.
    """

    summary: MetricOverview
    runs: list[tuple[SelectedSeries, SeriesSummary]]
    over_agents: str

    @property
    def attempt(self) -> str:
        """The word for what gives one value of this metric."""
        return {"rating": "rater", "anytime": "repeat"}.get(self.summary.metric.source, "run")

    @property
    def stepped(self) -> bool:
        return any(summary.stepped for _, summary in self.runs)

    @property
    def has_lines(self) -> bool:
        return _has_lines(self.runs)

    @property
    def with_agents(self) -> list[Unit]:
        return [each.unit for each, summary in self.runs if summary.agents]


def load(db: Database, caller: Caller, *, project_id: int, selection: MetricSelection) -> MetricRuns:
    with db.read() as session:
        chosen = chosen_series(session, caller, project_id, selection)
    numeric = [each for each in chosen if each.metric.type != "category"]
    if not chosen:
        metric = known_metric(db, caller, project_id=project_id, name=selection.metric)
    else:
        metrics = [each.metric for each in numeric or chosen]
        metric = next((each for each in metrics if each.unit), metrics[0])
    if any(each.points > 1 for each in numeric):
        runs = list(zip(numeric, summaries_of(db, numeric, selection.over_agents), strict=True))
        found = standings(metric, _ends(metric, runs))
    else:
        runs, evidence = [], _evidence(db, caller, project_id, selection, metric)
        found = standings(metric, evidence, selection.over_agents)
    told = found
    if selection.run_id is not None and chosen:
        told = [replace(each, variant=f"{quoted(chosen[0].unit.name)} of {each.variant}") for each in found]
    sentence = finding(metric, told, at_the_end=_has_lines(runs))
    running = sum(each.unit.state == "running" for each in chosen)
    return MetricRuns(
        MetricOverview(metric, sentence, found, running, _warnings(chosen, runs)), runs, selection.over_agents
    )


def known_metric(db: Database, caller: Caller, *, project_id: int, name: str) -> Metric:
    metrics = older.metrics_of(db, caller, project_id=project_id).sampled
    for metric in metrics:
        if metric.name == name:
            return metric
    hint = nearest(name, (metric.name for metric in metrics))
    raise NotFound(f"This project has no metric {quoted(name)}.", hint=hint, field="metric")


def standings_page(measured: MetricRuns, window: Window, order: Order) -> Page[MetricStanding]:
    """Take a page of the variants' standings. Those without a value come last."""
    found = measured.summary.standings
    if order == "newest":
        return _newest(found, window)
    sign = -1 if order == "highest" else 1
    return slice_of(sorted(found, key=lambda each: (each.mean is None, sign * (each.mean or 0))), window)


def curves(
    db: Database,
    measured: MetricRuns,
    *,
    by: By,
    window: Window,
    agent: str | None = None,
    order: Order = "newest",
) -> Page[Curve]:
    if by == "agent":
        return _by_agent(db, measured, window, agent)
    return _by_run(db, measured, window) if by == "run" else _by_variant(db, measured, window, order)


def _by_variant(db: Database, measured: MetricRuns, window: Window, order: Order) -> Page[Curve]:
    """Make a page of the variants' curves. A variant of one run is that run's own line."""
    grouped = defaultdict(list)
    for each, _ in measured.runs:
        grouped[each.unit.variant].append(each)
    if order == "newest":
        page = _newest(list(grouped), window)
    else:
        ranked = standings_page(measured, Window(len(grouped)), order).items
        page = slice_of([each.variant for each in ranked if each.variant in grouped], window)
    return page.holding(_of_variant(db, name, grouped[name], measured.over_agents) for name in page.items)


def _by_run(db: Database, measured: MetricRuns, window: Window) -> Page[Curve]:
    page = _newest([each for each, _ in measured.runs], window)
    sketched = zip(page.items, sketches_of(db, page.items, measured.over_agents), strict=True)
    return page.holding(_line(each.unit.name, each, drawn) for each, drawn in sketched)


def _by_agent(db: Database, measured: MetricRuns, window: Window, agent: str | None) -> Page[Curve]:
    """Make the curves of the only run's agents, in the order in which they first reported, or of the one named."""
    if len(measured.runs) != 1:
        raise BadInput(
            "Curves by agent are those of one run that has this metric. Choose the run.", field="run"
        )
    ((run, _),) = measured.runs
    with db.read() as session:
        ((_, series),) = stored_series.load(session, [run.series_id])
    if agent is not None and agent not in series.agents:
        message = f"No agent {quoted(agent)} reported {quoted(run.metric.name)} in this run."
        raise NotFound(message, hint=nearest(agent, series.agents), field="agent")
    page = slice_of([code for code, name in enumerate(series.agents) if agent in (None, name)], window)
    lines = [_line(name, run, sketch(points)[0]) for name, points in _of_agents(series, page.items)]
    return page.holding(lines)


def _of_agents(series: Series, codes: list[int]) -> Iterator[tuple[str, Series]]:
    """Split a series by agent. `codes` are consecutive, so one pass over a crowd's points finds the few that matter."""
    if codes and series.agent_codes is not None:
        near = np.flatnonzero((series.agent_codes >= codes[0]) & (series.agent_codes <= codes[-1]))
        for code in codes:
            if len(own := near[series.agent_codes[near] == code]):
                yield series.agents[code], replace(series.take(own), agent_codes=None)


def _newest(items: list[T], window: Window) -> Page[T]:
    """Take a page from the end of a list that is oldest first, and keep it in that order."""
    page = slice_of(items[::-1], window)
    return replace(page, items=page.items[::-1])


def _has_lines(runs: Sequence[tuple[SelectedSeries, SeriesSummary]]) -> bool:
    """Whether any run reported more than once, however many agents it has."""
    return any(summary.is_line for _, summary in runs)


def _line(name: str, run: SelectedSeries, drawn: Sketch) -> Curve:
    return Curve(name, run.unit.variant, int(run.unit.key), *drawn.line(), drawn.thinned)


def _of_variant(db: Database, name: str, runs: Sequence[SelectedSeries], over_agents: str) -> Curve:
    by_unit = {each.unit: each for each in runs}
    design = design_of(Evidence((name,), []), by_unit, running=True)
    sketches = sketches_of(db, [by_unit[attempt] for attempt in design.attempts], over_agents)
    if len(sketches) == 1:
        return Curve(name, name, None, *sketches[0].line(), sketches[0].thinned)
    together = band(sketches, design.scenario, design.unit)
    kept = all(not drawn.thinned and np.isin(drawn.buckets[0], together.steps).all() for drawn in sketches)
    return Curve(name, name, None, together.steps, together.mean, not kept, together)


def _ends(metric: Metric, runs: Sequence[tuple[SelectedSeries, SeriesSummary]]) -> Evidence:
    """Take each curve's last value as its run's sample.

    Reducing the whole series for that would take many times as long.
    """
    ends = [Samples(each.unit, metric, Reduction.of({None: summary.last})) for each, summary in runs]
    return Evidence(tuple(dict.fromkeys(each.unit.variant for each in ends)), ends)


def _evidence(
    db: Database, caller: Caller, project_id: int, selection: MetricSelection, metric: Metric
) -> Evidence:
    names = selection.variants or selection.builds
    if selection.run_id is not None:
        names = (stored_runs.get(db, caller, run_id=selection.run_id).variant,)
    elif names is None:
        names = roster_of(db, project_id).counted
    whole = samples.gather(db, caller, project_id=project_id, metrics=[metric.name], variants=names)
    kept = [
        Samples(each.unit, metric, each.reduction)
        for each in whole.samples
        if (each.metric.type == "category") == (metric.type == "category")
        and each.metric.source == metric.source
        and selection.scenario in (None, each.unit.scenario)
        and (selection.run_id is None or (each.unit.kind, each.unit.key) == ("run", str(selection.run_id)))
    ]
    return Evidence(whole.variants, kept)


def _warnings(
    chosen: Sequence[SelectedSeries], runs: Sequence[tuple[SelectedSeries, SeriesSummary]]
) -> list[str]:
    warnings = list(dict.fromkeys(each.metric.misfit for each in chosen if each.metric.misfit))
    if len(units := {each.metric.unit for each in chosen if each.metric.unit}) > 1:
        warnings.append(f"These runs report it in different units: {listing(map(quoted, sorted(units)))}.")
    if 0 < (texts := sum(each.metric.type == "category" for each in chosen)) < len(chosen):
        warnings.append(f"It is text in {count(texts, 'run')}, not shown here.")
    if len({summary.stepped for _, summary in runs}) > 1:
        warnings.append("Some of these runs give no steps, so their values are drawn at 1, 2, 3 and so on.")
    for each, summary in runs:
        if summary.first_gap is not None:
            warnings.append(
                f"The run {quoted(each.unit.name)} of {quoted(each.unit.variant)} has "
                f"{count(summary.not_finite, 'NaN or infinite value')}, from step {number(summary.first_gap, 15)} on."
            )
    return warnings
