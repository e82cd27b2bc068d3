"""Write the files of the game designer's tutorial: `python playtests.py FOLDER`.

Everything is simulated, the judges' answers too. A player visits a village whose three characters plan
errands and talk. In Build 13 they have a new planner, which keeps to its plans but takes longer each frame.
"""

import csv
import json
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

PLAYTESTS = 8
DAYS = 8
CRITERIA = {
    "Impact": ("Bad", "Medium", "Good"),
    "Knowledge": ("Incomplete", "Medium", "Complete"),
    "Success": ("Difficult", "Sometimes", "Usual"),
    "Interaction": ("Low", "Medium", "High"),
    "Deliberation": ("Low", "Medium", "High"),
}
# Each character's errands, with what it must know for them and what it then tells the player.
ERRANDS = {
    "Innkeeper": [
        ("serve supper", "the player's order", "Stew and a heel of bread."),
        ("let a room", "which room is free", "Top of the stairs, on the left."),
    ],
    "Watchman": [
        ("bar the gate", "the hour", "Nobody leaves after dark."),
        ("question strangers", "who has come", "What brings you here?"),
    ],
    "Pedlar": [
        ("sell a lantern", "what the player lacks", "You will want a light on the moor."),
        ("trade rumours", "the news", "They say the mill is haunted."),
    ],
}

Event = dict[str, object]


@dataclass(frozen=True)
class Build:
    """All but `frame_ms` are chances for one errand."""

    name: str
    knows: float
    sticks: float
    feels: float
    frame_ms: float


BUILDS = (Build("Build 12", 0.65, 0.3, 0.4, 14.0), Build("Build 13", 0.85, 0.08, 0.45, 15.0))


def errand(build: Build, agent: str, day: int, chance: random.Random) -> Iterator[Event]:
    name, fact, line = chance.choice(ERRANDS[agent])
    moods = [chance.choice(("joy", "fear", "anger"))] if chance.random() < build.feels else []
    yield {"kind": "decision", "name": name, "mental_states": moods}
    yield {"kind": "intention", "name": name}
    knows, stuck = chance.random() < build.knows, chance.random() < build.sticks
    fact = f"{fact} on day {day}"
    if knows:
        yield {"kind": "knows", "name": fact}
    yield {"kind": "needs", "name": fact}
    if stuck:
        yield {"kind": "stuck"}
    yield {"kind": "action", "name": "wander" if stuck else name}
    if not stuck:
        yield {"kind": "message", "to": "Player", "text": line, "goal": "information"}
        yield {
            "kind": "message",
            "agent": "Player",
            "to": agent,
            "text": "Thank you.",
            "goal": "conversation",
        }
    yield {"kind": "goal", "name": name, "scope": "local", "achieved": knows and not stuck}


def journal(build: Build, chance: random.Random) -> list[Event]:
    events: list[Event] = [{"time": 0, "agent": "Player", "kind": "start"}]
    time = 0
    for day, agent in product(range(1, DAYS + 1), ERRANDS):
        for event in errand(build, agent, day, chance):
            time += chance.randint(1, 6)
            events.append({"time": time, "agent": agent, **event})
    return [*events, {"time": time, "agent": "Player", "kind": "end"}]


def telemetry(build: Build, events: list[Event], chance: random.Random) -> dict[str, object]:
    achieved = sum(event.get("achieved") is True for event in events)
    unguarded = sum((event["agent"], event["kind"]) == ("Watchman", "stuck") for event in events)
    return {
        "quests completed": achieved // 3,
        "player deaths": unguarded // 2 + chance.randint(0, 1),
        "frame time (ms)": round(chance.gauss(build.frame_ms, 0.8), 1),
    }


def answers(build: Build, chance: random.Random) -> dict[str, str]:
    qualities = (0.5, build.knows - 0.1, (1 - build.sticks) * build.knows, 0.85 - build.sticks, build.feels)
    return {
        criterion: labels[min(2, max(0, int(3 * chance.gauss(quality, 0.1))))]
        for (criterion, labels), quality in zip(CRITERIA.items(), qualities, strict=True)
    }


def write_table(path: Path, rows: list[dict[str, object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def main(folder: Path) -> None:
    chance = random.Random(1)
    measured: list[dict[str, object]] = []
    rated: list[dict[str, object]] = []
    folder.mkdir(parents=True, exist_ok=True)
    for build in BUILDS:
        lines = []
        for run in (f"playtest {number}" for number in range(1, PLAYTESTS + 1)):
            events = journal(build, chance)
            lines += [json.dumps({"run": run, **event}) + "\n" for event in events]
            measured.append({"build": build.name, "run": run, **telemetry(build, events, chance)})
        (folder / f"{build.name}.jsonl").write_text("".join(lines), encoding="utf-8")
        rated += [{"Judge": f"Judge {n}", "Build": build.name, **answers(build, chance)} for n in (1, 2)]
    write_table(folder / "telemetry.csv", measured)
    write_table(folder / "ratings.csv", rated)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
