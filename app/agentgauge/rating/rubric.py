"""A rubric: the questions that raters answer, their scales and their weights."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from agentgauge.errors import BadInput
from agentgauge.records.closed import Closed
from agentgauge.wording import count, listing, nearest, quoted

KEY_LENGTH = 40


# For each trait that is a choice: its title, and the words for each choice.
CHOICES = {
    "heterogeneity": ("The agents are", {"homogeneous": "all alike", "heterogeneous": "of several kinds"}),
    "scope": ("Goals are", {"local": "local", "global": "global", "both": "local and global"}),
    "goals": (
        "Success is",
        {"quantified": "quantified", "emergent": "emergent", "both": "partly quantified, partly emergent"},
    ),
}


class _Frozen(Closed):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)


class Scale(_Frozen):
    """The levels that a question offers.

    One label for each level, lowest first. Levels between the two ends may have an empty label.
    """

    labels: tuple[str, ...]
    lowest: int = 1

    @property
    def highest(self) -> int:
        return self.lowest + len(self.labels) - 1

    @property
    def levels(self) -> range:
        return range(self.lowest, self.highest + 1)

    def label(self, level: float) -> str:
        """The label of a level. A value between two levels has no label."""
        return self.labels[int(level) - self.lowest] if level == int(level) else ""

    def level_of(self, label: str) -> int | None:
        """The level with this label, in any case and spacing."""
        wanted = plain_text(label)
        return next((n for n in self.levels if wanted and plain_text(self.label(n)) == wanted), None)

    def describe(self, level: float) -> str:
        """`Good (3)`, or `4 of 7` for a level without a label."""
        label = self.label(level)
        return f"{label} ({level:g})" if label else f"{level:g} of {self.highest}"

    def place(self, value: float) -> float:
        """Where a value lies on the scale, from 0 at the lowest level to 1 at the highest."""
        return (value - self.lowest) / (self.highest - self.lowest)


class Guidance(_Frozen):
    """How to measure a criterion, where it matters, and what it tells the developer and the player."""

    measure: str = ""
    matters: str = ""
    developer: str = ""
    player: str = ""


class Criterion(_Frozen):
    """One question. Without a scale it takes free text, and has no part in E.

    Answers belong to the `key`, so the title can be reworded freely. Where `reverse` is set, the lowest
    level is the best.
    """

    key: str = ""
    title: str
    question: str = ""
    scale: Scale | None = None
    weight: float = 1.0
    reverse: bool = False
    subscale: str = ""
    guidance: Guidance = Guidance()

    def worth(self, level: float) -> float:
        """What a level counts for: the higher, the better."""
        return self.scale.lowest + self.scale.highest - level if self.reverse and self.scale else level


class GameType(_Frozen):
    """Suggested weights, by criterion key, for one kind of game."""

    key: str
    name: str
    weights: dict[str, float]


class Rubric(_Frozen):
    """A set of questions with their weights.

    Empty keys, here and in the criteria, are made from the names when the rubric is checked. Where several game
    types have the weights in force, `preferred_type` is the key of the one that is meant.
    """

    key: str = ""
    name: str
    description: str = ""
    criteria: tuple[Criterion, ...]
    game_types: tuple[GameType, ...] = ()
    preferred_type: str = ""

    @property
    def scales(self) -> dict[str, Scale]:
        """The scale of every criterion that has one, by key."""
        return {criterion.key: criterion.scale for criterion in self.criteria if criterion.scale}

    @property
    def scored(self) -> tuple[Criterion, ...]:
        return tuple(criterion for criterion in self.criteria if criterion.scale)

    @property
    def weights(self) -> dict[str, float]:
        return {criterion.key: criterion.weight for criterion in self.scored}

    @property
    def subscales(self) -> dict[str, tuple[Criterion, ...]]:
        names = dict.fromkeys(criterion.subscale for criterion in self.scored if criterion.subscale)
        return {name: tuple(c for c in self.scored if c.subscale == name) for name in names}

    @property
    def e_range(self) -> tuple[float, float]:
        """The lowest and the highest E."""
        weights, scales = self.weights, self.scales
        return (
            sum(weights[key] * scale.lowest for key, scale in scales.items()),
            sum(weights[key] * scale.highest for key, scale in scales.items()),
        )

    @property
    def game_type(self) -> GameType | None:
        """The game type whose weights are in force, unless they have been edited."""
        weights = self.weights
        fitting = (
            kind for kind in self.game_types if all(kind.weights.get(k, w) == w for k, w in weights.items())
        )
        return max(fitting, key=lambda kind: kind.key == self.preferred_type, default=None)

    def preferring(self, key: str) -> "Rubric":
        """The same rubric, known by this game type as long as it has its weights."""
        plain, named = (self.model_copy(update={"preferred_type": given}) for given in ("", key))
        return plain if plain.game_type == named.game_type else named

    def place(self, e: float) -> float:
        """Where `e` lies in E's range, from 0 to 1."""
        lowest, highest = self.e_range
        return min(1.0, max(0.0, round((e - lowest) / (highest - lowest), 12)))

    def criterion(self, key: str) -> Criterion:
        for criterion in self.criteria:
            if criterion.key == key:
                return criterion
        keys = [criterion.key for criterion in self.criteria]
        hint = nearest(key, keys) or f"It has {listing(map(quoted, keys))}."
        raise BadInput(
            f"The rubric {quoted(self.name)} has no criterion {quoted(key)}.", hint=hint, field=key
        )

    def with_weights(self, weights: Mapping[str, float]) -> "Rubric":
        """The same rubric, with these weights for the criteria that they name."""
        for key in weights:
            self.criterion(key)
        criteria = (c.model_copy(update={"weight": weights.get(c.key, c.weight)}) for c in self.criteria)
        return self.model_copy(update={"criteria": tuple(criteria)})

    def for_game_type(self, key: str) -> "Rubric":
        for kind in self.game_types:
            if kind.key == key:
                return self.with_weights(kind.weights).preferring(key)
        known = listing((quoted(kind.key) for kind in self.game_types), last="or")
        hint = f"Choose {known}." if known else "It has none: give the weights themselves."
        message = f"The rubric {quoted(self.name)} has no game type {quoted(key)}."
        raise BadInput(message, hint=hint, field="game_type")

    def weighs_like(self, other: "Rubric") -> bool:
        """Whether an E under one rubric can be compared with an E under the other."""
        return self._formula() == other._formula()

    def _formula(self) -> dict[str, tuple[float, range, bool]]:
        return {c.key: (c.weight, c.scale.levels, c.reverse) for c in self.criteria if c.scale and c.weight}


def plain_text(text: str) -> str:
    """A label or a name as it is matched: in any case, however it is spaced."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def key_from(title: str, taken: Collection[str] = ()) -> str:
    """A key outside `taken`, made of the title's first words: `Body expression` is `body_expression`."""
    stem = "_".join(re.findall(r"\w+", title.casefold()))
    if len(stem) > KEY_LENGTH - 4:
        stem = stem[: KEY_LENGTH - 3].rsplit("_", 1)[0][: KEY_LENGTH - 4]
    key = stem = stem or "question"
    copies = 1
    while key in taken:
        copies += 1
        key = f"{stem}_{copies}"
    return key


# What kind of multi-agent system a game is. Two games' E compare best where their traits match.


class Traits(Closed):
    """The traits of a game's agents. Each is None until somebody records it."""

    model_config = ConfigDict(frozen=True)

    agents: Annotated[int, Field(ge=1, le=10**9)] | None = None
    heterogeneity: Literal["homogeneous", "heterogeneous"] | None = None
    scope: Literal["local", "global", "both"] | None = None
    goals: Literal["quantified", "emergent", "both"] | None = None

    def describe(self) -> str:
        """`2 agents · the agents are of several kinds · goals are local`."""
        parts = [count(self.agents, "agent")] if self.agents else []
        for trait, (title, words) in CHOICES.items():
            if choice := getattr(self, trait):
                parts.append(f"{title.lower()} {words[choice]}")
        return " · ".join(parts)
