"""The roles that a project last gave to the same columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy import select

from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions, Role, find_column
from agentgauge.formats.mapping import from_mapping
from agentgauge.formats.reading import Reading
from agentgauge.records.runs import plain_name
from agentgauge.store.database import Database
from agentgauge.store.tables.imports import ImportRow

# Only imports whose columns were given roles, or had them taken away, count towards this.
_IMPORTS_RECALLED = 200
_FILES_CONSULTED = 50


def headers_of(reading: Reading) -> list[list[str]]:
    """The different sets of columns among the first files."""
    headers = (sorted(set(reading.columns(file)) - {""}) for file in list(reading.formats)[:_FILES_CONSULTED])
    return [list(header) for header in dict.fromkeys(map(tuple, headers)) if header]


def recall(
    db: Database, project_id: int, options: ReadOptions, open_files: Callable[[], Reading]
) -> ReadOptions:
    """Add the remembered roles to these options, except for columns and roles that they give themselves.

    A file may have gained columns since.
    """
    query = (
        select(ImportRow.headers, ImportRow.mapping)
        .where(ImportRow.project_id == project_id, ImportRow.stage == "done", ImportRow.headers.is_not(None))
        .order_by(ImportRow.id.desc())
        .limit(_IMPORTS_RECALLED)
    )
    with db.read() as session:
        earlier = session.execute(query).all()
    try:
        headers: Sequence[list[str]] = headers_of(open_files()) if earlier else ()
    except BadInput:
        return options  # The files are refused when they are read.
    roles: dict[str, Role] = {}
    for header in headers:
        columns = set(header)
        if mapping := next((it for known, it in earlier if any(map(columns.issuperset, known or ()))), None):
            then = from_mapping(mapping).roles
            roles |= {name: role for name, role in then.items() if find_column(header, name) is not None}
    given = set(options.roles.values()) - {"ignore", "metric"}
    named = {plain_name(name) for name in options.roles}
    roles = {
        name: role for name, role in roles.items() if role not in given and plain_name(name) not in named
    }
    return replace(options, roles={**roles, **options.roles}) if roles else options
