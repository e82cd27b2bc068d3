"""The tabs that say what to build: the cheapest ranges, a policy's standing, and what more range gains."""

from agentgauge.anytime.analyses import advice, answers, comparison, gains, readings
from agentgauge.anytime.analyses.surface import by_size
from agentgauge.anytime.analyses.tables import AnalysisTable, table
from agentgauge.charts.base import Chart
from agentgauge.charts.sweeps import curves, grids, policies, prices
from agentgauge.charts.sweeps.common import name, panel_id, size_id, span_of
from agentgauge.charts.sweeps.tabs.base import SweepTab, TabContents, TabInput, varies_either
from agentgauge.wording import count


def _cheapest(asked: TabInput) -> TabContents:
    groups = [advice.contenders(alike) for alike in by_size(asked.complete)]
    if asked.plan.target_score is None or not groups:
        return TabContents()
    return TabContents(
        findings=[advice.sentence(group) for group in groups] if len(groups) > 1 else [],
        table=AnalysisTable(advice.COLUMNS, [row for group in groups for row in advice.rows(group)]),
        overviews={
            f"frontiers-{size_id(group[0])}": prices.frontiers(group, asked.address) for group in groups
        },
        charts={
            panel_id(each): prices.reach(each, asked.address)
            for group in groups
            for each in group
            if each.panel.talks
        },
    )


def _comparison(asked: TabInput) -> TabContents:
    findings, charts = [], dict[str, Chart]()
    for policy in (each for each in asked.complete if each.panel.mode == "policy"):
        group = [policy, *comparison.peers(policy, asked.complete)]
        if len(asked.chosen) > len(asked.plan.modes):
            findings.append(answers.headline(group))
        if policy.score.size > 1:
            findings.append(answers.finding(policy))
        if trend := readings.complexity(policy):
            findings.append(trend)
        charts |= policies.charts(policy, group, asked.address)
    return TabContents(findings, charts)


def _heatmaps(asked: TabInput) -> TabContents:
    span = span_of(surface.score for surface in asked.everything)
    charts = {
        panel_id(each): grids.heatmap(
            each,
            name(each),
            each.score,
            measure="Score",
            span=span,
            numbers=table("cells", [each]),
            address=asked.address,
        )
        for each in asked.chosen
    }
    return TabContents(charts=charts)


def _gains(asked: TabInput) -> TabContents:
    leads = [abs(region.lead or 0) for surface in asked.two_way for region in gains.by_region(surface)]
    charts = {panel_id(each): grids.gains_by_region(each, max(leads) or 1) for each in asked.two_way}
    return TabContents([answers.finding(surface) for surface in asked.complete], charts)


def _sizes(asked: TabInput) -> TabContents:
    whole = TabInput(asked.everything, asked.everything)
    charts = {
        f"{'lead' if lead else 'score'}-by-{along}": curves.by_size(surfaces, along, lead)
        for along, sizes in (("side", asked.plan.sides), ("agents", asked.plan.agents))
        for lead, surfaces in ((False, whole.complete), (True, whole.two_way))
        if len(sizes) > 1 and surfaces
    }
    if asked.plan.target_score is not None:
        return TabContents([advice.sentence(alike) for alike in by_size(whole.complete)], charts)
    findings = [
        f"Side {alike[0].panel.side}, {count(alike[0].panel.agents, 'agent')}. {answers.headline(alike)}"
        for alike in by_size(whole.two_way)
    ]
    return TabContents(findings, charts)


TABS = (
    SweepTab(
        "cheapest",
        "Cheapest ranges",
        "cheapest",
        _cheapest,
        "A score is the mean reward per agent and step: moving at random scores 0, and standing on the reward "
        "throughout scores 1. A pair of ranges reaches the target when its whole 95% interval does, so the curves "
        "show the interval's lower end. Only the ranges that the sweep tried are weighed.",
        answer=lambda asked: advice.sentence(asked.chosen),
    ),
    SweepTab(
        "comparison",
        "Comparison",
        "comparison",
        _comparison,
        "Every group met the same tasks at the same ranges, so the comparisons are paired tests, at 95%. What "
        "communication adds is the policy's score less that of the same policy with its links cut. A task's "
        "complexity is how irregular the reward's path is, in Lempel–Ziv phrases. Bars are one standard error.",
        fits=lambda plan: plan.policy is not None,
        paired=True,
    ),
    SweepTab(
        "heatmaps",
        "Heatmaps",
        "cells",
        _heatmaps,
        "Each square is the mean reward per agent and step, from −1 to 1, for one sensor range and one radio range. "
        "Random moves score 0. In brackets are H(o) and H(c): those ranges as bits of information about the grid.",
        in_bits=True,
    ),
    SweepTab(
        "gains",
        "Gains",
        "gains",
        _gains,
        "Each region shows what one more cell of range adds to the score there, on average. The sensor or the radio "
        "is named only where its lead is unlikely to be noise. Gains within a tenth of each other are alike, and "
        "gains under 0.001 count for nothing.",
        fits=varies_either,
    ),
    SweepTab(
        "sizes",
        "Sizes",
        "summary",
        _sizes,
        "Each point sums up one heatmap. Where the lead of talking is above zero, a cell of radio range gains "
        "more than a cell of sensor range. Each side has only the ranges that fit it.",
        fits=lambda plan: len(plan.panels) > len(plan.modes),
        paired=True,
    ),
)
