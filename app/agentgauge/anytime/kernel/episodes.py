"""Plays whole episodes, WIDTH repeats at a time."""

from typing import NamedTuple

import numpy as np

from agentgauge.anytime.kernel.choices import any_move, look, roll, toward_news, wander
from agentgauge.anytime.kernel.compiling import entry_point, inlined
from agentgauge.anytime.kernel.lanes import WIDTH, Lanes, Table, load, long, short, store, where, which
from agentgauge.anytime.kernel.links import Crowd, share_news
from agentgauge.anytime.kernel.marks import follow_marks
from agentgauge.anytime.kernel.outline import Outline
from agentgauge.anytime.kernel.state import (
    ADVERSARY_LEADER,
    DIRECT,
    GOOD,
    IMITATION,
    ORACLE,
    RANDOM,
    RANDOM_LEADER,
    STIGMERGY,
    Group,
    KernelRules,
    apart,
    sign,
    wrap,
)
from agentgauge.anytime.tasks import Tasks


class TaskBatch(NamedTuple):
    """Holds tasks in blocks of WIDTH repeats; the last block is filled up with copies.

    `x` and `y` are (blocks, agents + 1, WIDTH): the ways from the starts to Good. `good_x` and `good_y`
    are (blocks, iterations, WIDTH): Good's moves. `keys` is (blocks, WIDTH).
    """

    x: Table
    y: Table
    good_x: Table
    good_y: Table
    keys: Table

    @classmethod
    def of(cls, tasks: Tasks, iterations: int) -> "TaskBatch":
        repeats, back = len(tasks.keys), (tasks.side - 1) // 2
        order = np.minimum(np.arange(repeats + -repeats % WIDTH), repeats - 1).reshape(-1, WIDTH)
        goods = tasks.goods(iterations)
        ways = (goods[:, :1] - tasks.starts + back) % tasks.side - back
        starts, moves = (each[order].transpose(3, 0, 2, 1).copy() for each in (ways, np.diff(goods, axis=1)))
        return cls._make([*starts, *moves, tasks.keys[order].astype(np.int32)])


@entry_point
def play(
    rules: KernelRules,
    batch: TaskBatch,
    group: Group,
    crowd: Crowd | None,
    outline: Outline,
    totals: Table,
    trace: Table,
    halt: Table,
) -> None:
    """Fill `totals` (blocks, WIDTH) with each episode's summed reward, in halves.

    `trace` (iterations or fewer, bodies, 2) gets the ways to Good after each iteration of the first
    repeat. Another thread may set `halt[0]`, which leaves `totals` unfinished.
    """
    for block in range(len(totals)):
        keys, total = load(batch.keys, block), long(0)
        for body in range(rules.bodies):
            store(group.x, body, load(batch.x[block], body))
            store(group.y, body, load(batch.y[block], body))
        for time in range(rules.iterations):
            if halt[0]:
                return
            good_x, good_y = load(batch.good_x[block], time), load(batch.good_y[block], time)
            turn = time * (rules.agents + 1)
            if rules.mode == RANDOM or rules.mode == ORACLE:
                _decide_unseeing(group, rules, keys, turn, good_x, good_y)
            else:
                _gather_news(group, crowd, rules)
                _decide(group, rules, keys, turn, good_x, good_y)
                if rules.mode == STIGMERGY:
                    follow_marks(group, outline, rules)
            total += _move(group, rules, good_x, good_y)
            if time < len(trace):
                for body in range(rules.bodies):
                    trace[time, body, 0], trace[time, body, 1] = group.x[body, 0], group.y[body, 0]
        store(totals, block, total)


@inlined
def _decide_unseeing(
    group: Group, rules: KernelRules, keys: Lanes, turn: int, good_x: Lanes, good_y: Lanes
) -> None:
    for agent in range(rules.agents):
        if rules.mode == RANDOM:
            move_x, move_y = any_move(roll(keys, turn + agent))
        else:
            move_x = sign(wrap(load(group.x, agent) + good_x, rules.side))
            move_y = sign(wrap(load(group.y, agent) + good_y, rules.side))
        store(group.move_x, agent, move_x)
        store(group.move_y, agent, move_y)


@inlined
def _gather_news(group: Group, crowd: Crowd | None, rules: KernelRules) -> None:
    """Work out what each body knows. In imitation the only news is the leader's, which makes a follower."""
    for body in range(rules.bodies):
        if rules.mode == IMITATION:
            store(group.news, body, GOOD * (body == rules.agents))
        else:
            store(
                group.news,
                body,
                look(load(group.x, body), load(group.y, body), rules.side, rules.observation),
            )
    if rules.mode == DIRECT or rules.mode == IMITATION:
        share_news(group, crowd, rules)


@inlined
def _decide(group: Group, rules: KernelRules, keys: Lanes, turn: int, good_x: Lanes, good_y: Lanes) -> None:
    goal_x = goal_y = follows = short(0)
    if rules.mode == IMITATION:
        goal_x, goal_y = _lead(group, rules, roll(keys, turn + rules.agents), good_x, good_y)
    for agent in range(rules.agents):
        x, y, news = load(group.x, agent), load(group.y, agent), load(group.news, agent)
        move_x, move_y = sign(x), sign(y)
        if rules.mode == IMITATION:
            follows = news
            move_x = where(follows, sign(wrap(x - goal_x, rules.side)), move_x)
            move_y = where(follows, sign(wrap(y - goal_y, rules.side)), move_y)
            if which(follows == 0):
                news |= look(x, y, rules.side, rules.observation)
        unsure = (news & GOOD) == 0
        if which(unsure):
            dice = roll(keys, turn + agent)
            store(group.dice, agent, dice)
            if which(unsure & news):
                step_x, step_y = toward_news(x, y, news, dice, rules.side)
                move_x, move_y = where(unsure, step_x, move_x), where(unsure, step_y, move_y)
            if which(news == 0):
                step_x, step_y = wander(x, y, dice, rules)
                move_x, move_y = where(news, move_x, step_x), where(news, move_y, step_y)
        store(group.move_x, agent, move_x)
        store(group.move_y, agent, move_y)


@inlined
def _lead(group: Group, rules: KernelRules, dice: Lanes, good_x: Lanes, good_y: Lanes) -> tuple[Lanes, Lanes]:
    """Decide the leader's move. Returns the way to Good from the cell that it is moving to."""
    x, y = load(group.x, rules.agents), load(group.y, rules.agents)
    if rules.leader == RANDOM_LEADER:
        move_x, move_y = any_move(dice)
    else:
        astray = rules.leader == ADVERSARY_LEADER
        move_x = sign(wrap(x + good_x + astray * rules.evil_x, rules.side))
        move_y = sign(wrap(y + good_y + astray * rules.evil_y, rules.side))
    store(group.move_x, rules.agents, move_x)
    store(group.move_y, rules.agents, move_y)
    return x - move_x, y - move_y


@inlined
def _move(group: Group, rules: KernelRules, good_x: Lanes, good_y: Lanes) -> Lanes:
    """Move every body, and Good. Returns the agents' summed reward, in halves."""
    earned = short(0)
    for body in range(rules.bodies):
        x = wrap(load(group.x, body) + good_x - load(group.move_x, body), rules.side)
        y = wrap(load(group.y, body) + good_y - load(group.move_y, body), rules.side)
        store(group.x, body, x)
        store(group.y, body, y)
        if body < rules.agents:
            to_good = max(abs(x), abs(y))
            to_evil = max(apart(x + rules.evil_x, rules.side), apart(y + rules.evil_y, rules.side))
            earned += min(to_evil, 2) - min(to_good, 2)
    return earned
