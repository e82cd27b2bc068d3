"""Finding words and tasks in the names that a script gives."""

import re
from collections.abc import Iterable


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def task_in(text: str, tasks: Iterable[str]) -> str | None:
    """The longest task that the text names, as `rware-tiny-4ag-v2` does `tiny-4ag`."""
    words = f" {' '.join(words_in(text))} "
    named = (
        task
        for task in tasks
        if task == text or (_has_letters(task) and f" {' '.join(words_in(task))} " in words)
    )
    return max(named, key=len, default=None)


def _has_letters(task: str) -> bool:
    """A task that is called `1` is not named by every value that holds a 1."""
    return any(map(str.isalpha, task))
