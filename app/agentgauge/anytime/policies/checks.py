"""Checks what a policy returns, before the world takes it."""

import reprlib

import numpy as np
from numpy.typing import NDArray

from agentgauge.anytime.policies.interface import MOVES, Singles

_LARGEST = float(np.finfo(np.float32).max)


class BadAnswer(Exception):
    """Reports a policy's bad answer. The message goes on from "It gave"; `episode` is the first at fault, if known."""

    def __init__(self, message: str, episode: int | None = None) -> None:
        super().__init__(message)
        self.episode = episode


def checked_actions(answer: object, shape: tuple[int, ...]) -> NDArray[np.int64]:
    actions = _numbers(answer, shape, "iuf", "actions")
    fine = (actions >= 0) & (actions < len(MOVES))
    if actions.dtype.kind == "f":
        fine &= actions == np.floor(actions)
    if not fine.all():
        first = int(fine.argmin())
        raise BadAnswer(f"the action {actions.flat[first]}, but actions are whole numbers from 0 to 8", first)
    return actions.astype(np.int64, copy=False)


def checked_messages(answer: object, shape: tuple[int, ...]) -> Singles:
    """Check a policy's messages. The last axis of `shape` is the message's size."""
    if answer is None:
        return np.zeros(shape, dtype=np.float32)
    messages = _numbers(answer, shape, "biuf", "messages (see message_size)")
    fine = np.abs(messages, dtype=np.float64) <= _LARGEST
    if not fine.all():
        first = int(fine.argmin())
        fault = f"a message with {messages.flat[first]}, but messages are finite 32-bit numbers"
        raise BadAnswer(fault, first // shape[-1])
    return messages.astype(np.float32, copy=False)


def _numbers(answer: object, shape: tuple[int, ...], kinds: str, what: str) -> NDArray[np.float64]:
    try:
        array = np.asarray(answer)
    except (ValueError, TypeError, RuntimeError):
        array = np.asarray(None)
    if array.dtype.kind not in kinds:
        raise BadAnswer(f"{reprlib.repr(answer)}, but {what} are numbers")
    if array.shape != shape:
        raise BadAnswer(f"an array of shape {array.shape}, but {what} need the shape {shape}")
    return array
