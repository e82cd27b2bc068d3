"""A turn of a chat, as LLM tools and games write it, put in the open format's fields."""

import re
from functools import lru_cache

from agentgauge.formats.base import find_column
from agentgauge.formats.journals.fields import NAMES, Fields, as_text

# These are roles in a model's prompt, and do not say which agent spoke.
BARE_ROLES = frozenset(
    ("system", "developer", "user", "human", "assistant", "ai", "model", "tool", "function")
)

_PEOPLE = (*NAMES["agent"], "player", "player name", "speaker name", "author", "character", "role name")
_TEXTS = ("content", *NAMES["text"], "speech", "statement", "dialogue", "msg", "parts")
# Much else has a name or a source and a text, so those mark a turn only beside a `content`.
_SENDERS_OF_CONTENT = ("name", *_PEOPLE, "role", "source", "type")
_DOCUMENT = re.compile(r"\w\.(?:md|txt|pdf|docx?|html?|json|csv|ya?ml|py|js|ts)$|^https?://")
_MODELS_OWN = ("assistant", "ai", "model")


def message_of(turn: Fields) -> Fields | None:
    """The turn as a message, or None if it does not say who said what."""
    text, senders = _keys(tuple(turn))
    for key in senders:
        if (
            (agent := _name(turn[key]))
            and (key != "type" or agent in BARE_ROLES)
            and not _DOCUMENT.search(agent)
        ):
            if text not in ("content", "parts") and not isinstance(turn[text], str):
                return None
            rest = {other: value for other, value in turn.items() if other not in (key, text)}
            return rest | {"kind": "message", "agent": agent, "text": _text(turn[text])}
    return None


def speakers_turn(turn: Fields) -> Fields | None:
    """As `message_of`, where the list is known to be a chat: a turn that only calls a tool has no content."""
    return message_of(turn) or message_of({"content": None, **turn})


def unwrapped(outer: Fields, inner: Fields) -> Fields | None:
    """The message in a wrapper. It is from whom it names, or where that is a mere "assistant", the wrapper."""
    around = {key: value for key, value in outer.items() if not isinstance(value, dict | list)}
    own = message_of(inner)
    if own and own["agent"] not in _MODELS_OWN:
        return {**around, **own}
    return message_of({**around, **inner})


@lru_cache(maxsize=1024)
def _keys(keys: tuple[str, ...]) -> tuple[str, list[str]]:
    """The key of the text, and those that may name its sender, best first."""
    if (column := find_column(keys, *_TEXTS)) is None:
        return "", []
    names = _SENDERS_OF_CONTENT if keys[column] == "content" else (*_PEOPLE, "role")
    if keys[column] != "content" and "role" in keys:
        names = ("name", *names)
    return keys[column], [keys[found] for name in names if (found := find_column(keys, name)) is not None]


def _name(sender: object) -> str:
    if isinstance(sender, dict):
        sender = sender.get("name") or sender.get("role") or sender.get("id")
    return "" if isinstance(sender, list | dict) else as_text(sender)


def _text(content: object) -> str:
    # Content may be a list of parts. A picture or a tool call is named, not spelt out.
    if not isinstance(content, list):
        return as_text(content)
    return "\n".join(
        as_text(
            part.get("text", f"[{part.get('type', part.get('name', 'part'))}]")
            if isinstance(part, dict)
            else part
        )
        for part in content
    )
