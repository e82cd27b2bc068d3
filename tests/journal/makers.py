from agentgauge.formats.journals.builder import journal_of
from agentgauge.journal.analysis import analyse
from agentgauge.journal.figures import count_figures
from agentgauge.journal.report import report
from agentgauge.journal.rules import JournalRules
from agentgauge.journal.samples import LoggedRun
from agentgauge.records.samples import Unit


def event(time, agent, kind, name=None, **fields):
    return {"time": time, "agent": agent, "kind": kind, "name": name, **fields}


def say(time, agent, to=None, **fields):
    return event(time, agent, "message", to=to, text="Ahoy", **fields)


def logged(events, variant="v1", state="finished", **known):
    """A run with these events or, with None, one that logged none."""
    figures = events and count_figures(analyse([journal_of(events)]))
    return LoggedRun(Unit(variant, "run", "1", "dock", state=state), figures, **known)


def judged(*events, tags=None, **rules):
    """The report on these events, whose file lines are their positions."""
    journal = journal_of(events)
    journal.file_lines[:] = range(1, len(events) + 1)
    return report({"dock": analyse([journal], JournalRules(**rules), tags)}, JournalRules(**rules), [])


# Some evidence for every criterion.
DOCK = [
    event(0, "Pilot", "feature", "fuel", value=20, task="docking"),
    event(0, "Pilot", "knows", "tide"),
    event(1, "Pilot", "needs", "tide"),
    event(1, "Pilot", "needs", "berth"),
    event(2, "Pilot", "intention", "turn"),
    event(3, "Pilot", "action", "turn"),
    event(4, "Pilot", "message", to="Clerk", text="Which berth is free?"),
    event(10, "Clerk", "message", to="Pilot", text="Take the <b>third</b>."),
    event(11, "Clerk", "emotion", "joy", value=0.5),
    event(12, "Clerk", "decision", "wave", mental_states=["joy"]),
    event(50, "Clerk", "stuck", x=3),
    event(100, "Pilot", "message", to="Player", text="=Moored."),
    event(120, "Pilot", "feature", "fuel", value=25, task="docking"),
    event(120, "Pilot", "goal", "moor", scope="local", achieved=True),
]
