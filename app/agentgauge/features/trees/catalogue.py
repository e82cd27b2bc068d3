"""A project's metrics as the starter sees them: what each means, and how it would be scored."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Text, cast, select

from agentgauge.access.roles import Caller
from agentgauge.features.ratings.rubrics import list_rubrics
from agentgauge.features.samples import older
from agentgauge.journal.figures import FIGURES
from agentgauge.journal.samples import PREFIX
from agentgauge.rating.samples import rating_metric
from agentgauge.records.estimates import WIN_RATE
from agentgauge.records.series import Metric
from agentgauge.scoring.starter.directions import Better, direction_in
from agentgauge.scoring.starter.doubts import is_named_as_result
from agentgauge.scoring.starter.names import short_names
from agentgauge.scoring.starter.screening import non_results, repeats
from agentgauge.scoring.starter.suggestions import COUNT, RATE, LeafSuggestion, Meaning, suggest
from agentgauge.store.database import Database
from agentgauge.store.tables.projects import VariantRow

MOST_SUGGESTED = 100


@dataclass(frozen=True, slots=True)
class Catalogue:
    """A project's metrics, with the `reasons` against some of them.

    The likeliest results come first. `ambiguous` names come from several sources.
    """

    project_id: int
    metrics: dict[str, Metric]
    reasons: dict[str, str]
    ambiguous: frozenset[str]

    @property
    def candidates(self) -> list[str]:
        return [name for name in self.metrics if name not in self.reasons]


def catalogue_of(db: Database, caller: Caller, project_id: int) -> Catalogue:
    found = older.metrics_of(db, caller, project_id=project_id)
    listed = found.all
    named: dict[str, Metric] = {}
    for metric in listed:
        named.setdefault(metric.name, metric)
    ambiguous = frozenset(metric.name for metric in listed if metric.source != named[metric.name].source)
    with db.read() as session:
        stated = select(cast(VariantRow.parameters, Text)).where(VariantRow.project_id == project_id)
        parameters = {name for each in session.scalars(stated.distinct()) for name in json.loads(each)}
    reasons = non_results(list(named.values()), parameters)
    reasons |= {metric.name: "Only older builds have it" for metric in found.older}
    likely = [metric for metric in named.values() if metric.name not in reasons]
    repeated = repeats([metric for metric in likely if metric.type != "category"])
    likely.sort(key=lambda m: (m.name in repeated, m.type == "category" and not is_named_as_result(m)))
    if len(likely) > MOST_SUGGESTED:
        likely.sort(key=lambda m: (m.name in repeated, m.source == "measurement", direction_in(m) is None))
        for metric in likely[MOST_SUGGESTED:]:
            reasons[metric.name] = repeated.get(metric.name, f"Past the first {MOST_SUGGESTED}")
    return Catalogue(project_id, {m.name: m for m in (*likely, *named.values())}, reasons, ambiguous)


def suggested(
    db: Database,
    caller: Caller,
    catalogue: Catalogue,
    names: Collection[str],
    chosen: Mapping[str, Better | None] | None = None,
) -> list[LeafSuggestion]:
    # Whether one metric is worth using depends on the other candidates, so they are always read too.
    read = dict.fromkeys([*catalogue.candidates, *names])
    evidence = older.gather_recent(db, caller, project_id=catalogue.project_id, metrics=read).evidence
    metrics = [catalogue.metrics[name] for name in read]
    known = meanings(db, caller, catalogue.project_id, metrics)
    found = suggest(metrics, evidence, catalogue.reasons, known, chosen)
    by_name = {suggestion.metric: suggestion for suggestion in found}
    return [by_name[name] for name in names]


def meanings(
    db: Database, caller: Caller, project_id: int, metrics: Collection[Metric]
) -> dict[str, Meaning]:
    """Say what the journals' figures and the ratings among `metrics` mean, in the words of their own pages."""
    known = {
        PREFIX + key: Meaning(figure.title, (0, 1) if key.endswith(("_share", "_coverage")) else None)
        for key, figure in FIGURES.items()
    }
    known["anytime.score"] = Meaning("Anytime score", (0, 1))
    shares = (m.name for m in metrics if m.source == "match" and m.name.split(".")[1] == WIN_RATE)
    known |= {name: Meaning(short_names([name])[name], (0, 1)) for name in shares}
    rubrics = [version.rubric for version in list_rubrics(db, caller, project_id=project_id)]
    names = {metric.name for metric in metrics}
    # A mean over the agents would be watered down by every bystander.
    counted = (name for name in names if name.startswith((COUNT, RATE)))
    known |= {name: Meaning(short_names([name])[name], over_agents="sum") for name in counted}
    several = sum(rating_metric(rubric, "E").name in names for rubric in rubrics) > 1
    for rubric in rubrics:
        title = f"{rubric.name} rating" if several else "Rating"
        known[rating_metric(rubric, "E").name] = Meaning(title, _rounded(*rubric.e_range))
        for criterion in rubric.criteria:
            if scale := criterion.scale:
                meaning = Meaning(criterion.title, (scale.lowest, scale.highest))
                known[rating_metric(rubric, criterion.key).name] = meaning
    return {m.name: known[m.name] for m in metrics if m.source != "measurement" and m.name in known}


def _rounded(low: float, high: float) -> tuple[float, float] | None:
    """Round a range's ends, since sums of weights come out as 3.9000000000000004."""
    return (round(low, 10), round(high, 10)) if low < high else None
