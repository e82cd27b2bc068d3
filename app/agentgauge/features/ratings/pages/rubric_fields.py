"""A rubric as the fields of its editor. A field's name is its path in the rubric's document."""

from collections.abc import Iterator, Mapping

from agentgauge.errors import BadInput
from agentgauge.rating.checks import FEWEST_LEVELS, MOST_CRITERIA, MOST_LEVELS
from agentgauge.rating.rubric import Criterion, GameType, Guidance, Rubric, Scale
from agentgauge.web.forms import Form
from agentgauge.wording import count

# One criterion as text, which need not make sense yet.
Fields = dict[str, str]

_SCALE = ("scale.levels", "scale.lowest", "scale.labels")
_GUIDANCE = tuple(f"guidance.{part}" for part in Guidance.model_fields)
_NAMES = ("key", "title", "question", "weight", "reverse", "subscale", *_SCALE, *_GUIDANCE)
_FIRST_SCALE = Scale(labels=("Not at all", "", "", "", "Very much"))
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


def fields_of(criterion: Criterion) -> Fields:
    return {
        "key": criterion.key,
        "title": criterion.title,
        "question": criterion.question,
        "weight": str(criterion.weight).removesuffix(".0"),
        "reverse": "on" if criterion.reverse else "",
        "subscale": criterion.subscale,
        **scale_fields(criterion.scale),
        **{f"guidance.{part}": text for part, text in criterion.guidance},
    }


def scale_fields(scale: Scale | None) -> Fields:
    if scale is None:
        return dict(zip(_SCALE, ("", "1", ""), strict=True))
    labels = scale.labels if any(scale.labels[1:-1]) else (scale.labels[0], scale.labels[-1])
    return dict(zip(_SCALE, (str(len(scale.labels)), str(scale.lowest), "\n".join(labels)), strict=True))


def blank_fields(like: Mapping[str, str] | None = None) -> Fields:
    """Make the fields of a new criterion. It takes the scale of the one before it, as most questionnaires do."""
    fields = fields_of(Criterion(title="", scale=_FIRST_SCALE))
    return fields | {name: like[name] for name in _SCALE} if like and like["scale.levels"] else fields


def typed_fields(form: Form) -> list[Fields]:
    sent = (index for index in range(MOST_CRITERIA + 1) if f"criteria.{index}.title" in form)
    return [{name: form.text(f"criteria.{index}.{name}") for name in _NAMES} for index in sent]


def rearranged(criteria: list[Fields], command: str) -> tuple[list[Fields], int]:
    """Obey `add`, `remove:3`, `up:3` or `down:3`. Also gives the index of the criterion to show."""
    verb, _, place = command.partition(":")
    if verb == "add":
        return [*criteria, blank_fields(criteria[-1] if criteria else None)], len(criteria)
    if place not in map(str, range(len(criteria))):
        return criteria, -1
    index = int(place)
    others = criteria[:index] + criteria[index + 1 :]
    if verb == "remove":
        return others, -1
    target = max(index - 1, 0) if verb == "up" else min(index + 1, len(others))
    return [*others[:target], criteria[index], *others[target:]], target


def typed_rubric(form: Form, source: Rubric | None) -> Rubric:
    """The rubric in the form. It keeps the game types of its `source`, for the criteria that remain."""
    criteria = tuple(_criterion(form, index) for index in range(len(typed_fields(form))))
    kept = {criterion.key for criterion in criteria if criterion.scale}
    game_types = tuple(
        GameType(key=kind.key, name=kind.name, weights={k: w for k, w in kind.weights.items() if k in kept})
        for kind in (source.game_types if source else ())
    )
    return Rubric(
        name=form.text("name"),
        description=form.text("description"),
        criteria=criteria,
        game_types=tuple(kind for kind in game_types if kind.weights),
        preferred_type=source.game_type.key if source and source.game_type else "",
    )


def typed_scale(form: Form, prefix: str, place: str) -> Scale | None:
    """The scale in the fields that start with `prefix`. Labels stand one a line: for every level, or the ends."""
    if not form.text(f"{prefix}.levels"):
        return None
    levels = form.integer(f"{prefix}.levels", f"{place}: the number of levels")
    if not FEWEST_LEVELS <= levels <= MOST_LEVELS:
        raise BadInput(f"{place}: give {FEWEST_LEVELS} to {MOST_LEVELS} levels.", field=f"{prefix}.levels")
    labels = form.text(f"{prefix}.labels").splitlines()
    if len(labels) == 2:
        labels[1:1] = [""] * (levels - 2)
    if len(labels) != levels:
        raise BadInput(
            f"{place} has {levels} levels but {count(len(labels), 'label')}. "
            "Give one line for each level, or two lines for the ends.",
            field=f"{prefix}.labels",
        )
    return Scale(labels=tuple(labels), lowest=form.integer(f"{prefix}.lowest", f"{place}: the lowest level"))


def _criterion(form: Form, index: int) -> Criterion:
    path, place = f"criteria.{index}", f"Criterion {index + 1}"
    return Criterion(
        key=form.text(f"{path}.key"),
        title=form.text(f"{path}.title"),
        question=form.text(f"{path}.question"),
        scale=typed_scale(form, f"{path}.scale", place),
        weight=form.number(f"{path}.weight", f"{place}: the weight"),
        reverse=f"{path}.reverse" in form,
        subscale=form.text(f"{path}.subscale"),
        guidance=Guidance(**{part: form.text(f"{path}.guidance.{part}") for part in Guidance.model_fields}),
    )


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
