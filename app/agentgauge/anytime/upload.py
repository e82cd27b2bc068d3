"""Defines and checks the upload of a sweep that was played elsewhere. It holds numbers and names, and no code."""

import re
from dataclasses import fields

import msgspec
import numpy as np

from agentgauge.anytime.plan import Plan
from agentgauge.anytime.planning import SweepRequest, check_version, make_plan
from agentgauge.anytime.running import SweepProgress
from agentgauge.anytime.world import POLICY_MODES, Totals
from agentgauge.errors import BadInput, TooLarge
from agentgauge.records.limits import Limits
from agentgauge.wording import count, listing, quoted

# At usual sizes, their totals fit in the 10 MB that a request may have by default.
MOST_EPISODES = 1_000_000

_POLICY_NAME = re.compile(r"[^:\x00-\x1f]{1,200}:\w{1,200}")


class SweepUpload(msgspec.Struct, forbid_unknown_fields=True):
    """Holds a sweep that is sent to a project.

    `totals` has a row for each cell that was played, in the plan's order, and in it each repeat's reward, summed
    over agents and iterations and doubled.
    """

    plan: Plan
    totals: list[list[int]]
    name: str = ""


def fresh_progress(plan: Plan) -> SweepProgress:
    """Start a sweep's progress. It keeps each episode so that it can be sent, unless there would be too many."""
    fits = plan.rows * plan.repeats <= MOST_EPISODES
    return SweepProgress(plan, episodes=np.zeros((plan.rows, 0), dtype=np.int32) if fits else None)


def checked_totals(upload: SweepUpload, limits: Limits) -> Totals:
    """Return the totals, or refuse them unless the plan could be made here and could give every one of them."""
    plan, totals = upload.plan, upload.totals
    _check_plan(plan, limits)
    if len(totals) != plan.rows:
        rows = count(len(totals), "row")
        raise BadInput(
            f"The plan has {count(plan.rows, 'cell')}, but the totals have {rows}.", field="totals"
        )
    repeats = len(totals[0])
    if not 1 <= repeats <= plan.repeats:
        raise BadInput(
            f"totals[0] must have from 1 to {plan.repeats:,} repeats, not {repeats:,}.", field="totals"
        )
    if plan.rows * repeats > MOST_EPISODES:
        raise TooLarge(f"A sweep that is sent may have {MOST_EPISODES:,} episodes.", field="totals")
    for panel in plan.panels:
        most = 2 * panel.agents * plan.iterations
        for row in panel.rows:
            if len(totals[row]) != repeats:
                fault = f"has {count(len(totals[row]), 'repeat')}, and totals[0] has {repeats:,}"
                raise BadInput(f"totals[{row}] {fault}.", field="totals")
            if max(map(abs, totals[row])) > most:
                raise BadInput(f"totals[{row}] must lie from -{most:,} to {most:,}.", field="totals")
    return np.array(totals, dtype=np.int32)


def _check_plan(plan: Plan, limits: Limits) -> None:
    check_version(plan)
    if plan.policy is not None and not _POLICY_NAME.fullmatch(plan.policy):
        raise BadInput(f"A policy is named like module:Class, not {quoted(plan.policy)}.", field="plan")
    modes = [mode for mode in plan.modes if mode not in POLICY_MODES]
    sizes = plan.sides, plan.agents, plan.observation, plan.communication, plan.iterations
    rules = plan.seed, plan.relay, plan.leader, plan.policy
    asked = SweepRequest(modes, *sizes, plan.repeats, plan.target_se, *rules, plan.budget)
    made = make_plan(asked, limits)
    if odd := [each.name for each in fields(Plan) if getattr(plan, each.name) != getattr(made, each.name)]:
        raise BadInput(
            f"The plan's {listing(odd)} cannot be as given. Numbers ascend, nothing comes twice, and "
            'the modes begin with "policy" and "unlinked" exactly when there is a policy.',
            field="plan",
        )
