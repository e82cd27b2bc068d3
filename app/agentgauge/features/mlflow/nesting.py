"""What a nested run knows of its parent. It is kept among the run's tags, as it was when the run started."""

from collections.abc import Mapping

import msgspec

TAG = "mlflow.agentgauge.parent"


class Parent(msgspec.Struct, frozen=True):
    """`variant` is the parent's tag of that name. Both fields take in what the parent had from its own."""

    parameters: dict[str, str] = {}
    variant: str = ""


def parent_of(tags: Mapping[str, str]) -> Parent:
    return msgspec.json.decode(tags[TAG], type=Parent) if TAG in tags else Parent()


def tags_for_child(parameters: Mapping[str, str], tags: Mapping[str, str]) -> dict[str, str]:
    """What a run with these parameters and tags hands down."""
    above = parent_of(tags)
    parent = Parent({**above.parameters, **parameters}, tags.get("variant", "").strip() or above.variant)
    return {TAG: msgspec.json.encode(parent).decode()}
