"""Finding the columns of the variant and the rater where they go by none of the usual names.

A heading only suggests a column. Its cells must agree: "Enemy AI" may head two builds' names, or marks out of five.
"""

import re
from collections.abc import Sequence

from agentgauge.formats.ratings.exports import is_bookkeeping
from agentgauge.formats.ratings.headings import stated_scale, words_of
from agentgauge.formats.ratings.names import IDENTITIES, is_nobody, named
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.rating.checks import NAME_LENGTH

BUILD = r"builds?|versi[oó]n[es]?|versie|versão|variant[es]?|prototypes?|treatment|condition"
ORDINAL = r"first|second|third|fourth|1st|2nd|3rd|4th"

_OPPONENT = r"ai|bots?|model|opponent|enemy|agent|system|algorithm|branch|arm|patch|config\w*"
_TRIED = r"play(ed|ing)?|test(ed|ing)?|try|tried|see|saw|faced?|fight|fought|get|given|assigned|rating"
# These name the variant even above numbers.
_NAMES_A_BUILD = re.compile(
    rf"(?!(?:rate|this|overall|like)\b)(\w+ )?({BUILD})( (id|no|nr|number|name|code|type|used|{_TRIED}))?"
    rf"( ({ORDINAL}|\d))?|(\w+ )?({_OPPONENT}) (id|no|nr|number|name|type)"
    rf"|(please )?(which|what|select|choose|pick|enter)( (?!rating|score|mark|grade)\w+){{0,3}} ({BUILD})\b.*"
)
_MENTIONS_A_BUILD = re.compile(rf"\b({BUILD}|{_OPPONENT})\b|^(which|what|who) .*\byou (\w+ )?({_TRIED})\b")
_OF_SOMETHING_ELSE = re.compile(
    r"\b(windows|os|macos|android|ios|browser|drivers?|phone|headset|device|platform|gpu|cpu|rubric|survey|form"
    r"|unity|unreal|python|java"
    r"|medical|health|do you (\w+ )?(use|have|own|run|play)|have you|play(ed)? (it )?(on|as))\b"
    r"|^(which|what) (level|map|role|class|character|npc|side|team|difficulty|item|task|prompt|clip|video)\b"
)
_A_CHOICE = re.compile(
    r"\b(prefer\w*|favou?rite|best|better|worst|worse|more|most|less|least|liked?|enjoy\w*|rather|recommend|would"
    r"|think|felt|seemed|winner|harder|easier|smarter)\b"
)
_PERSON = (
    r"(play ?)?tester|participant|respondent|subject|player|rater|judge|reviewer|evaluator|annotator|user|worker"
    r"|student|volunteer|person|panell?ist|prolific|mturk|discord|steam"
)
_HANDLE = r"nick ?name|nick|gamer ?tag|handle|initials|alias|pseudonym|user ?name|e ?mail( address)?|pid|uid"
_NAMES_A_PERSON = re.compile(
    rf"((what is|what s|what are|please enter|enter) )?(your )?"
    rf"(({_PERSON})( (id|code|no|nr|number|name|tag))?|(\w+ )?({_HANDLE})|(full|display|screen|in game) name)"
    rf"|(\w+ ){{0,2}}your (name|id)( or \w+)?|who"
)
MOST_LABELS = 8


def variant_columns(sheet: RatingSheet) -> list[str]:
    """The variant's column, and any that share its names or its words, as "First build" and "Second build" do."""
    if (main := variant_column(sheet, list(sheet.columns))) is None or not _says_variant(sheet, main):
        return []

    def stem(name: str) -> str:
        return re.sub(rf"\b({ORDINAL}|next|then|last|column)\b|\d| ", "", words_of(sheet.heading(name)))

    labels = set(sheet.columns[main]) - {""}
    return [
        name
        for name, cells in sheet.columns.items()
        if _says_variant(sheet, name) and (stem(name) == stem(main) or not labels.isdisjoint(cells))
    ]


def variant_column(sheet: RatingSheet, free: Sequence[str]) -> str | None:
    """Find the variant's column: the one under a usual name, else the one whose heading is plainest about it."""

    def plainness(name: str) -> tuple[bool, bool]:
        words = words_of(sheet.heading(name))
        return bool(_NAMES_A_BUILD.fullmatch(words)), bool(re.search(rf"\b({_TRIED})\b", words))

    usual = named(free, "variant", IDENTITIES["variant"])
    return usual or max((name for name in free if _says_variant(sheet, name)), key=plainness, default=None)


def chosen_builds(sheet: RatingSheet) -> set[str]:
    """The answers to such questions as "Which build did you prefer?"."""
    headings = {name: words_of(sheet.heading(name)) for name in sheet.columns}
    return {
        cell
        for name, words in headings.items()
        if _A_CHOICE.search(words) and re.match(r"(overall )?(which|prefer|favou?rite)", words)
        for cell in sheet.columns[name]
    }


def rater_column(sheet: RatingSheet, free: Sequence[str]) -> str | None:
    """Find the rater's column. A bare `id` may only number the rows, so any other name for a person beats it."""
    sent = sheet.as_sent
    free = [name for name in free if name in sent.columns and _names_people(sent, name)]
    usual = named(free, "rater", IDENTITIES["rater"])
    if usual and usual.lower() != "id":
        return usual
    return next((name for name in free if _says_rater(sent, name)), usual)


def is_something_else(words: str) -> bool:
    """Whether a heading's words ask for a preference, or for the rater's own equipment or the like."""
    return bool(_A_CHOICE.search(words) or _OF_SOMETHING_ELSE.search(words))


def _says_variant(sheet: RatingSheet, name: str) -> bool:
    heading, cells = sheet.heading(name), sheet.columns[name]
    words = words_of(re.sub(r"\(.*", "", heading))
    is_plain = _NAMES_A_BUILD.fullmatch(words)
    if not (is_plain or _MENTIONS_A_BUILD.search(words)) or is_bookkeeping(name):
        return False
    if is_something_else(words) or not any(cells):
        return False
    answers = sheet.answers[name]
    if (
        answers.numbers
        and words[-1].isdecimal()
        and not words.startswith("which")
        and " (column " not in name
    ):
        return False
    if is_plain:
        return not answers.ladders and not (answers.stated and answers.numbers and "which" not in words)
    if answers.numbers or answers.ladders or answers.are_yes_or_no or named([name], "character", ("agent",)):
        return False
    is_asked = words.startswith(("which", "what", "who", "select", "choose"))
    is_short = len(words.split()) <= 2 and not re.search(
        r"comment|note|feedback|response|output|reply", words
    )
    labels = set(cells)
    are_labels = all(labels) and len(labels) <= MOST_LABELS and max(map(len, labels)) <= NAME_LENGTH
    return (is_asked or is_short) and are_labels and len(labels) < len(cells)


def _says_rater(sheet: RatingSheet, name: str) -> bool:
    heading, cells = sheet.heading(name), sheet.columns[name]
    # People fill an optional field with "no" and the like, which would make them one rater.
    if "optional" in heading.lower() or stated_scale(heading):
        return False
    if not _NAMES_A_PERSON.fullmatch(words_of(re.sub(r"\(.*", "", heading))):
        return False
    # SurveyMonkey's "Respondent ID" is a response's, and Tally's a person's.
    return not is_bookkeeping(name) or (all(cells) and len(set(cells)) < len(cells))


def _names_people(sheet: RatingSheet, column: str) -> bool:
    """Whether a column may name people. A form's `ID` only numbers its responses, and starts at 1 in every form."""
    cells = sheet.columns[column]
    # One word in place of every address is "anonymous" in the form's language.
    if "mail" in column.lower() and len(set(cells)) == 1 and "@" not in cells[0]:
        return False
    numbers_rows = sheet.times and all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
    return not (numbers_rows and column.lower() == "id") and not all(map(is_nobody, cells))
