"""A prepared statement does what SQLAlchemy does with the same one."""

from datetime import datetime, timedelta, timezone

import pytest
from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.exc import IntegrityError

from agentgauge.errors import BadInput
from agentgauge.store.database import connection_of
from agentgauge.store.prepared import Prepared
from agentgauge.store.tables.projects import ProjectRow
from agentgauge.store.tables.series import ChunkRow

OWN = ProjectRow.id == bindparam("project")
CHANGE = Prepared(
    update(ProjectRow).where(OWN).values(name=bindparam("name"), deleted_at=bindparam("at"), failed=True)
)
READ = select(ProjectRow.name, ProjectRow.deleted_at, ProjectRow.failed, ProjectRow.demo).where(OWN)


def test_values_pass_through_their_columns_types(db, project):
    at = datetime(2030, 1, 2, 3, 4, 5, 6, timezone(timedelta(hours=2)))
    with db.write() as session:
        CHANGE.change(connection_of(session), [{"project": project, "name": "100% 'naïve'?", "at": at}])
    with db.read() as session:
        usual = tuple(session.execute(READ, {"project": project}).one())
    assert usual == ("100% 'naïve'?", at, True, None)
    assert repr(db.first(Prepared(READ), {"project": project})) == repr(usual)
    assert db.first(Prepared(READ), {"project": project + 1}) is None


def test_a_fault_is_the_usual_one_and_undoes_the_transaction(db, project):
    def change(name, series):
        with db.write() as session:
            CHANGE.change(connection_of(session), [{"project": project, "name": name, "at": None}])
            chunks = [{"series_id": id_, "first": 0, "data": b""} for id_ in series]
            Prepared(insert(ChunkRow)).change(connection_of(session), chunks)

    before = db.first(Prepared(READ), {"project": project})
    with pytest.raises(BadInput, match="NUL"):
        change("a\0b", [])
    with pytest.raises(IntegrityError):
        change("Other", [404])
    assert db.first(Prepared(READ), {"project": project}) == before
