"""Finding what a pin shows: from a page's address when it is made, and from its stored ids ever after."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any
from urllib.parse import unquote

from pydantic import ValidationError

from agentgauge.access.roles import Caller
from agentgauge.charts.frozen import Picture
from agentgauge.errors import BadInput, Conflict, NotFound, Refusal
from agentgauge.features.dashboards.pins import Kind, NewPin, Width
from agentgauge.features.dashboards.subjects import PinSubject, ids_by_name
from agentgauge.features.trees import trees
from agentgauge.features.verdicts.views import VerdictParameters, VerdictResult
from agentgauge.store.database import Database
from agentgauge.store.lengths import LONGEST_NAME
from agentgauge.web.views import Refers, View, ViewParameters, ViewResult
from agentgauge.wording import listing, quoted

_LONGEST_ADDRESS = 8000

SUMMING_UP = "Older builds are still being summed up"


@dataclass(frozen=True, slots=True)
class PinSource:
    """One chart of a view's result or, with no `subject.chart`, its verdict."""

    subject: PinSubject
    result: ViewResult[Any]

    @property
    def verdict(self) -> VerdictResult | None:
        return self.result if self.subject.chart is None and isinstance(self.result, VerdictResult) else None

    @property
    def picture(self) -> Picture | None:
        """The chart, which for a verdict is its ranking."""
        return self.result.charts.get(self.subject.chart or "ranking-chart")

    @property
    def title(self) -> str:
        """What its pin is called, unless the maker says otherwise."""
        own = self.verdict.title if self.verdict else self.result.charts[self.subject.chart or ""].chart.title
        return own[:LONGEST_NAME]

    @property
    def is_saved(self) -> bool:
        return isinstance(self.result, VerdictResult) and self.result.saved is not None

    def pin(self, *, frozen: bool = False, title: str = "", note: str = "", width: Width = "full") -> NewPin:
        kind: Kind = "verdict" if self.verdict else "chart"
        title = title.strip() or self.title
        is_default = title == self.title and not frozen
        new = NewPin(kind, title, note, width, self.subject, self.result.uses_ratings, is_default)
        if self.verdict is None:
            if frozen and self.result.provisional:
                raise Conflict(
                    f"{SUMMING_UP}, so this chart may still change. Freeze it in a few minutes, or pin it live."
                )
            return replace(new, picture=self.picture) if frozen else new
        if self.verdict.saved:
            return replace(new, verdict=self.verdict.saved.id)
        return replace(new, verdict=self.result.parameters.question) if frozen else new


class ProjectViews:
    """The views of one project, for a caller who may only read it. Each result and each list of ids is read once."""

    def __init__(self, db: Database, caller: Caller, project_id: int, views: Sequence[View[Any]]) -> None:
        self._db, self._project_id = db, project_id
        self._views: Sequence[View[ViewParameters]] = views
        self._reader = replace(caller, only_project=project_id, read_only=True)
        self._results: dict[str, ViewResult[Any]] = {}
        self._tree = cache(partial(trees.get, db, self._reader, project_id=project_id))
        self._ids_by_name = cache(partial(ids_by_name, db, self._reader, project_id=project_id))

    def read(self, address: str | None) -> ViewParameters:
        """The parameters in the address of one of the project's pages, by default the Verdict page."""
        if not address:
            return VerdictParameters()
        path, _, query = address.partition("#")[0].partition("?")
        home, path = f"/projects/{self._project_id}", unquote(path).rstrip("/")
        if path.startswith(home) and len(address) <= _LONGEST_ADDRESS and address.isprintable():
            for view in self._views:
                if parameters := view.parameters.of_address(path.removeprefix(home), query):
                    return parameters
        raise BadInput(
            f"{quoted(address)} is not a page of this project that can be pinned from.",
            hint=f'Give a path such as "{home}/history".',
            field="address",
        )

    def at(self, address: str | None, chart: str | None) -> PinSource:
        return self.source(self.read(address), chart)

    def show(self, parameters: ViewParameters) -> ViewResult[Any]:
        view = self._view_of(parameters)
        key = json.dumps([view.name, parameters.model_dump()])
        if key not in self._results:
            self._results[key] = view.show(self._db, self._reader, self._project_id, parameters)
        return self._results[key]

    def source(self, parameters: ViewParameters, chart: str | None = None) -> PinSource:
        """That chart of the view or, with no `chart`, its verdict, as it would be pinned."""
        result = self.show(parameters)
        if chart is None and not isinstance(result, VerdictResult):
            raise BadInput("That page shows no verdict now.", field="address")
        if chart is not None and (chart := result.aliases.get(chart, chart)) not in result.charts:
            others = f"It has {listing(map(quoted, result.charts), 20)}." if result.charts else ""
            raise BadInput(f"That page has no chart {quoted(chart)} now.", hint=others, field="chart")
        stored = self._with_ids(result.parameters_of(chart))
        return PinSource(PinSubject(self._view_of(parameters).name, stored, chart), result)

    def pinned(self, subject: PinSubject) -> PinSource:
        """What was pinned, on today's data. It is not found if the view would show anything else in its place."""
        asked = self._with_names(subject)
        result = self.show(asked)
        if result.parameters_of(subject.chart) != asked or subject.chart not in (None, *result.charts):
            raise _missing(result)
        return PinSource(subject, result)

    def resolved(self, subject: PinSubject, title: str) -> PinSource | None:
        """Fill in the defaults of a pin that was stored as an address. None if what it showed has gone.

        The view must keep all that the address asked for, unless the title shows that it fell back even then.
        """
        asked = self._with_names(subject)
        result = self.show(asked)
        chart = subject.chart and result.aliases.get(subject.chart, subject.chart)
        shown = (dict(result.parameters), dict(result.parameters_of(chart)))
        is_kept = all(any(each[key] == getattr(asked, key) for each in shown) for key in subject.parameters)
        if chart not in (None, *result.charts) or not (is_kept or self.source(asked, chart).title == title):
            if result.waiting or result.provisional:
                raise _missing(result)
            return None
        return self.source(asked, chart)

    def address(self, subject: PinSubject | None) -> str | None:
        """The page that shows the subject, by today's names. None for a note, and where the subject has gone."""
        try:
            return None if subject is None else self._with_names(subject).address(self._project_id)
        except NotFound:
            return None

    def _view_of(self, parameters: ViewParameters) -> View[Any]:
        return next(view for view in self._views if view.parameters is type(parameters))

    def _with_ids(self, parameters: ViewParameters) -> dict[str, Any]:
        stored = parameters.model_dump(mode="json", exclude_none=True)
        for key, table in _references(type(parameters), stored):
            ids = self._ids(table, dict(parameters))
            stored[key] = {table: stored[key] if ids is None else _each(stored[key], ids)}
        return stored

    def _with_names(self, subject: PinSubject) -> ViewParameters:
        view = next((view for view in self._views if view.name == subject.view), None)
        if view is None:
            raise NotFound("Its page cannot be pinned from.")
        tables = dict(_references(view.parameters, subject.parameters))
        values = {
            key: value[tables[key]] if key in tables else value for key, value in subject.parameters.items()
        }
        for key, table in tables.items():
            if (ids := self._ids(table, values)) is not None:
                names = {str(id_): name for name, id_ in ids.items()}
                try:
                    values[key] = _each(values[key], names)
                except KeyError:
                    cause = f"A {table.removesuffix('s')} that it showed has been removed."
                    raise NotFound(cause, hint="An editor can remove this pin under Arrange.") from None
        try:
            return view.parameters.model_validate(values)
        except ValidationError:
            raise NotFound("Its page no longer offers the choices that it was pinned with.") from None

    def _ids(self, table: str, values: Mapping[str, Any]) -> Mapping[str, int] | None:
        """The ids by their names, or None for a table whose rows the parameters give by id."""
        if table == "nodes":
            return self._tree(tree_id=values.get("tree", 0), version=values.get("version")).node_ids
        return self._ids_by_name(table=table)


def _missing(result: ViewResult[Any]) -> Refusal:
    """Say why a view's result lacks what was pinned."""
    if result.waiting or result.provisional:
        return Conflict(result.waiting or f"{SUMMING_UP}.")
    return NotFound("The project no longer has the data that it was drawn from.")


def _references(kind: type[ViewParameters], values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each key that has a value which refers to something, with that thing's table."""
    for key, field in kind.model_fields.items():
        if values.get(key):
            yield from ((key, mark.to) for mark in field.metadata if isinstance(mark, Refers))


def _each(value: Any, others: Mapping[str, Any]) -> Any:
    """Look up a value, each item of a list, or each key of a dict."""
    if isinstance(value, dict):
        return {str(others[key]): inner for key, inner in value.items()}
    return [others[str(item)] for item in value] if isinstance(value, list) else others[str(value)]
