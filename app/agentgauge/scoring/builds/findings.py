"""Defines the drops and failures that a history finds, and writes its headline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agentgauge.scoring.builds.lines import FEWEST_FOR_SCATTER, ScoreLine
from agentgauge.scoring.builds.losses import Loss
from agentgauge.scoring.scores.readings import told_apart
from agentgauge.scoring.scores.worst_runs import WorstRun
from agentgauge.wording import count, listing

_FEWEST_FOR_NIGHTLY_NOISE = 10


@dataclass(frozen=True, slots=True)
class Drop:
    """Says that `node` fell in `variant` from its score in the `previous` build, overall or in `scenario`.

    `suspects` are the builds in which it may have begun, which is `variant` alone where the results can tell.
    With a scenario, `also_in` has the others in which something fell with it.
    """

    variant: str
    previous: str
    node: str
    scenario: str | None
    score: float
    previous_score: float
    reading: str
    worst: WorstRun | None
    suspects: tuple[str, ...]
    also_in: tuple[str, ...]

    @property
    def when(self) -> str:
        """The suspected builds in words: `n4`, `n4 or n5`, or `one of the 6 builds from n4 to n9`."""
        if len(self.suspects) <= 3:
            return listing(self.suspects, last="or")
        return f"one of the {len(self.suspects)} builds from {self.suspects[0]} to {self.suspects[-1]}"

    @property
    def is_raw(self) -> bool:
        """Whether the score is a leaf's raw value, so that the reading would only say it again."""
        worst = self.worst
        return worst is not None and worst.leaf == self.node and worst.raw == worst.score and not worst.unit

    def words(self) -> list[str]:
        """Say how far it fell, by what measure, and where that is worst."""
        where = f" in {self.scenario}" if self.scenario else ""
        new, old = told_apart(self.score, self.previous_score)
        between = f" between {self.previous} and {self.variant}" if self.suspects[1:] else ""
        worst = [f"It is worst in {self.worst.words()}."] if self.worst else []
        reading = [] if self.is_raw else [f"{self.reading}."]
        return [f"{self.node} went from {old} to {new}{where}{between}.", *_elsewhere(self), *reading, *worst]


@dataclass(frozen=True, slots=True)
class Failure:
    """Counts a build's failed runs. In the `lost_scenarios` all of them did."""

    variant: str
    failed: int
    total: int
    lost_scenarios: tuple[str, ...]

    def words(self) -> str:
        if self.failed == self.total:
            return f"{f'All {self.total:,} runs' if self.total > 1 else 'The only run'} of {self.variant} failed."
        lost = f", and none came back from {listing(self.lost_scenarios, 3)}" if self.lost_scenarios else ""
        return f"{self.failed:,} of the {self.total:,} runs of {self.variant} failed{lost}."


def headline(
    lines: Sequence[ScoreLine],
    drops: Sequence[Drop],
    failures: Sequence[Failure],
    unfinished: Mapping[str, str],
    covered: str | None,
) -> str:
    """Write the headline from `lines`, the main one first. Beside a drop it tells only of the newest failed runs.

    Where the builds are only some of a long history's, `covered` says which.
    """
    if drops:
        newest = [
            failure.words() for failure in failures if failure.variant == lines[0].measured.variants[-1]
        ]
        sentences = [*_first_drop(lines[0], drops[0]), *_later_drops(lines[0].node.name, drops), *newest]
        sentences[0] = f"In {covered}, {sentences[0]}" if covered else sentences[0]
    else:
        sentences = [*_failed(failures), _no_drop(lines, bool(failures), covered)]
    waiting = [f"{name} {reason}, so it is not judged." for name, reason in unfinished.items()]
    return " ".join([*sentences, *waiting[-1:]])


def with_the_past(
    sentence: str, has_drops: bool, loss: Loss | None, is_doubtful: bool, is_searched: bool
) -> str:
    """Add to the headline of some builds what all of them show. A loss that stands comes before any good news."""
    if loss is not None:
        return f"{sentence} {loss.words()}" if has_drops else f"{loss.words()} {sentence}"
    if is_doubtful:
        return f"{sentence} Some scores are worse than they once were, but their runs cannot tell that from noise."
    if not is_searched:
        return f"{sentence} Too few builds have a score to search the whole history for a lasting drop."
    return sentence if has_drops else f"{sentence} The whole history shows no lasting drop or slide."


def without_the_past(sentence: str, is_pending: bool) -> str:
    state = "still being summed up" if is_pending else "not looked at here"
    return f"{sentence} The other builds are {state}, and may hold a drop that never came back."


def _no_drop(lines: Sequence[ScoreLine], has_failures: bool, covered: str | None) -> str:
    name, among = lines[0].node.name, f"In {covered}, " if covered else ""
    tested = {build for line in lines if line.can_be_tested for build in line.builds.tolist()}
    if tested:
        opening = "In the runs that came back, " if has_failures else ""
        builds = count(len(tested), "build")
        if covered:
            builds = (
                covered if len(tested) == len(lines[0].scores) else f"the {builds} tested among {covered}"
            )
        return f"{opening}{name} has not dropped beyond noise in {builds}."
    if (scored := len(lines[0].builds)) < 2:
        return f"{among}{name} has a score in {'only one' if scored else 'no'} build{'' if covered else ' so far'}."
    start = f"{among}with" if covered else "With"
    return (
        f"{start} one run a build, it takes {FEWEST_FOR_SCATTER} builds to tell a drop in {name} from noise."
    )


def _first_drop(main: ScoreLine, drop: Drop) -> list[str]:
    fell = "dropped" if drop.score < drop.previous_score else "got worse"
    where = f" in the scenario {drop.scenario}" if drop.scenario else ""
    new, old = told_apart(drop.score, drop.previous_score)
    mostly = "Mostly: " if main.measured.tree.find(drop.node).children else ""
    is_young = not main.by_scatter and len(main.measured.variants) < _FEWEST_FOR_NIGHTLY_NOISE
    units = "games" if all(column.estimates for column in main.measured.leaf_columns) else "runs"
    sure = f"by more than its {units} vary" if is_young else "and that is unlikely to be noise"
    return [
        f"{drop.node} first {fell} in {drop.when}, from {old} to {new}{where}, {sure}.",
        *_elsewhere(drop),
        *([] if drop.is_raw else [f"{mostly}{drop.reading}."]),
        *(["It is too early to know how much nights vary."] if is_young else []),
    ]


def _elsewhere(drop: Drop) -> list[str]:
    return [f"The drop shows in {listing(drop.also_in, 3)} too."] if drop.also_in else []


def _later_drops(name: str, drops: Sequence[Drop]) -> list[str]:
    """Mention the later drops, so that a small drop in one leaf does not hide a later one in the whole."""
    whole = next((drop for drop in drops if drop.node == name and drop.scenario is None), drops[0])
    if whole is not drops[0]:
        return [f"{name} as a whole got worse in {whole.when}."]
    return [f"{count(len(drops) - 1, 'later build')} dropped too."] if drops[1:] else []


def _failed(failures: Sequence[Failure]) -> list[str]:
    if len(failures) < 2:
        return [failure.words() for failure in failures]
    worst = max(reversed(failures), key=lambda failure: failure.failed / failure.total)
    at_worst = f"at worst {worst.failed:,} of {worst.total:,} in {worst.variant}"
    return [f"Runs failed in {len(failures):,} builds from {failures[0].variant} on, {at_worst}."]
