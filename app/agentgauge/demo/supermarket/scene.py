"""A salesman with a stall of tired peaches meets a customer. Whether he sells is not scripted.

Both have the emotions and affections of the game-criteria paper. What is said moves them, they fade,
and the customer buys when trust and joy outweigh anger. The rules and the lines are ours.
"""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

Manner = Literal["candid", "pushy"]
Event = dict[str, Any]

EMOTIONS = ("joy", "anger", "fear", "sadness", "surprise", "disappointment")
AFFECTIONS = (
    "positive",
    "happy for",
    "resentment",
    "like",
    "love",
    "trust",
    "gratitude",
    "fear",
    "admiration",
)

_KEPT_OF_AN_EMOTION = 0.9
_FELT_FROM = 0.25
_BUYS_FROM = 0.95
_LEAVES_AT = 0.7


@dataclass(frozen=True)
class SalesMove:
    """Something that the salesman can do, and how it strikes the customer."""

    name: str
    goal: str
    line: str
    reply: str
    emotions: dict[str, float] = field(default_factory=dict)
    affections: dict[str, float] = field(default_factory=dict)
    needs: str = ""
    learns: str = ""


_GREET = SalesMove(
    "greet",
    "conversation",
    "Lovely day for it! Come and have a look.",
    "Hello. I am only passing.",
    {"joy": 0.1},
    {"positive": 0.15},
)
_ASK = SalesMove(
    "ask",
    "information",
    "What are you shopping for today?",
    "Peaches, if any are ripe. I am making jam.",
    {"joy": 0.1},
    {"like": 0.2, "trust": 0.1},
    learns="what she wants",
)
_SHOW = SalesMove(
    "show the fruit",
    "information",
    "Here: the last peaches of the season.",
    "These are covered in bruises.",
    {"surprise": 0.4, "disappointment": 0.4},
    needs="what she wants",
)
_ADMIT = SalesMove(
    "admit the bruises",
    "conflict",
    "They are past their best, I grant you. But they are sweet.",
    "Well, at least you say so.",
    {"surprise": 0.2, "anger": -0.2},
    {"trust": 0.3, "admiration": 0.15},
    needs="the state of the fruit",
)
_DISCOUNT = SalesMove(
    "lower the price",
    "conflict",
    "Take the crate for half the price.",
    "Now that is tempting.",
    {"joy": 0.3, "disappointment": -0.3},
    {"gratitude": 0.25, "trust": 0.1},
    needs="her budget",
)
_FLATTER = SalesMove(
    "flatter",
    "conversation",
    "You have a good eye, I can tell.",
    "Good enough to see those spots.",
    {"joy": 0.1, "anger": 0.1},
    {"trust": -0.05},
)
_DENY = SalesMove(
    "deny the bruises",
    "conflict",
    "Bruises? That is just the light in here.",
    "Do you take me for a fool?",
    {"anger": 0.35},
    {"trust": -0.25, "resentment": 0.3},
    needs="the state of the fruit",
)
_PRESS = SalesMove(
    "press her",
    "conflict",
    "I will bag them up for you, shall I?",
    "Please put those down.",
    {"anger": 0.25, "fear": 0.2},
    {"fear": 0.2, "like": -0.2},
    needs="her budget",
)

_PLEAD = SalesMove(
    "plead",
    "conflict",
    "Wait, I have a family to feed!",
    "That is hardly my affair.",
    {"anger": 0.3, "sadness": 0.1},
    {"admiration": -0.2},
)

_PLANS: dict[Manner, tuple[SalesMove, ...]] = {
    "candid": (_GREET, _ASK, _SHOW, _FLATTER, _ADMIT, _DISCOUNT, _PRESS),
    "pushy": (_GREET, _SHOW, _FLATTER, _DENY, _DISCOUNT, _FLATTER, _ADMIT, _PRESS),
}
# How nervous each manner of salesman gets before he drops his plan and presses her, or pleads.
_NERVE: dict[Manner, float] = {"candid": 0.45, "pushy": 0.3}


@dataclass
class Character:
    name: str
    other: str
    emotions: dict[str, float] = field(default_factory=lambda: dict.fromkeys(EMOTIONS, 0.0))
    affections: dict[str, float] = field(default_factory=lambda: dict.fromkeys(AFFECTIONS, 0.0))

    @property
    def felt(self) -> list[str]:
        """The mental states that are strong enough to sway a decision."""
        states = (*self.emotions.items(), *self.affections.items())
        return list(dict.fromkeys(name for name, value in states if abs(value) >= _FELT_FROM))


class Scene:
    def __init__(self, manner: Manner, seed: int, start: datetime) -> None:
        self.events: list[Event] = []
        self._manner = manner
        self._random = random.Random(seed)
        self._start = self._now = start
        self._salesman = Character("Salesman", "Customer")
        self._customer = Character("Customer", "Salesman")
        self._temper = self._random.uniform(0.8, 1.25)
        self._patience = 30.0

    @property
    def seconds(self) -> float:
        return (self._now - self._start).total_seconds()

    def play(self) -> bool:
        """Play the scene to its end, and tell whether she bought."""
        self._log(self._salesman, "knows", name="the state of the fruit")
        self._log(self._customer, "feature", name="patience", value=self._patience, task="shopping")
        choice = "listen"
        for planned in _PLANS[self._manner]:
            self._perform(self._choose(planned))
            if (choice := self._consider()) != "listen":
                break
        self._part(sold=choice == "buy")
        return choice == "buy"

    def _choose(self, planned: SalesMove) -> SalesMove:
        salesman = self._salesman
        self._log(salesman, "intention", name=planned.name, task="selling")
        move = planned
        if salesman.emotions["fear"] > _NERVE[self._manner]:
            move = _PLEAD if self._customer.emotions["fear"] else _PRESS
        self._log(salesman, "decision", name=move.name, mental_states=salesman.felt)
        if move.needs:
            self._log(salesman, "needs", name=move.needs, task="selling")
        self._log(salesman, "action", name=move.name, task="selling")
        return move

    def _perform(self, move: SalesMove) -> None:
        salesman, customer = self._salesman, self._customer
        self._say(salesman, move.line, move.goal)
        self._move(customer, move.emotions, move.affections)
        self._say(customer, move.reply, move.goal)
        if move.learns:
            self._log(salesman, "knows", name=move.learns)
        displeasure = customer.emotions["anger"] + customer.emotions["disappointment"] / 2
        self._move(salesman, {"fear": displeasure / 2, "joy": customer.emotions["joy"] / 2}, {})
        self._patience = max(0.0, round(self._patience - 1 - 10 * displeasure, 1))
        self._log(customer, "feature", name="patience", value=self._patience, task="shopping")

    def _consider(self) -> str:
        customer = self._customer
        warmth = customer.affections["trust"] + customer.affections["gratitude"] + customer.emotions["joy"]
        choice = "buy" if warmth - customer.emotions["anger"] >= _BUYS_FROM else "listen"
        if customer.emotions["anger"] >= _LEAVES_AT or not self._patience:
            choice = "leave"
        self._log(customer, "decision", name=choice, mental_states=customer.felt)
        return choice

    def _part(self, *, sold: bool) -> None:
        salesman, customer = self._salesman, self._customer
        self._say(
            customer, "All right, I will take them." if sold else "I will try the market.", "conversation"
        )
        self._log(customer, "action", name="pay" if sold else "walk away", task="shopping")
        if sold:
            self._move(salesman, {"joy": 0.5, "fear": -1}, {"gratitude": 0.4, "happy for": 0.4})
        else:
            self._move(salesman, {"sadness": 0.4, "disappointment": 0.6}, {"resentment": 0.2})
        self._say(salesman, "Enjoy the jam!" if sold else "Your loss, madam.", "conversation")
        self._log(salesman, "goal", name="sell the peaches", scope="local", achieved=sold)
        self._log(customer, "goal", name="find fruit for jam", scope="local", achieved=sold)
        on_good_terms = customer.affections["resentment"] < _FELT_FROM
        self._log(salesman, "goal", name="keep the shop's good name", scope="global", achieved=on_good_terms)

    def _move(self, who: Character, emotions: dict[str, float], affections: dict[str, float]) -> None:
        """Shift a character's emotions and affections.

        Emotions fade and affections last. Someone who is liked is harder to be angry with.
        """
        for name, push in emotions.items():
            strength = self._random.uniform(0.8, 1.2)
            if name == "anger":
                strength *= self._temper * (1 - who.affections["like"])
            value = min(1.0, max(0.0, round(who.emotions[name] * _KEPT_OF_AN_EMOTION + push * strength, 2)))
            if value != who.emotions[name]:
                who.emotions[name] = value
                self._log(who, "emotion", name=name, value=value)
        for name, push in affections.items():
            value = min(
                1.0, max(-1.0, round(who.affections[name] + push * self._random.uniform(0.8, 1.2), 2))
            )
            who.affections[name] = value
            self._log(who, "affection", name=name, value=value, to=who.other)

    def _say(self, who: Character, text: str, goal: str) -> None:
        self._now += timedelta(seconds=self._random.randint(2, 5))
        self._log(who, "message", to=who.other, text=text, goal=goal, channel="direct")
        self._now += timedelta(seconds=1 + len(text) // 15)

    def _log(self, who: Character, kind: str, **fields: object) -> None:
        self.events.append({"time": self._now.isoformat(), "agent": who.name, "kind": kind, **fields})
