"""The charts of the Journal page. `page` is that page's address: a click on a chart leads to its lines."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from agentgauge.charts.base import (
    ACCENT,
    INK,
    MUTED,
    PALETTE,
    Chart,
    Trace,
    axis,
    label,
    named_axis,
    translucent,
)
from agentgauge.journal.findings import JournalFindings
from agentgauge.journal.overview import (
    LANES,
    OTHER_KINDS,
    PERIODS_OF_A_LONG_JOURNAL,
    EventCurve,
    GoalTime,
    Overview,
    TimelineMarks,
)
from agentgauge.journal.rules import GOALS
from agentgauge.records.journals import SEPARATOR, Clock

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "triangle-down", "cross", "star", "x")
_PLAIN_NUMBERS = {"exponentformat": "none", "separatethousands": True}
_UNTAGGED = "no goal given"
_NO_LANE = "others"
# Dark text is legible on all of these, and the lightest still shows on a light page.
_SHADES = ((0, "#d5e2f8"), (1, "#6493e6"))


def timeline(overview: Overview, clock: Clock, page: str, kind: str = "") -> Chart:
    """Draw a mark for each event. A long journal is shaded by how busy each period is: in all, or with one `kind`."""
    shared_lane = any(len(overview.lanes) in marks.lanes for marks in overview.marks)
    lanes = [*overview.lanes, *([_NO_LANE] if shared_lane else [])]
    drawn = [marks for marks in overview.marks if overview.is_long and marks.kind == kind] or overview.marks
    if overview.is_long:
        traces, lane_height = [_activity(overview, drawn, len(lanes), page)], 26
    else:
        traces = [_marks(marks, place, len(drawn), page) for place, marks in enumerate(drawn)]
        lane_height = max(40, len(drawn) * (12 if len(lanes) <= 4 else 7))
    return Chart(
        title="Timeline",
        traces=traces,
        layout={
            "xaxis": _time_axis(clock) | {"showgrid": not overview.is_long},
            "yaxis": named_axis(lanes, 20, range=[len(lanes) - 0.5, -0.5], ticks="", **axis("Agent")),
            "shapes": [_stripe(lane) for lane in range(0, len(lanes), 2)],
            "showlegend": not overview.is_long,
        },
        columns=("Agent", "Kind", _time_axis(clock)["title"]["text"], "Events", "First line"),
        rows=[
            (lanes[lane], marks.kind, *rest)
            for marks in drawn
            for lane, *rest in zip(marks.lanes, marks.at, marks.counts, marks.lines, strict=True)
        ],
        height=110 + len(lanes) * lane_height,
    )


def who_talks(talks: JournalFindings, page: str) -> Chart:
    senders = list(dict.fromkeys(row.agent for row in talks.rows))[:LANES]
    heard = list(dict.fromkeys(row.name for row in talks.rows))[:LANES]
    hearers = [name for name in dict.fromkeys([*senders, *heard]) if name in heard]
    sent = {(row.agent, row.name): int(row.value) for row in talks.rows}
    trace = {
        "type": "heatmap",
        "z": [[sent.get((sender, to)) for to in hearers] for sender in senders],
        "customdata": [[_lines(page, agent=sender, to=to) for to in hearers] for sender in senders],
        "hovertext": [[label(f"{sender} to {to}", 60) for to in hearers] for sender in senders],
        "hovertemplate": "%{hovertext}: %{z:,}<extra></extra>",
        "hoverongaps": False,
        "texttemplate": "%{z}",
        "textfont": {"color": INK},
        "colorscale": _SHADES,
        "zmin": 0,
        "zmax": max(sent.values()),
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
    }
    return Chart(
        title="Who talks to whom",
        traces=[trace],
        layout={
            "xaxis": named_axis(hearers, 16, ticks="", **axis("To")),
            "yaxis": named_axis(senders, 16, autorange="reversed", ticks="", **axis("From")),
        },
        columns=("From", "To", "Messages"),
        rows=[(*pair, messages) for pair, messages in sent.items()],
        height=_height(len(senders)),
    )


def time_by_goal(times: Sequence[GoalTime], clock: Clock, page: str) -> Chart:
    """Draw how long each agent spent on each goal.

    Without a clock there is no time to show, so messages are counted instead.
    """
    agents = list(dict.fromkeys(row.agent for row in times))
    amount = axis("Messages") if clock == "none" else axis("Time", _unit(clock))
    goals = list(dict.fromkeys([*GOALS, *(row.goal for row in times if row.goal), ""]))
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(goal or _UNTAGGED, 24),
            "y": [agents.index(row.agent) for row in rows],
            "x": [row.messages if clock == "none" else row.time for row in rows],
            "customdata": [_lines(page, party=row.agent, goal=goal) for row in rows],
            "marker": {"color": PALETTE[place % len(PALETTE)] if goal else MUTED},
            "width": 0.6,
            "hovertemplate": "%{x:,}",
        }
        for place, goal in enumerate(goals)
        if (rows := [row for row in times if row.goal == goal])
    ]
    return Chart(
        title="Messages by goal" if clock == "none" else "Time by goal",
        traces=traces,
        layout={
            "barmode": "stack",
            "xaxis": amount | {"rangemode": "nonnegative", **_PLAIN_NUMBERS},
            "yaxis": named_axis(agents, 16, autorange="reversed", **axis("Agent")),
            "showlegend": True,
            "legend": {"traceorder": "normal"},
        },
        columns=("Agent", "Goal", "Messages", f"Time ({_unit(clock)})"),
        rows=[(r.agent, r.goal or _UNTAGGED, r.messages, None if clock == "none" else r.time) for r in times],
        height=_height(len(agents)),
    )


def curves(overview: Overview, agent: str, kind: str, clock: Clock) -> Chart:
    """Draw one agent's values of one kind over time.

    A value holds until the next is logged, so lines are stepped, and run on to the journal's end.
    """
    names = list(dict.fromkeys(curve.name for curve in overview.curves if curve.kind == kind))
    drawn = [curve for curve in overview.curves if (curve.agent, curve.kind) == (agent, kind)]
    # A name keeps its colour from agent to agent, unless two curves would then share one.
    places = [names.index(curve.name) % len(PALETTE) for curve in drawn]
    places = places if len(set(places)) == len(places) else list(range(len(drawn)))
    towards = {curve.to for curve in drawn}
    traces = [
        {
            "type": "scatter",
            "mode": "lines" if curve.at[0] < overview.span else "markers",
            "name": label(_curve_name(curve) if len(towards) > 1 else curve.name or kind, 28),
            "x": [*curve.at, overview.span],
            "y": [*curve.values, curve.values[-1]],
            "line": {"shape": "hv", "width": 2, "color": PALETTE[place]},
        }
        for place, curve in zip(places, drawn, strict=True)
    ]
    to = f" for {drawn[0].to.replace(SEPARATOR, ', ')}" if len(towards) == 1 and drawn[0].to else ""
    return Chart(
        title=f"{agent or 'The game'}: {kind}s{to}",
        traces=traces,
        layout={
            "xaxis": _time_axis(clock) | {"rangemode": "tozero"},
            "yaxis": axis("Value, as logged", rangemode="tozero" if kind != "feature" else "normal"),
            "showlegend": True,
            "hovermode": "x unified",
        },
        columns=(kind.capitalize(), _time_axis(clock)["title"]["text"], "Value"),
        rows=[
            (_curve_name(curve), *point)
            for curve in drawn
            for point in zip(curve.at, curve.values, strict=True)
        ],
        height=290,
    )


def _marks(marks: TimelineMarks, place: int, kinds: int, page: str) -> Trace:
    # Each kind keeps to its own height within a lane, so that events of one moment hide no other.
    shift = 0.8 * ((place + 0.5) / kinds - 0.5)
    return {
        "type": "scatter",
        "mode": "markers",
        "name": label(marks.kind, 24),
        "x": marks.at,
        "y": [round(lane + shift, 3) for lane in marks.lanes],
        "customdata": [
            [f"{page}?line={line}#line-{line}", line, count]
            for line, count in zip(marks.lines, marks.counts, strict=True)
        ],
        "marker": {
            "color": MUTED if marks.kind == OTHER_KINDS else PALETTE[place],
            "symbol": _SYMBOLS[place],
            "size": 8,
        },
        "hovertemplate": "line %{customdata[1]:,}"
        if max(marks.counts) == 1
        else "%{customdata[2]:,} from line %{customdata[1]:,}",
    }


def _activity(overview: Overview, drawn: Sequence[TimelineMarks], lanes: int, page: str) -> Trace:
    periods = range(PERIODS_OF_A_LONG_JOURNAL)
    width = (overview.span or 1) / len(periods)
    counts: Counter[tuple[int, int]] = Counter()
    first: dict[tuple[int, int], int] = {}
    for marks in drawn:
        for lane, at, count, line in zip(marks.lanes, marks.at, marks.counts, marks.lines, strict=True):
            cell = lane, min(int(at / (overview.span or 1) * len(periods)), periods[-1])
            counts[cell] += count
            first[cell] = min(line, first.get(cell, line))
    only = f"&{urlencode({'kind': drawn[0].kind})}" if len(drawn) == 1 else ""
    links = {cell: f"{page}?line={line}{only}#line-{line}" for cell, line in first.items()}
    # The lane that all other agents share would outshine those of single ones.
    own = [count for (lane, _), count in counts.items() if lane < len(overview.lanes)]
    return {
        "type": "heatmap",
        "x0": width / 2,
        "dx": width,
        "z": [[counts.get((lane, period)) for period in periods] for lane in range(lanes)],
        "customdata": [[links.get((lane, period)) for period in periods] for lane in range(lanes)],
        "hovertemplate": "%{z:,} events<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[0, translucent(ACCENT, 0.15)], [1, ACCENT]],
        "zmin": 0,
        "zmax": max(own or counts.values()),
        "colorbar": {"title": {"text": "Events"}, "thickness": 10, "outlinewidth": 0},
        "ygap": 4,
    }


def _stripe(lane: int) -> dict[str, Any]:
    place = {"xref": "paper", "x0": 0, "x1": 1, "y0": lane - 0.5, "y1": lane + 0.5}
    return {
        "type": "rect",
        "fillcolor": translucent(MUTED, 0.1),
        "line": {"width": 0},
        "layer": "below",
        **place,
    }


def _curve_name(curve: EventCurve) -> str:
    towards = f" → {curve.to.replace(SEPARATOR, ', ')}" if curve.to else ""
    return f"{curve.name or curve.kind}{towards}"


def _unit(clock: Clock) -> str:
    return "ticks" if clock == "ticks" else "s"


def _time_axis(clock: Clock) -> dict[str, Any]:
    titled = axis("Order of events") if clock == "none" else axis("Time since the first event", _unit(clock))
    return titled | {"zeroline": False, **_PLAIN_NUMBERS}


def _height(rows: int) -> int:
    return max(240, 110 + 34 * rows)


def _lines(page: str, **selection: str) -> str:
    return f"{page}?{urlencode({key: value for key, value in selection.items() if value})}#events"
