"""Pins hold a view and its parameters by id, and a dashboard's changes are entries of the activity log.

An address names variants and nodes by name, and leaves much to defaults. Each is read as it was meant when the
pin was made, as far as the logs and the pin's title tell. The server fills in what only a view can work out.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

# No row and no node has this id, so a pin that holds it says that its subject has gone.
_GONE = -1

# For each page's path: its view, and the keys of its query that the view reads.
_VIEWS = {
    "": ("overview", ""),
    "verdict": ("verdict", "tree version node leaf variant running first second all_variants weight drawn"),
    r"verdicts/(?P<verdict_id>\d+)": ("saved_verdict", "drawn"),
    "history": ("history", "tree node scenario"),
    "ratings": ("ratings", "rubric version"),
    "metrics": ("metric", "metric variant scenario run by agent over_agents order offset"),
    "metrics/heatmap": ("heatmap", "show over_steps over_agents x y tree"),
    r"journals/(?P<run_id>\d+)": ("journal", "kind curves"),
    r"sweeps/(?P<sweep_id>\d+)": (
        "sweep",
        "view side agents entropy target_score observation_cost communication_cost cost_per",
    ),
    r"trees/(?P<tree>\d+)": ("scale", "version node"),
}
_IDS = {
    "tree": "trees",
    "run": "runs",
    "run_id": "runs",
    "sweep_id": "sweeps",
    "verdict_id": "saved_verdicts",
}

_CURVES = re.compile(r"(?:The game|(?P<agent>.+)): (?P<kind>feature|emotion|affection)s(?: for .+)?")

_CHOSE = 'made the project open on the tree "'

_TYPES = {"document": sa.JSON(), "node_ids": sa.JSON(), "parameters": sa.JSON(none_as_null=True)}


def upgrade() -> None:
    with op.batch_alter_table("pins") as batch:
        batch.add_column(sa.Column("view", sa.Text(), nullable=True))
        batch.add_column(sa.Column("parameters", sa.JSON(), nullable=True))
        for flag in ("resolved", "uses_ratings"):
            batch.add_column(sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.true()))
        batch.add_column(sa.Column("default_title", sa.Boolean(), nullable=False, server_default=sa.false()))
    _read_addresses()
    with op.batch_alter_table("pins") as batch:
        batch.drop_index(op.f("ix_pins_saved_verdict_id"))
        batch.drop_column("saved_verdict_id")
        batch.drop_column("page")
    _merge_changes()
    _never_reuse_ids()


def _table(name: str, columns: str) -> Any:
    def typed(column: str) -> sa.ColumnClause[Any]:
        return sa.column(column, sa.DateTime() if column.endswith("_at") else _TYPES.get(column))

    return sa.table(name, *map(typed, columns.split()))


def _rows(query: Any) -> list[Any]:
    return list(op.get_bind().execute(query))


def _read_addresses() -> None:
    old = "id project_id dashboard_id title page chart saved_verdict_id frozen_at"
    pins = _table("pins", f"{old} view parameters resolved uses_ratings")
    changes = _table("dashboard_changes", "id dashboard_id deed created_at")
    moments = defaultdict(list)
    for change in _rows(changes.select().where(changes.c.deed.like("pinned %")).order_by(changes.c.id)):
        moments[change.dashboard_id].append(change.created_at)
    # Each pin has one such change. Where pins were purged, the others count as made no earlier than they were.
    for pin in _rows(pins.select().order_by(pins.c.id.desc())):
        made_at = (moments[pin.dashboard_id] or [datetime.now(UTC).replace(tzinfo=None)]).pop()
        page = pin.page if pin.saved_verdict_id is None else f"verdicts/{pin.saved_verdict_id}"
        if page is not None:
            view, parameters = _subject(page, pin, _Past(pin.project_id, made_at))
            values: dict[str, Any] = {"resolved": pin.frozen_at is not None}
            values["uses_ratings"] = _may_use_ratings(view, parameters)
            # A journal's curves went by their place, which passed to another agent as others joined.
            if (
                view == "journal"
                and pin.chart.startswith("curves")
                and (titled := _CURVES.fullmatch(pin.title))
            ):
                parameters["curves"] = agent = titled["agent"] or ""
                values["chart"] = f"curves-{titled['kind']}-{quote(agent, safe='')}"
            op.execute(pins.update().filter_by(id=pin.id).values(view=view, parameters=parameters, **values))


def _may_use_ratings(view: str, parameters: dict[str, Any]) -> bool:
    metric = parameters.get("metric") or parameters.get("show", "").removeprefix("metric:")
    return metric.startswith("rating.") if metric else view not in ("journal", "sweep")


def _subject(page: str, pin: Any, past: "_Past") -> tuple[str, dict[str, Any]]:
    """The view at a page's address and its parameters, with `{table: id}` for whatever has an id."""
    view, pairs = _parsed(page)
    given: dict[str, Any] = {key: text for key, text in pairs if "." not in key}
    if pin.chart != "icicle":
        given.pop("drawn", None)
    given = _defaults(view, given, pin, past) | given
    for key in given.keys() & {*_IDS, "version"}:
        given[key] = {_IDS[key]: _number(given[key])} if key in _IDS else _number(given[key])
    if view == "ratings":
        given["rubric"] = past.rubric(given.get("rubric"))
    if given.get("show", "").startswith("node:"):
        given["node"] = given.pop("show").removeprefix("node:")
    if "show" in given:
        given.pop("tree", None)
    if view != "saved_verdict":
        given |= _named(given, pairs, past)
    return view, {key: value for key, value in given.items() if value is not None}


def _defaults(view: str, given: dict[str, Any], pin: Any, past: "_Past") -> dict[str, str]:
    """What the address left unsaid, as it stood when the pin was made. A chart's own title tells it best."""
    found = {}
    tree = past.tree()
    if tree and view in ("overview", "verdict", "history", "heatmap"):
        found["tree"] = str(tree.id)
    if view in ("metric", "heatmap"):
        measured = past.metrics(given.get("run"))
        titled = [name for name in measured if pin.title.startswith(f"{name} by ")]
        read = [name for name in _metrics_under(tree.document["root"]) if name in measured] if tree else []
        metric = max(titled, key=len, default=None) or next(iter(read), None)
        if metric and view == "metric":
            found["metric"] = metric
        elif metric and not (tree or "tree" in given):
            found["show"] = f"metric:{metric}"
    drawn = re.fullmatch("Weights and scores of (.+)", pin.title)
    if view == "verdict" and pin.chart == "icicle" and drawn and past.variant(drawn[1]) != _GONE:
        found["drawn"] = drawn[1]
    return found


def _number(text: str) -> int:
    return int(text) if re.fullmatch(r"\d{1,9}", text) else _GONE


def _metrics_under(node: dict[str, Any]) -> list[str]:
    return [
        node.get("metric", ""),
        *(name for child in node.get("children", ()) for name in _metrics_under(child)),
    ]


def _parsed(page: str) -> tuple[str, list[tuple[str, str]]]:
    """A page's view, and what its path and its query say to that view."""
    path, _, query = page.partition("?")
    for pattern, (view, keys) in _VIEWS.items():
        if found := re.fullmatch(pattern, unquote(path).rstrip("/")):
            pairs = [(key, text) for key, text in parse_qsl(query) if key.partition(".")[0] in keys.split()]
            return view, [*pairs, *found.groupdict().items()]
    return "unknown", []


def _named(given: dict[str, Any], pairs: list[tuple[str, str]], past: "_Past") -> dict[str, Any]:
    """The ids of the variants and nodes that an address names."""

    def node(name: str) -> int:
        return past.node((given.get("tree") or {}).get("trees", _GONE), name, given.get("version"))

    ids: dict[str, dict[str, Any]] = {
        "node": {"nodes": node(given["node"]) if "node" in given else None},
        "leaf": {"nodes": [node(name) for key, name in pairs if key == "leaf"]},
        "weight": {"nodes": {node(key[7:]): text for key, text in pairs if key.startswith("weight.")}},
        "variant": {"variants": [past.variant(name) for key, name in pairs if key == "variant"]},
        **{
            key: {"variants": past.variant(given[key])} for key in given.keys() & {"first", "second", "drawn"}
        },
    }
    return {
        key: None if next(iter(value.values())) in (None, [], {}) else value for key, value in ids.items()
    }


@dataclass(frozen=True)
class _Past:
    """What names and defaults meant in a project at the moment when a pin was made."""

    project_id: int
    moment: datetime

    def tree(self) -> Any:
        """The id and the document of the tree that the project opened on, if it had one."""
        trees = _table("trees", "id project_id chosen_at deleted_at")
        versions = _table("tree_versions", "tree_id version document created_at")
        activity = _table("activity", "project_id deed created_at")
        query = (
            sa.select(trees.c.id, trees.c.chosen_at, versions.c.document, versions.c.created_at)
            .join(versions, versions.c.tree_id == trees.c.id)
            .where(trees.c.project_id == self.project_id, versions.c.created_at <= self.moment)
            .where(trees.c.deleted_at.is_(None) | (trees.c.deleted_at > self.moment))
        )
        saved = defaultdict(list)
        for version in _rows(query.order_by(versions.c.version)):
            saved[version.id].append(version)
        log = (
            activity.select().filter_by(project_id=self.project_id).where(activity.c.deed.startswith(_CHOSE))
        )
        choices = _rows(log.where(activity.c.created_at <= self.moment))

        def chosen_at(own: list[Any]) -> Any:
            """A tree's row holds only the last time that it was chosen, and the log has the earlier ones."""
            if own[0].chosen_at <= self.moment:
                return own[0].chosen_at
            deeds = tuple(_CHOSE + f'{version.document["name"]}"'[:79] for version in own)
            return max(
                [own[0].created_at, *(each.created_at for each in choices if each.deed.startswith(deeds))]
            )

        return max(saved.values(), key=lambda own: (chosen_at(own), own[0].id), default=[None])[-1]

    def node(self, tree_id: int, name: str, version: int | None) -> int:
        """The node that had the name in that version, else at the moment, else last."""
        versions = _table("tree_versions", "tree_id version node_ids created_at")
        named = [row for row in _rows(versions.select().filter_by(tree_id=tree_id)) if name in row.node_ids]
        named.sort(key=lambda row: (row.version == version, row.created_at <= self.moment, row.version))
        return int(named[-1].node_ids[name]) if named else _GONE

    def variant(self, name: str) -> int:
        """The variant that has the name, unless another has been renamed from it since."""
        variants = _table("variants", "id project_id name")
        former = _table("former_names", "variant_id project_id name")
        activity = _table("activity", "project_id deed created_at")
        holder, earlier = (
            op.get_bind().scalar(sa.select(column).filter_by(project_id=self.project_id, name=name))
            for column in (variants.c.id, former.c.variant_id)
        )
        renamings = activity.select().where(
            activity.c.project_id == self.project_id,
            activity.c.created_at > self.moment,
            activity.c.deed.startswith(f'changed the variant "{name}": its name', autoescape=True),
        )
        return int((earlier if _rows(renamings) else None) or holder or earlier or _GONE)

    def rubric(self, key: str | None) -> dict[str, int] | None:
        """The rubric of that key, else the one last rated with."""
        rubrics = _table("rubrics", "id project_id key")
        ratings = _table("ratings", "rubric_id submitted_at deleted_at")
        query = sa.select(rubrics.c.id).where(rubrics.c.project_id == self.project_id)
        if key is not None:
            return {"rubrics": op.get_bind().scalar(query.where(rubrics.c.key == key)) or _GONE}
        query = (
            query.join(ratings, ratings.c.rubric_id == rubrics.c.id)
            .where(ratings.c.submitted_at <= self.moment)
            .where(ratings.c.deleted_at.is_(None) | (ratings.c.deleted_at > self.moment))
            .order_by(ratings.c.submitted_at.desc())
        )
        return next(({"rubrics": row.id} for row in _rows(query.limit(1))), None)

    def metrics(self, run: str | None) -> list[str]:
        """The metrics of the runs that had begun, or of that one run."""
        series, runs = _table("series", "run_id metric"), _table("runs", "id project_id created_at")
        query = sa.select(series.c.metric).join(runs, series.c.run_id == runs.c.id).distinct()
        query = query.where(runs.c.project_id == self.project_id, runs.c.created_at <= self.moment)
        return [row.metric for row in _rows(query.where(runs.c.id == _number(run)) if run else query)]


def _merge_changes() -> None:
    """Each change was written together with an entry of the activity log, which takes over its words."""
    with op.batch_alter_table("activity") as batch:
        batch.add_column(sa.Column("dashboard_id", sa.Integer(), nullable=True))
        batch.add_column(sa.Column("dashboard_deed", sa.Text(), nullable=True))
        batch.create_foreign_key(
            op.f("fk_activity_dashboard_id"), "dashboards", ["dashboard_id"], ["id"], ondelete="SET NULL"
        )
        batch.create_index(op.f("ix_activity_dashboard_id"), ["dashboard_id"])
    activity = _table("activity", "id project_id author deed created_at dashboard_id dashboard_deed")
    changes = _table("dashboard_changes", "id dashboard_id author deed created_at")
    boards = _table("dashboards", "id project_id")
    query = sa.select(changes, boards.c.project_id).join(boards, boards.c.id == changes.c.dashboard_id)
    minute = timedelta(minutes=1)
    for change in _rows(query.order_by(changes.c.id)):
        same = {"project_id": change.project_id, "author": change.author}
        start = change.deed.removesuffix("this dashboard")
        twins = activity.select().filter_by(**same, dashboard_id=None)
        twins = twins.where(
            activity.c.deed.startswith(f"{start}the dashboard ", autoescape=True),
            activity.c.created_at.between(change.created_at - minute, change.created_at + minute),
        )
        twin = min(_rows(twins), key=lambda row: abs(row.created_at - change.created_at), default=None)
        own = {"dashboard_id": change.dashboard_id, "dashboard_deed": change.deed}
        if twin is None:
            op.execute(
                activity.insert().values(
                    **same, **own, deed=f"{start}a dashboard", created_at=change.created_at
                )
            )
        else:
            op.execute(activity.update().filter_by(id=twin.id).values(**own))
    op.drop_table("dashboard_changes")


def _never_reuse_ids() -> None:
    """SQLite would give a purged row's id to the next one, and pins would follow it."""
    if op.get_bind().dialect.name == "sqlite":
        for table in ("variants", "rubrics"):
            with op.batch_alter_table(table, recreate="always", table_kwargs={"sqlite_autoincrement": True}):
                pass
