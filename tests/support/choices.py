"""Variants whose journals tell how good they are, and raters who choose between them."""

from agentgauge.features.choices import choosing, inviting
from agentgauge.features.journals import journals
from agentgauge.features.runs import runs

SKILLS = {"Osprey": 3, "Nightjar": 2, "Kestrel": 1}


def play(studio, variant, events=None, **details):
    """Add a run whose journal says how many dishes the variant serves."""
    run = studio.call(runs.start, variant=variant, **details)
    served = {"time": 0, "agent": "Cook", "kind": "action", "name": f"serves {SKILLS.get(variant, 0)} dishes"}
    journals.record(studio.db, studio.caller, run_id=run, events=events or [served])
    return run


def invite(studio, variants=tuple(SKILLS), criteria=("Fun",), **terms):
    return studio.call(inviting.invite, asked=inviting.ChoiceRequest(variants, criteria, **terms))


def next_pair(db, rater):
    choosing.offer(db, rater)
    return choosing.look(db, rater).pair


def choose_well(db, rater):
    """Answer every pair for the side that serves more, and return the pairs."""
    pairs = []
    while pair := next_pair(db, rater):
        a, b = (side.journal.events[0].name for side in (pair.a, pair.b))
        choosing.answer(db, rater, key=pair.key, given="a" if a > b else "b")
        pairs.append(pair)
    return pairs
