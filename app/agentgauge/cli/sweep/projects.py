"""`agentgauge sweep --project`: the results into the local database, or onto a server."""

import os
from contextlib import closing
from dataclasses import asdict, dataclass

import msgspec

from agentgauge import settings
from agentgauge.access import credentials
from agentgauge.anytime.plan import Plan
from agentgauge.anytime.running import Progress
from agentgauge.anytime.upload import MOST_EPISODES, Upload
from agentgauge.client.connection import Connection
from agentgauge.errors import BadInput, TooLarge
from agentgauge.features.projects import projects
from agentgauge.features.sweeps import cells, uploads
from agentgauge.features.sweeps.cells import Square
from agentgauge.store.checks import checked_name
from agentgauge.store.migrate import open_database
from agentgauge.wording import count, quoted


@dataclass(frozen=True, slots=True)
class Destination:
    project: str
    name: str
    variant: str | None
    url: str | None
    token: str | None

    def check(self, progress: Progress) -> None:
        """Before the sweep, so that its time is not spent in vain."""
        plan = progress.plan
        if plan.rows * plan.repeats > MOST_EPISODES:
            raise TooLarge(
                f"A sweep that is sent to a project may have {MOST_EPISODES:,} episodes, so these "
                f"{count(plan.rows, 'cell')} allow --repeats {MOST_EPISODES // plan.rows}."
            )
        if progress.episodes is None:
            raise BadInput("This checkpoint was begun without --project, so it lacks the episodes to send.")
        checked_name(self.project, "A project's name")
        if self.name.strip():
            checked_name(self.name, "A sweep's name")
        if self.variant is not None:
            checked_name(self.variant, "A variant's name")
            _only_cell(plan)
        if self._remote:
            with Connection(self.url, self.token) as server:
                self._project_on(server)

    def send(self, progress: Progress) -> str:
        """Store the finished rounds, and say where."""
        if progress.episodes is None or not progress.tally.repeats:
            return f"Nothing was added to {quoted(self.project)}, since not every cell has a score."
        upload = Upload(progress.plan, progress.episodes.tolist(), self.name)
        where = self._to_server(upload) if self._remote else self._to_database(upload)
        attached = f", as the anytime.score of {quoted(self.variant)}" if self.variant else ""
        return f"Added the sweep to {quoted(self.project)}{attached}. {where}"

    @property
    def _remote(self) -> bool:
        return bool(self.url or self.token or os.environ.get("AGENTGAUGE_URL"))

    def _project_on(self, server: Connection) -> int:
        return int(server.call("POST", "/projects", json={"name": self.project, "exist_ok": True})["id"])

    def _to_server(self, upload: Upload) -> str:
        with Connection(self.url, self.token, timeout=600) as server:
            home = f"/projects/{self._project_on(server)}/sweeps"
            body, headers = msgspec.json.encode(upload), {"Content-Type": "application/json"}
            sweep_id = server.call("POST", f"{home}/results", content=body, headers=headers)["id"]
            if self.variant:
                attachment = {"variant": self.variant, **asdict(_only_cell(upload.plan))}
                server.call("POST", f"/sweeps/{sweep_id}/attachments", json=attachment)
            return f"See {server.url}{home}/{sweep_id}"

    def _to_database(self, upload: Upload) -> str:
        config = settings.from_environment()
        with closing(open_database(config.database_url)) as db:
            caller = credentials.administrator(db)
            project_id = projects.create(db, caller, name=self.project, exist_ok=True).id
            sweep = uploads.add(db, caller, project_id=project_id, upload=upload, limits=config.limits)
            if self.variant:
                cells.attach(
                    db, caller, sweep_id=sweep.id, square=_only_cell(upload.plan), variant=self.variant
                )
            home = db.file.resolve() if db.file else "the database"
            return f"It is in {home}, and its server shows it at /projects/{project_id}/sweeps/{sweep.id}"


def _only_cell(plan: Plan) -> Square:
    """The policy's cell, or without a policy that of the one mode."""
    panels = [panel for panel in plan.panels if plan.policy is None or panel.mode == "policy"]
    if sum(len(panel.rows) for panel in panels) > 1:
        raise BadInput(
            "--variant takes one cell's score. Give one --sensor-range, --radio-range, --side and --agents"
            f"{'' if plan.policy else ', and one --mode'}. Or attach a cell later, on the sweep's page."
        )
    return Square(panels[0].mode, plan.observation[0], plan.communication[0])
