"""What one version of a rubric changed of another, for whoever was editing the older."""

from collections.abc import Iterator

from agentgauge.features.ratings.pages.rubric_fields import fields_of
from agentgauge.rating.rubric import Rubric

_FIELDS = {
    "title": "title",
    "question": "wording",
    "weight": "weight",
    "reverse": "reverse scoring",
    "subscale": "subscale",
    "scale.levels": "number of levels",
    "scale.lowest": "lowest level",
    "scale.labels": "labelling",
}


def changes(old: Rubric, new: Rubric) -> Iterator[str]:
    """Say what changed between two versions of a rubric. Each new value is quoted whole, so that it can be copied."""
    if new.name != old.name:
        yield f"The name is now {_shown(new.name)}."
    if new.description != old.description:
        yield f"The introduction is now {_shown(new.description)}."
    before, after = ({each.key: fields_of(each) for each in rubric.criteria} for rubric in (old, new))
    yield from (
        f"{_shown(fields['title'])} is removed." for key, fields in before.items() if key not in after
    )
    for key, fields in after.items():
        if key not in before:
            yield f"{_shown(fields['title'])} is added."
            continue
        for name, value in fields.items():
            if value != before[key][name]:
                what = _FIELDS.get(name, "guidance")
                yield f"The {what} of {_shown(before[key]['title'])} is now {_shown(value)}."
    if [key for key in before if key in after] != [key for key in after if key in before]:
        yield "The questions are in another order."


def _shown(text: str) -> str:
    return f"“{' / '.join(text.splitlines())}”" if text else "left out"
