"""Arithmetic over a node's children, such as `e / (1 + "Unknown situations")`. Parsed, never `eval`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce

import numpy as np

from agentgauge.errors import BadInput
from agentgauge.records.arrays import Floats
from agentgauge.wording import listing, quoted

_MOST_CHARACTERS = 10_000
_MOST_NESTING = 50
_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?!\w))
      | (?P<word>\w+)
      | (?P<quoted>"(?:[^"]|"")*"|'[^']*'|`[^`]*`)
      | (?P<sign>\*\*|\S)""",
    re.VERBOSE,
)
_CALL = re.compile(r"\s*\(")
_OPERATORS: dict[str, tuple[int, np.ufunc]] = {
    "+": (1, np.add),
    "-": (1, np.subtract),
    "*": (2, np.multiply),
    "/": (2, np.divide),
    "^": (3, np.power),
    "**": (3, np.power),
}
_POWER = 3
_FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.absolute,
    "exp": np.exp,
    "log": np.log,
    "max": np.maximum,
    "min": np.minimum,
    "sqrt": np.sqrt,
}

# Postfix order: a number, a child's name, or a function with how many values it takes off the stack.
_Step = float | str | tuple[Callable[..., Floats], int]


@dataclass(frozen=True, slots=True)
class Formula:
    steps: tuple[_Step, ...]

    @property
    def names(self) -> list[str]:
        return [step for step in self.steps if isinstance(step, str)]

    @np.errstate(all="ignore")
    def value(self, children: Mapping[str, Floats]) -> Floats:
        stack: list[Floats] = []
        for step in self.steps:
            if isinstance(step, tuple):
                function, takes = step
                stack[-takes:] = [function(stack[-1]) if takes == 1 else reduce(function, stack[-takes:])]
            else:
                stack.append(children[step] if isinstance(step, str) else np.asarray(step))
        return stack[0]


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> Formula:
    """Parse a formula, which may hold only numbers, names, + - * / ^, brackets and a few functions."""
    if len(text) > _MOST_CHARACTERS:
        raise BadInput(f"the formula is longer than {_MOST_CHARACTERS:,} characters.")
    parser = _Parser(text)
    parser.expression(1, 0)
    if parser.tokens:
        raise parser.unexpected()
    return Formula(tuple(parser.steps))


def rename_in_formula(text: str, old: str, new: str) -> str:
    """Return the formula with a child's new name in place of its old one."""
    spelt = new if new.isidentifier() else '"' + new.replace('"', '""') + '"'

    def renamed(token: re.Match[str]) -> str:
        return spelt if _name(token) == old and not _CALL.match(text, token.end()) else token[0]

    return _TOKEN.sub(renamed, text)


def _name(token: re.Match[str]) -> str | None:
    if token["quoted"]:
        return token[0][1:-1].replace('""', '"') if token[0][0] == '"' else token[0][1:-1]
    return token["word"]


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = list(_TOKEN.finditer(text))[::-1]
        self.steps: list[_Step] = []

    def unexpected(self) -> BadInput:
        if not self.tokens:
            return BadInput("the formula ends too early.")
        token = self.tokens[-1]
        return BadInput(
            f"the formula cannot have {quoted(token[0])} at character {token.start() + 1}. It takes numbers, "
            f"children's names (in quotes if they hold spaces or signs), + - * / ^, brackets, "
            f"{listing(_FUNCTIONS)}."
        )

    def accept(self, sign: str) -> bool:
        found = bool(self.tokens) and self.tokens[-1]["sign"] == sign
        if found:
            self.tokens.pop()
        return found

    def close(self) -> None:
        if not self.accept(")"):
            raise self.unexpected()

    def expression(self, weakest: int, depth: int) -> None:
        if depth > _MOST_NESTING:
            raise BadInput(f"the formula is nested more than {_MOST_NESTING} deep.")
        self.operand(depth + 1)
        while self.tokens and self.tokens[-1]["sign"] in _OPERATORS:
            strength, operator = _OPERATORS[self.tokens[-1]["sign"]]
            if strength < weakest:
                return
            self.tokens.pop()
            self.expression(min(strength + 1, _POWER), depth + 1)
            self.steps.append((operator, 2))

    def operand(self, depth: int) -> None:
        if self.accept("-"):
            self.expression(_POWER, depth)
            self.steps.append((np.negative, 1))
        elif self.accept("+"):
            self.expression(_POWER, depth)
        elif self.accept("("):
            self.expression(1, depth)
            self.close()
        elif not self.tokens or self.tokens[-1]["sign"]:
            raise self.unexpected()
        else:
            token = self.tokens.pop()
            name = _name(token)
            if name is None:
                self.steps.append(float(token[0]))
            elif name in _FUNCTIONS and self.accept("("):
                self.call(name, depth)
            else:
                self.steps.append(name)

    def call(self, name: str, depth: int) -> None:
        function, given = _FUNCTIONS[name], 1
        self.expression(1, depth)
        while function.nin == 2 and self.accept(","):
            self.expression(1, depth)
            given += 1
        self.close()
        if given >= function.nin:
            self.steps.append((function, given))
