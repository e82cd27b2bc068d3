"""What makes a rubric usable. A refusal's `field` is the path in the rubric's document."""

import re
from collections import Counter
from collections.abc import Collection

from agentgauge.errors import BadInput, TooLarge
from agentgauge.rating.rubric import KEY_LENGTH, Criterion, GameType, Rubric, Scale, key_from, plain_text
from agentgauge.wording import count, quoted

MOST_CRITERIA = 100
FEWEST_LEVELS, MOST_LEVELS = 2, 101
_FURTHEST_START = 100
NAME_LENGTH, TITLE_LENGTH, TEXT_LENGTH = 100, 300, 5_000

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_KEY = re.compile(rf"[\w-]{{1,{KEY_LENGTH}}}")


def checked(rubric: Rubric, *, retired: Collection[str] = ()) -> Rubric:
    """The rubric with its missing keys filled in, or a refusal.

    No key is made up that is in `retired`: a new question must not inherit the answers to a removed one.
    """
    check_text(rubric.name, "The rubric's name", "name", NAME_LENGTH, required=True)
    check_text(rubric.description, "The description", "description", TEXT_LENGTH)
    if len(rubric.criteria) > MOST_CRITERIA:
        message = f"The rubric has {len(rubric.criteria):,} criteria; the limit is {MOST_CRITERIA}."
        raise TooLarge(message, field="criteria")
    rubric = _with_keys(rubric, retired)
    _check_key(rubric.key, "The rubric's key", "key")
    for index, criterion in enumerate(rubric.criteria):
        _check_criterion(criterion, f"Criterion {index + 1}", f"criteria.{index}")
    _check_metric_names(rubric)
    if not rubric.scored:
        raise BadInput("A rubric needs at least one criterion with a scale.", field="criteria")
    if not any(rubric.weights.values()):
        raise BadInput("Every weight is 0, so E would say nothing. Raise at least one.", field="criteria")
    for index, kind in enumerate(rubric.game_types):
        _check_game_type(kind, rubric, f"game_types.{index}")
    return rubric.preferring(rubric.preferred_type)


def check_text(text: str, what: str, field: str, most: int, *, required: bool = False) -> None:
    if required and not text.strip():
        raise BadInput(f"{what} is empty.", field=field)
    if len(text) > most:
        raise BadInput(f"{what} has {len(text):,} characters; the limit is {most:,}.", field=field)
    if _UNSTORABLE.search(text):
        raise BadInput(f"{what} holds a NUL or half a character. Remove it.", field=field)


def _with_keys(rubric: Rubric, retired: Collection[str]) -> Rubric:
    taken = {*retired, *(c.key for c in rubric.criteria), *map(key_from, rubric.subscales)}
    criteria = []
    for criterion in rubric.criteria:
        key = criterion.key or key_from(criterion.title, taken)
        taken.add(key)
        criteria.append(criterion.model_copy(update={"key": key}))
    return rubric.model_copy(update={"key": rubric.key or key_from(rubric.name), "criteria": tuple(criteria)})


def _check_key(key: str, what: str, field: str) -> None:
    if not _KEY.fullmatch(key):
        raise BadInput(
            f"{what} is {quoted(key)}. Use up to {KEY_LENGTH} letters, digits, _ and -: no spaces or dots.",
            field=field,
        )


def _check_weight(weight: float, what: str, field: str) -> None:
    if not 0 <= weight <= 1:
        raise BadInput(f"{what} is {weight:g}. A weight lies between 0 and 1.", field=field)


def _check_criterion(criterion: Criterion, place: str, path: str) -> None:
    check_text(criterion.title, f"{place}: the title", f"{path}.title", TITLE_LENGTH, required=True)
    place = f"{place}, {quoted(criterion.title)}"
    _check_key(criterion.key, f"{place}: the key", f"{path}.key")
    _check_weight(criterion.weight, f"{place}: the weight", f"{path}.weight")
    check_text(criterion.question, f"{place}: the question", f"{path}.question", TEXT_LENGTH)
    check_text(criterion.subscale, f"{place}: the subscale", f"{path}.subscale", NAME_LENGTH)
    for part, text in criterion.guidance:
        check_text(text, f"{place}: the guidance", f"{path}.guidance.{part}", TEXT_LENGTH)
    if criterion.scale:
        _check_scale(criterion.scale, place, f"{path}.scale")


def _check_scale(scale: Scale, place: str, path: str) -> None:
    field = f"{path}.labels"
    if not FEWEST_LEVELS <= len(scale.labels) <= MOST_LEVELS:
        levels = count(len(scale.labels), "level")
        raise BadInput(
            f"{place}: the scale has {levels}. Give {FEWEST_LEVELS} to {MOST_LEVELS}.", field=field
        )
    if not (scale.labels[0] and scale.labels[-1]):
        raise BadInput(f"{place}: label at least the lowest and the highest level.", field=field)
    for label in scale.labels:
        check_text(label, f"{place}: a label", field, NAME_LENGTH)
    label, uses = Counter(plain_text(label) for label in scale.labels if label).most_common(1)[0]
    if uses > 1:
        raise BadInput(f"{place}: {uses} levels are labelled {quoted(label)}. Tell them apart.", field=field)
    if abs(scale.lowest) > _FURTHEST_START:
        advice = f"Start between -{_FURTHEST_START} and {_FURTHEST_START}."
        raise BadInput(f"{place}: the scale starts at {scale.lowest}. {advice}", field=f"{path}.lowest")


def _check_metric_names(rubric: Rubric) -> None:
    """Refuse keys that clash. Criteria, subscales and E share one name space in trees."""
    owners = {"E": "the total score"}
    subscales: set[str] = set()
    for index, criterion in enumerate(rubric.criteria):
        claims = [(criterion.key, f"criterion {index + 1}", "key")]
        if criterion.scale and criterion.subscale and criterion.subscale not in subscales:
            subscales.add(criterion.subscale)
            name = criterion.subscale
            claims.append((key_from(name), f"the subscale {quoted(name)}", "subscale"))
        for key, owner, part in claims:
            if key in owners:
                message = f"Both {owners[key]} and {owner} have the key {quoted(key)}. Rename one."
                raise BadInput(message, field=f"criteria.{index}.{part}")
            owners[key] = owner


def _check_game_type(kind: GameType, rubric: Rubric, path: str) -> None:
    check_text(kind.name, "A game type's name", f"{path}.name", NAME_LENGTH, required=True)
    _check_key(kind.key, f"The key of the game type {quoted(kind.name)}", f"{path}.key")
    for key, weight in kind.weights.items():
        title = rubric.criterion(key).title
        _check_weight(weight, f"In {quoted(kind.name)}, the weight of {quoted(title)}", f"{path}.weights")
