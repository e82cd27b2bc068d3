"""A view: a function from typed parameters to a sentence and charts, which pages, pins and reports all call."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial, wraps
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar, get_origin
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.routing import compile_path

from agentgauge.access.roles import Caller
from agentgauge.access.sharing import shared_result
from agentgauge.charts.frozen import Picture
from agentgauge.errors import BadInput
from agentgauge.store.database import Database
from agentgauge.store.memo import do_not_keep, is_provisional, remembered
from agentgauge.wording import quoted


@dataclass(frozen=True, slots=True)
class Refers:
    """Marks a parameter that names something with an id, which is what a pin stores.

    A node is one of the tree that the parameter `tree` names.
    """

    to: Literal["trees", "nodes", "variants", "rubrics", "runs", "sweeps", "saved_verdicts"]


TreeId = Annotated[int | None, Refers("trees")]
NodeName = Annotated[str | None, Refers("nodes")]
VariantName = Annotated[str | None, Refers("variants")]
VariantNames = Annotated[tuple[str, ...], Refers("variants")]


class ViewParameters(BaseModel):
    """What a view is asked to show. The fields are the keys of its page's query, and those of its `path`.

    `path` follows the project's own address. A tuple repeats its key, and a dict has the keys `FIELD.KEY`.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    path: ClassVar[str]

    @classmethod
    def of_request(cls, request: Request) -> Self:
        return cls._read(request.query_params, request.path_params)

    @classmethod
    def of_address(cls, path: str, query: str) -> Self | None:
        """Read a path that follows the project's address, and its query. None if it is another view's path."""
        found = compile_path(cls.path)[0].match(path)
        return found and cls._read(QueryParams(query), found.groupdict())

    @classmethod
    def _read(cls, query: QueryParams, in_path: Mapping[str, object]) -> Self:
        given: dict[str, Any] = {}
        for key, text in query.multi_items():
            name, dot, inner = key.partition(".")
            if not text or name not in cls.model_fields:
                continue
            shape = get_origin(cls.model_fields[name].annotation)
            if shape is dict and dot:
                given.setdefault(name, {})[inner] = text
            elif shape is tuple and not dot:
                given.setdefault(name, []).append(text)
            elif shape is not dict and not dot:
                given[name] = text
        try:
            return cls.model_validate({**given, **in_path})
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"]))
            raise BadInput(f"{key}: {fault['msg']}, not {quoted(fault['input'])}.", field=key) from None

    def but(self, **changes: object) -> Self:
        """A copy with some fields changed."""
        return self.model_copy(update=changes)

    def query(self) -> dict[str, object]:
        """The query that asks for these parameters, without those that are at their defaults."""
        query: dict[str, object] = {}
        for name, value in self.model_dump(
            exclude_defaults=True, exclude=set(compile_path(self.path)[2])
        ).items():
            if isinstance(value, dict):
                query |= {f"{name}.{key}": inner for key, inner in value.items()}
            else:
                query[name] = str(value).lower() if isinstance(value, bool) else value
        return query

    def address(self, project_id: int) -> str:
        """The path and query of the page that shows this."""
        path = f"/projects/{project_id}{compile_path(self.path)[1].format_map(dict(self))}"
        return f"{path}?{urlencode(self.query(), doseq=True)}".removesuffix("?")


class LazyCharts(Mapping[str, Picture]):
    """Charts that are drawn only when they are asked for."""

    def __init__(self, drawings: Mapping[str, Callable[[], Picture]]) -> None:
        self._plain = drawings
        self._drawings: Mapping[str, Callable[[], Picture]] = {
            chart: cache(draw) for chart, draw in drawings.items()
        }

    def share(self, db: Database) -> None:
        """Keep the pictures in the memo, which draws each once for all readers and counts its memory."""
        token = object()
        self._drawings = {
            chart: partial(remembered, db, (token, chart), draw, heavy=False)
            for chart, draw in self._plain.items()
        }

    def __getitem__(self, chart: str) -> Picture:
        return self._drawings[chart]()

    def __contains__(self, chart: object) -> bool:
        return chart in self._drawings

    def __iter__(self) -> Iterator[str]:
        return iter(self._drawings)

    def __len__(self) -> int:
        return len(self._drawings)


Asked = TypeVar("Asked", bound=ViewParameters)
Resolved_co = TypeVar("Resolved_co", bound=ViewParameters, covariant=True)


@dataclass(frozen=True, kw_only=True)
class ViewResult(Generic[Resolved_co]):
    """What a view shows. A view whose page needs more returns a subclass.

    `parameters` say what is really shown, with every default that depends on the data filled in. A pin stores
    them, and says that its subject has gone once the view answers with others. `narrowed` has them for each
    chart that is about less than the whole view, such as one agent.

    `charts` have their tables, and go by ids that pins store. `aliases` lead from a chart's place on the page,
    such as `curves-1`, to its id. `uses_ratings` keeps a frozen chart from raters who may not see every rating
    yet. `reasons` ask for the verdict behind the sentence, which is shared along with it. `waiting` says
    why charts are missing, where that will pass. A `provisional` result lacks older builds that are still being
    summed up.
    """

    parameters: Resolved_co
    sentence: str = ""
    charts: Mapping[str, Picture] = field(default_factory=dict)
    narrowed: Mapping[str, Resolved_co] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    uses_ratings: bool = True
    reasons: ViewParameters | None = None
    waiting: str = ""
    provisional: bool = False

    def parameters_of(self, chart: str | None) -> Resolved_co:
        """What a pin of that chart stores or, with no chart, a pin of the verdict."""
        return self.narrowed.get(chart or "", self.parameters)


Shown = TypeVar("Shown", bound=ViewResult[Any])
Show = Callable[[Database, Caller, int, Asked], Shown]


def shared(show: Show[Asked, Shown], *, by_role: bool = False) -> Show[Asked, Shown]:
    """Make a view's function compute once for all who ask for the same, on a page, a pin or the API.

    It is called for a reader who may not write, unless it shows editors more and so is shared `by_role`.
    """

    def computed(db: Database, project_id: int, asked: Asked, reader: Caller) -> Shown:
        result = show(db, reader, project_id, asked)
        if result.provisional:
            do_not_keep()
        if isinstance(result.charts, LazyCharts):
            result.charts.share(db)
        return replace(result, provisional=True) if is_provisional() else result

    @wraps(show)
    def show_shared(db: Database, caller: Caller, project_id: int, asked: Asked) -> Shown:
        compute = partial(computed, db, project_id, asked)
        return shared_result(db, caller, project_id, (show, repr(asked)), compute, by_role=by_role)

    return show_shared


@dataclass(frozen=True, slots=True)
class View(Generic[Asked]):
    """A view as `server.py` lists it. Pins store its `name`. `show` takes a project's id before the parameters."""

    name: str
    parameters: type[Asked]
    show: Callable[[Database, Caller, int, Asked], ViewResult[Asked]]
