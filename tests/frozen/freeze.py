"""Freeze a database and an archive of today's schema: `python -m tests.frozen.freeze`, once for each release."""

import gzip
import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import httpx
from sqlalchemy import text

from agentgauge.access import credentials
from agentgauge.server import create_app
from agentgauge.settings import Settings
from agentgauge.store.migrate import open_database
from agentgauge.store.snapshots import write_snapshot
from tests.frozen.league import league_portrait, play_league
from tests.frozen.pinned import pin_every_view, shown
from tests.support.furnished import furnish, portrait
from tests.support.people import add_member
from tests.support.programs import serving


def freeze(scratch):
    settings = Settings(database_url=f"sqlite:///{scratch / 'live.db'}", data_folder=scratch)
    with closing(open_database(settings.database_url)) as db, serving(create_app(settings)) as url:
        with db.read() as session:
            stem = Path(__file__).with_name(session.scalar(text("SELECT version_num FROM alembic_version")))
        if stem.with_suffix(".json").exists():
            sys.exit(f"Schema {stem.name} is frozen already, and stays as it is.")
        caller = credentials.administrator(db)
        made_token = credentials.create_token(db, caller, name="freezing")
        headers = {"Authorization": f"Bearer {made_token.token}"}
        with httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=120) as api:
            made = furnish(api)
            secret = pin_every_view(api, made)
            pins = {"secret": secret, "shown": shown(api.get(f"/links/{secret}/dashboard").json())}
            add_member(db, caller, made.project_id, "editor")
            held = portrait(api, made.project_id)
            archive = api.get(f"/projects/{made.project_id}/archive").content
            league_id = play_league(api)
            league = league_portrait(api, league_id)
            league_archive = api.get(f"/projects/{league_id}/archive").content
        credentials.revoke_token(db, caller, token_id=made_token.id)
        write_snapshot(db, scratch / "frozen.db")
    artifacts = {file.name: file.read_text() for file in settings.artifact_folder.iterdir()}
    stem.with_suffix(".db.gz").write_bytes(gzip.compress((scratch / "frozen.db").read_bytes(), mtime=0))
    stem.with_suffix(".agentgauge.gz").write_bytes(gzip.compress(archive, mtime=0))
    stem.with_suffix(".league.gz").write_bytes(gzip.compress(league_archive, mtime=0))
    stem.with_suffix(".json").write_text(
        json.dumps({"artifacts": artifacts, "portrait": held, "league": league, **pins}) + "\n"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        freeze(Path(folder))
