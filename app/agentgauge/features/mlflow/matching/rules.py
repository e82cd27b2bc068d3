"""A project's matching, and what it makes of one run's parameters and tags."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy.orm import Session

from agentgauge.features.mlflow import places
from agentgauge.formats.naming import EVALUATION, seed_kind
from agentgauge.records.runs import is_seed, seed_of
from agentgauge.store.tables.mlflow import MatchingRow, MlflowRunRow

# Stands for the task in a metric's name, as in marl-eval's `{task}/mean_episode_return`.
TASK = "{task}"
# MLflow's tag for a run's name. As `task_by`, it means whichever of `tasks` that name holds.
RUN_NAME = "mlflow.runName"
# The parameter or tag that says which of a sample of tasks a run attempted. A matching's tasks, which are the
# project's fixed set of scenarios, are another thing, though its `task_by` may name this parameter.
SAMPLED_TASK = "task"

_SEED = re.compile(r"(.*[\W_])?(seed|random_state)", re.IGNORECASE)

Named = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Matching:
    """Says how a script's runs are read. An empty one changes nothing.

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

    def shared(self, parameters: Named) -> dict[str, str]:
        """Return the parameters that all runs of one variant have in common."""
        apart = {SAMPLED_TASK, self.task_by, self.seed_by, *self.ignored, *_seeds(parameters)}
        return {name: value for name, value in parameters.items() if name not in apart and not is_seed(name)}

    def seed(self, settings: Named, parameters: Named) -> str | None:
        """Find the seed. Where nothing is called `seed`, it is the first other that is not an evaluation's."""
        others = (parameters[name] for name in _seeds(parameters) if seed_kind(name) != EVALUATION)
        return (
            settings.get(self.seed_by or "") or seed_of(parameters) or next(filter(str.isdigit, others), None)
        )

    def aliases(self, own_task: str | None) -> dict[str, str]:
        """Return the project's name of each metric of a run on this task, with the name that it is logged under."""
        tasks = {own_task: self.tasks.get(own_task, own_task)} if own_task else self.tasks
        aliases: dict[str, str] = {}
        for wanted, logged in self.metrics.items():
            if own_task or (TASK in wanted and TASK in logged):
                aliases |= {wanted.replace(TASK, b): logged.replace(TASK, a) for a, b in tasks.items()}
            elif TASK not in wanted:
                aliases[wanted] = logged
        return aliases


@dataclass(frozen=True)
class MatchedRun:
    """One MLflow run as a matching reads it. Make a new one when the run's parameters or tags change."""

    matching: Matching
    parameters: Named
    details: MlflowRunRow

    @cached_property
    def settings(self) -> dict[str, str]:
        """All that the script has said of it: its name, and its and its ancestors' tags and parameters."""
        tags = self.details.tags.items()
        own_tags = {name: value for name, value in tags if name == RUN_NAME or not name.startswith("mlflow.")}
        return {**self.details.parent_tags, **self.details.parent_parameters, **own_tags, **self.parameters}

    @property
    def name(self) -> str:
        """What the matching calls its variant, if anything."""
        return self.settings.get(self.matching.name_by or "", "").strip()

    @property
    def own_tag(self) -> str:
        return self.details.tags.get("variant", "").strip()

    @property
    def seed(self) -> str | None:
        """Its own seed, or else its ancestors'."""
        find, settings = self.matching.seed, self.settings
        return find(settings, self.parameters) or find(settings, self.details.parent_parameters)

    @cached_property
    def tag_and_shared(self) -> tuple[str, dict[str, str]]:
        """Its tag `variant`, and its variant's parameters, which include its ancestors'.

        It takes its parent's tag if it adds no parameter. Otherwise that tag is one more parameter.
        """
        matching, inherited = self.matching, self.details.parent_parameters
        seed = matching.seed(self.parameters, self.parameters) or matching.seed(inherited, inherited)
        above, own = matching.shared(inherited), places.masked(matching.shared(self.parameters), seed)
        if self.own_tag:
            return self.own_tag, above | own
        parent_tag = self.details.parent_tags.get("variant", "")
        if parent_tag and not own.items() <= above.items():
            return "", {"variant": parent_tag} | above | own
        return parent_tag, above | own

    @cached_property
    def grouping(self) -> str:
        """A digest that is equal for the runs of one variant, in whatever order they logged their parameters."""
        tagged, shared = self.tag_and_shared
        identity = tagged or ([self.name, shared] if self.name else shared)
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()

    @property
    def own_task(self) -> str | None:
        """The script's name for the task that `task_by` gives it."""
        said = self.settings.get(self.matching.task_by or "")
        return task_in(said, self.matching.tasks) if said and self.matching.task_by == RUN_NAME else said

    @property
    def scenario(self) -> str | None:
        """Its task or else its tag `scenario`. Runs that have their task in their metrics' names have none."""
        if any(TASK in name for name in self.matching.metrics):
            return None
        own, tags = self.own_task, self.details.parent_tags | self.details.tags
        return (own and self.matching.tasks.get(own, own)) or tags.get("scenario") or None

    @property
    def sampled_task(self) -> str | None:
        """Its `task`, unless the matching has another use for that parameter."""
        matching = self.matching
        is_taken = SAMPLED_TASK in (matching.name_by, matching.task_by, matching.seed_by, *matching.ignored)
        return None if is_taken else self.settings.get(SAMPLED_TASK) or None


def matching_of(session: Session, project_id: int) -> Matching:
    """Return the project's matching, which is empty if none is saved."""
    if (row := session.get(MatchingRow, project_id)) is None:
        return Matching()
    return Matching(row.name_by, row.task_by, row.seed_by, row.ignored, row.tasks, row.metrics)


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def task_in(text: str, tasks: Iterable[str]) -> str | None:
    """Find the longest task that the text names, as `rware-tiny-4ag-v2` names `tiny-4ag`.

    A task without letters, such as `1`, is named only by exactly that text.
    """
    words = f" {' '.join(words_in(text))} "
    named = (
        task
        for task in tasks
        if task == text or (any(map(str.isalpha, task)) and f" {' '.join(words_in(task))} " in words)
    )
    return max(named, key=len, default=None)


def _seeds(parameters: Named) -> list[str]:
    """Find parameters such as `random_state` and `data_seed`. One such as `use_seed=True` is a setting."""
    named = (name for name in sorted(parameters) if _SEED.fullmatch(name) or seed_kind(name) is not None)
    return [name for name in named if parameters[name].isdigit() or parameters[name] == "None"]
