"""A matching, and what it makes of one run's parameters and tags."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from agentgauge.features.mlflow.matching.names import task_in
from agentgauge.features.mlflow.nesting import parent_of
from agentgauge.formats.naming import EVALUATION, seed_kind
from agentgauge.records.runs import is_seed, seed_of

# Stands for the task in a metric's name, as in marl-eval's `{task}/mean_episode_return`.
TASK = "{task}"
# MLflow's tag for a run's name. As `task_by`, it means whichever of `tasks` that name holds.
RUN_NAME = "mlflow.runName"
# The parameter or tag that says which of a sample of tasks a run attempted. A matching's tasks, which are the
# project's fixed set of scenarios, are another thing, though its `task_by` may name this parameter.
SAMPLED_TASK = "task"

_SEED = re.compile(r"(.*[\W_])?(seed|random_state)", re.IGNORECASE)

Settings = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Matching:
    """How a script's runs are read. An empty one changes nothing.

    `name_by`, `task_by` and `seed_by` each name a parameter or a tag. `ignored` are parameters that may
    differ within a variant. `tasks` takes the script's name of a task to the project's. `metrics` takes the
    project's name of a metric to the script's; either may hold `{task}`.
    """

    name_by: str | None = None
    task_by: str | None = None
    seed_by: str | None = None
    ignored: list[str] = field(default_factory=list)
    tasks: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, str] = field(default_factory=dict)

    def shared(self, parameters: Settings) -> dict[str, str]:
        """The parameters that all runs of one variant have in common."""
        apart = {SAMPLED_TASK, self.task_by, self.seed_by, *self.ignored}
        apart.update(_seeds(parameters))
        return {name: value for name, value in parameters.items() if name not in apart and not is_seed(name)}

    def name(self, settings: Settings) -> str:
        return settings.get(self.name_by or "", "").strip()

    def task(self, settings: Settings) -> str | None:
        own = self._own_task(settings)
        return self.tasks.get(own, own) if own else None

    def sampled_task(self, settings: Settings) -> str | None:
        """The run's `task`, unless the matching has another use for that parameter."""
        is_taken = SAMPLED_TASK in (self.name_by, self.task_by, self.seed_by, *self.ignored)
        return None if is_taken else settings.get(SAMPLED_TASK) or None

    def _own_task(self, settings: Settings) -> str | None:
        said = settings.get(self.task_by or "")
        return task_in(said, self.tasks) if said and self.task_by == RUN_NAME else said

    def seed(self, settings: Settings, parameters: Settings) -> str | None:
        """Where nothing is called `seed`, it is the first other seed that is set and is not an evaluation's."""
        others = (parameters[name] for name in _seeds(parameters) if seed_kind(name) != EVALUATION)
        return (
            settings.get(self.seed_by or "") or seed_of(parameters) or next(filter(str.isdigit, others), None)
        )

    def scenario(self, settings: Settings, tags: Settings) -> str | None:
        """Runs that have their task in their metrics' names have no scenario, and compare only with such."""
        if any(TASK in name for name in self.metrics):
            return None
        return self.task(settings) or tags.get("scenario") or None

    def copies(self, settings: Settings) -> dict[str, str]:
        """The project's name of each metric that a run is to have, with the name that it is logged under."""
        own, task = self._own_task(settings), self.task(settings)
        copies = {}
        for wanted, logged in self.metrics.items():
            if own and task:
                copies[wanted.replace(TASK, task)] = logged.replace(TASK, own)
            elif TASK in wanted and TASK in logged:
                copies |= {wanted.replace(TASK, b): logged.replace(TASK, a) for a, b in self.tasks.items()}
            elif TASK not in wanted:
                copies[wanted] = logged
        return {wanted: logged for wanted, logged in copies.items() if wanted != logged}


def settings_of(parameters: Settings, tags: Settings) -> dict[str, str]:
    """What a script has said of a run: its name, its and its parent's parameters, and its own tags."""
    own_tags = {
        name: value for name, value in tags.items() if name == RUN_NAME or not name.startswith("mlflow.")
    }
    return parent_of(tags).parameters | own_tags | dict(parameters)


def _seeds(parameters: Settings) -> list[str]:
    """Parameters such as `random_state` and `data_seed`. One such as `use_seed=True` is a setting."""
    named = (name for name in sorted(parameters) if _SEED.fullmatch(name) or seed_kind(name) is not None)
    return [name for name in named if parameters[name].isdigit() or parameters[name] == "None"]
