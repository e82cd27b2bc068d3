"""The sub-folders in which TensorBoard's writers put parts of one run, and what each stands for."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from agentgauge.formats.base import InputFile
from agentgauge.formats.paths import printable

_SPLITS = frozenset({"train", "training", "validation", "valid", "val", "test", "eval", "evaluation"})
_TIMESTAMP = re.compile(r"\d{9,}\.\d+")
_ML_AGENTS_TAGS = frozenset({"Environment/Cumulative Reward", "Policy/Entropy"})


_MEANS = frozenset({"mean", "avg", "average"})
_AGENT = re.compile(
    r"(agent|player|robot|bot|unit|team|adversary|drone|uav|car|vehicle)s?|.+[-_ ](agent|player|team)"
    r"|(.*(agent|player|robot|bot|unit|team|adversary|drone|uav|car|vehicle|policy)|a)[-_ ]?(\d+|[-_ ][a-z]+)"
)
_EARNED = re.compile(r"reward|return|score|gain|payoff|utility|profit")
# A word for a statistic, a split, a part of a sum or a rival method.
_NO_AGENT = re.compile(
    r"mean|avg|average|median|std|stdev|stddev|sd|sem|var|variance|min|minimum|max|maximum|iqm|iqr|ci|[pq]\d\d"
    r"|sum|total|all|overall|global|cumulative|count|best|worst|last|current|upper|lower|high|low"
    r"|raw|smooth|smoothed|ema|moving|running|rolling|normalized|normalised|clipped|discounted|episode|step"
    r"|train|training|validation|valid|val|test|eval|evaluation|true|real|actual|predicted|pred|target"
    r"|intrinsic|extrinsic|shaped|sparse|dense|bonus|penalty|baseline|random|greedy|optimal|ours"
    r"|[a-z]{0,2}(ppo|dqn|ddpg|sac)|a[23]c|td3|trpo|qmix|vdn|iql|coma"
)


@dataclass(frozen=True)
class EventFileTags:
    """An event file's scalar tags, and whether it is what `add_hparams` writes."""

    tags: Collection[str]
    is_summary: bool


@dataclass(frozen=True)
class RunFolder:
    """The folder of an event file's run, and how the file's tags become that run's metrics.

    A line of `add_scalars` has one tag, and its `metric`. `marks` are the other files that show this,
    and so must go wherever the event file goes.
    """

    folder: PurePath
    prefix: str = ""
    metric: str | None = None
    agent: str | None = None
    is_summary: bool = False
    marks: Sequence[InputFile] = ()


def homes_of(
    contents: Mapping[InputFile, EventFileTags], files: Sequence[InputFile]
) -> dict[InputFile, RunFolder]:
    """Find the run that each event file belongs to. `files` are all that were given, event files or not."""
    folders = _Folders(contents, files)
    homes = {file: folders.home(file, own) for file, own in contents.items()}
    charts: defaultdict[tuple[PurePath, str], set[str]] = defaultdict(set)
    plain: set[tuple[PurePath, str]] = set()
    for file, home in homes.items():
        if home.metric and home.agent:
            charts[home.folder, home.metric].add(home.agent)
        elif not (home.prefix or home.is_summary):
            plain.update((home.folder, tag) for tag in contents[file].tags)
    for file, home in homes.items():
        if home.metric and home.agent:
            chart = (home.folder, home.metric)
            metric, agent = curve_of(home.metric, home.agent, charts[chart], tag_is_taken=chart in plain)
            homes[file] = replace(home, metric=metric, agent=agent)
    return homes


class _Folders:
    def __init__(self, contents: Mapping[InputFile, EventFileTags], files: Sequence[InputFile]) -> None:
        self._logged = {file.location.parent for file in contents}
        self._children = Counter(folder.parent for folder in self._logged)
        summaries = {file.location.parent for file, own in contents.items() if own.is_summary}
        self._summaries = Counter(folder.parent for folder in summaries)
        # A lone `validation` folder was picked by the user, and its tags keep their names.
        splits = Counter(folder.parent for folder in self._logged if folder.name.lower() in _SPLITS)
        self._has_splits = any(number > 1 or parent in self._logged for parent, number in splits.items())
        self._ml_agents: defaultdict[PurePath, list[InputFile]] = defaultdict(list)
        for file in files:
            if file.location.name == "configuration.yaml":
                self._ml_agents[file.location.parent].append(file)
            elif file.location.parent.name == "run_logs" and file.location.suffix == ".json":
                self._ml_agents[file.location.parent.parent].append(file)

    def home(self, file: InputFile, own: EventFileTags) -> RunFolder:
        folder = file.location.parent
        parent, name = folder.parent, printable(folder.name)
        if not name:
            return RunFolder(folder)
        if (
            own.is_summary
            and parent in self._logged
            and (_TIMESTAMP.fullmatch(name) or self._summaries[parent] == 1)
        ):
            return RunFolder(parent, is_summary=True)
        if len(own.tags) == 1 and (home := self._of_add_scalars(folder, *own.tags)):
            return home
        if self._has_splits and name.lower() in _SPLITS:
            return RunFolder(parent, prefix=f"{name}/")
        # Without the run's settings, a behaviour is a folder that several runs have, and that is not numbered.
        marks = self._ml_agents.get(parent, [])
        recurs = file.folder == printable(parent.name) and not name[-1].isdigit()
        if (marks or recurs) and not _ML_AGENTS_TAGS.isdisjoint(own.tags):
            return RunFolder(parent, agent=name if self._children[parent] > 1 else None, marks=marks)
        return RunFolder(folder)

    def _of_add_scalars(self, folder: PurePath, tag: str) -> RunFolder | None:
        """Find the run of a folder that `add_scalars` wrote.

        PyTorch writes each line of a chart to `<tag>_<line>`, and tensorboardX to `<tag>/<line>`.
        """
        for above in filter(self._logged.__contains__, folder.parents):
            below = printable(folder.relative_to(above).as_posix())
            if _plain(below).startswith(_plain(f"{tag}/")) and (line := below[len(tag) + 1 :]):
                return RunFolder(above, metric=tag, agent=line)
        return None


def _plain(name: str) -> str:
    return re.sub(r"\W", "_", name)


# What the lines of a chart stand for, which TensorBoard's `add_scalars` draws under one tag.


def curve_of(tag: str, line: str, lines: Collection[str], *, tag_is_taken: bool) -> tuple[str, str | None]:
    """The metric and the agent of one of a chart's lines. `tag_is_taken` if the run also logs the tag itself.

    Agents are averaged, so a line is one only if its name says so, or if the chart is of something that each
    agent earns and none of its lines is known to be anything else. Without agents, the mean is the tag's metric.
    """
    named = {other for other in lines if _is_agents_name(other)}
    earned = _EARNED.search(tag.lower()) and not any(map(_is_no_agent, lines))
    if line in named or earned:
        return tag, line
    means = [other for other in lines if other.lower() in _MEANS]
    return tag if means == [line] and not (named or tag_is_taken) else f"{tag}/{line}", None


def _is_agents_name(line: str) -> bool:
    return _AGENT.fullmatch(line.lower()) is not None and not _is_no_agent(line)


def _is_no_agent(line: str) -> bool:
    words = re.findall(r"[a-z\d]+", line.lower()) + re.findall(r"[a-z]+", line.lower())
    return any(map(_NO_AGENT.fullmatch, words))
