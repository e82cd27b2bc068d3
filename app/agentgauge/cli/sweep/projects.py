"""`agentgauge sweep --project`: add the results to a project."""

from dataclasses import dataclass

from agentgauge.anytime.plan import Plan
from agentgauge.anytime.running import SweepProgress
from agentgauge.anytime.upload import MOST_EPISODES, SweepUpload
from agentgauge.cli.projects import open_project
from agentgauge.errors import BadInput, TooLarge
from agentgauge.features.sweeps.cells import CellAddress
from agentgauge.store.lengths import checked_name
from agentgauge.wording import count, quoted


@dataclass(frozen=True, slots=True)
class Destination:
    """The project that a sweep's results go to, and the variant that gets its score."""

    project: str
    name: str
    variant: str | None
    url: str | None
    token: str | None

    def check(self, progress: SweepProgress) -> None:
        """Check all that can be checked before the sweep, so that its time is not spent in vain."""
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
        with open_project(self.project, self.url, self.token, create=True):
            pass

    def send(self, progress: SweepProgress) -> str:
        """Store the finished rounds, and say where."""
        if progress.episodes is None or not progress.tally.repeats:
            return f"Nothing was added to {quoted(self.project)}, since not every cell has a score."
        upload = SweepUpload(progress.plan, progress.episodes.tolist(), self.name)
        with open_project(self.project, self.url, self.token, create=True) as project:
            sweep_id = project.add_sweep(upload)
            if self.variant:
                project.attach(sweep_id, _only_cell(upload.plan), self.variant)
            where = project.directions_to(f"sweeps/{sweep_id}")
        attached = f", as the anytime.score of {quoted(self.variant)}" if self.variant else ""
        return f"Added the sweep to {quoted(self.project)}{attached}. {where}"


def _only_cell(plan: Plan) -> CellAddress:
    """Find the policy's cell, or without a policy that of the one mode."""
    panels = [panel for panel in plan.panels if plan.policy is None or panel.mode == "policy"]
    if sum(len(panel.rows) for panel in panels) > 1:
        raise BadInput(
            "--variant takes one cell's score. Give one --sensor-range, --radio-range, --side and --agents"
            f"{'' if plan.policy else ', and one --mode'}. Or attach a cell later, on the sweep's page."
        )
    return CellAddress(panels[0].mode, plan.observation[0], plan.communication[0])
