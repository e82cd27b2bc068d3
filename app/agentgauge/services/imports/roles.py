"""The roles that a project last gave to the same columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy import select

from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions, Role, find_column
from agentgauge.formats.mapping import from_mapping
from agentgauge.formats.reading import Reading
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
    """These options with the remembered roles, unless they give some. A file may have gained columns since."""
    query = (
        select(ImportRow.headers, ImportRow.mapping)
        .where(ImportRow.project_id == project_id, ImportRow.stage == "done", ImportRow.headers.is_not(None))
        .order_by(ImportRow.id.desc())
        .limit(_IMPORTS_RECALLED)
    )
    with db.read() as session:
        earlier = [] if options.roles else session.execute(query).all()
    try:
        headers: Sequence[list[str]] = headers_of(open_files()) if earlier else ()
    except BadInput:
        return options  # The files are refused when they are read.
    roles: dict[str, Role] = {}
    for header in headers:
        columns = set(header)
        if mapping := next((it for known, it in earlier if any(map(columns.issuperset, known or ()))), None):
            given = from_mapping(mapping).roles
            roles |= {name: role for name, role in given.items() if find_column(header, name) is not None}
    return replace(options, roles=roles) if roles else options
