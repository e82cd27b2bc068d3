"""Says which stamps a change to each table renews. Every table is either watched or listed as unwatched."""

from dataclasses import dataclass

from agentgauge.store.tables.stamps import EVERY_VARIANT, MATCHES, NO_VARIANT


@dataclass(frozen=True, slots=True)
class Watch:
    """Renews stamps when a row of `table` comes, goes or changes.

    Each of `subjects` is a query for pairs of a project and a subject, in which `{row}` is the row. A change counts
    if it is to one of the columns in `only` or, without those, to any that is not `ignored`.
    """

    table: str
    subjects: tuple[str, ...]
    ignored: tuple[str, ...] = ()
    only: tuple[str, ...] = ()


def _project(subject: object, project: str = "{row}.project_id") -> str:
    # A row that goes because its project does must leave no stamp behind.
    return f"SELECT id, {subject} FROM projects WHERE id = {project}"


def _owner(table: str, column: str, subject: int = NO_VARIANT) -> str:
    return _project(subject, f"(SELECT project_id FROM {table} WHERE id = {{row}}.{column})")


def _variants(rows: str, condition: str) -> str:
    """Select the variants of the rows that are called `r`."""
    return f"SELECT p.id, r.variant_id FROM {rows} JOIN projects p ON p.id = r.project_id WHERE {condition}"


def _run(column: str) -> str:
    # A run renews its own stamps when it comes into view.
    return _variants("runs r", f"r.id = {{row}}.{column} AND NOT r.hidden")


def _runs_above(column: str) -> str:
    return _variants("nestings n JOIN runs r ON r.id = n.ancestor_id", f"n.run_id = {{row}}.{column}")


_PROJECT = (_project(NO_VARIANT),)
_EVERY_VARIANT = (_project(EVERY_VARIANT),)
_MATCHES = (_project(MATCHES),)
_VARIANT = (_project("{row}.variant_id"),)
_RUN = (_run("run_id"),)
_RUNS_BELOW = _variants("nestings n JOIN runs r ON r.id = n.run_id", "n.ancestor_id = {row}.id")
_HAS_PLAYED = "EXISTS (SELECT 1 FROM match_players WHERE variant_id = {row}.id)"

WATCHES = (
    Watch("projects", (_project(NO_VARIANT, "{row}.id"),)),
    Watch("users", (f"SELECT id, {NO_VARIANT} FROM projects WHERE true",), only=("name", "is_admin")),
    Watch("members", _PROJECT),
    Watch("variants", _PROJECT),
    Watch("variants", (_project("{row}.id"),), only=("name", "parameters", "left_out", "hidden")),
    Watch("former_names", _PROJECT),
    # What counts of a run depends on the runs that it is nested in and those nested in it, in whatever variant.
    Watch("runs", (*_VARIANT, _runs_above("id"), _RUNS_BELOW), ignored=("seen_at",)),
    Watch("nestings", (*_RUN, _run("ancestor_id"))),
    Watch("series", (*_RUN, _runs_above("run_id")), ignored=("reduction", "loose")),
    Watch("journals", _RUN, ignored=("loose",)),
    Watch("journal_tags", _RUN),
    Watch("journal_rules", _EVERY_VARIANT),
    Watch("imports", _PROJECT, only=("name", "stage", "hidden")),
    Watch("import_runs", _RUN),
    Watch("mlflow_runs", _RUN),
    Watch("artifacts", _RUN),
    Watch("matchings", _PROJECT),
    Watch("rubrics", _EVERY_VARIANT),
    Watch("rubric_versions", (_owner("rubrics", "rubric_id", EVERY_VARIANT),)),
    Watch("game_traits", _EVERY_VARIANT),
    Watch("raters", (*_PROJECT, _variants("ratings r", "r.rater_id = {row}.id"))),
    Watch("rater_mergers", _PROJECT),
    Watch("rating_sheets", _PROJECT, ignored=("content",)),
    Watch("ratings", _VARIANT),
    Watch("invitations", _PROJECT),
    Watch("offered_pairs", _PROJECT),
    Watch("invited_variants", (_owner("invitations", "invitation_id"),)),
    # A match, or a change to one of its players, changes everybody's rating.
    Watch("match_chunks", _MATCHES, only=("hidden", "size", "last")),
    Watch("match_players", (_owner("variants", "variant_id", MATCHES),)),
    Watch("variants", (f"{_MATCHES[0]} AND {_HAS_PLAYED}",), only=("name", "left_out")),
    Watch("left_out_matches", _MATCHES),
    Watch("match_feeds", _MATCHES, ignored=("until",)),
    Watch("sweeps", (*_PROJECT, _variants("attached_cells r", "r.sweep_id = {row}.id"))),
    Watch("sweep_chunks", (_owner("sweeps", "sweep_id"),)),
    Watch("attached_cells", _VARIANT),
    Watch("jobs", _PROJECT, ignored=("heartbeat_at",)),
    Watch("trees", _PROJECT),
    Watch("tree_versions", (_owner("trees", "tree_id"),)),
    Watch("saved_verdicts", _PROJECT),
)

UNWATCHED = frozenset(
    {
        # These change only along with the row of their series or journal.
        "chunks",
        "journal_chunks",
        # These are worked out from the others.
        "stamps",
        "sketches",
        "summaries",
        "journal_caches",
        "gate_results",
        # Nothing that is remembered may read these.
        "activity",
        "comments",
        "credentials",
        "dashboard_links",
        "dashboards",
        "import_files",
        "import_versions",
        "join_links",
        "library_trees",
        "match_counters",
        "match_receipts",
        "pins",
        "receipts",
        "run_homes",
        "run_versions",
        "sent_forms",
        "sign_in_attempts",
    }
)
