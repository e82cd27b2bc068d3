"""Columns that hold answers on a scale, but no judgement of what was rated."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from agentgauge.formats.ratings.answers import Answers
from agentgauge.formats.ratings.headings import question_of, words_of
from agentgauge.formats.ratings.names import is_nobody
from agentgauge.formats.ratings.scales import grids_of
from agentgauge.formats.ratings.table import RatingSheet
from agentgauge.rating.rubric import plain_text

ABOUT_THE_RATER = "it seems to be about the rater"
ABOUT_THE_SESSION = "it seems to record the session, not to judge it"
SAME_FOR_EVERY_VARIANT = "each rater gave every variant the same answer"
ASKED_ONCE = "it is asked once for all the variants in a row"
YES_OR_NO = "it holds only yes or no"

_GAMES = r"(\w+ ){0,2}(games?|gaming|videogames?|genres?|ai|computers?|chatbots?|llms?|vr|programming)\b"
_OF_THE_RATER = re.compile(
    # The whole of a short name.
    r"^(?!player experience$)(your |player |rater |participant )?"
    r"(age( group| range| band| years| in years)?|gender|sex|education|degree"
    r"|occupation|department|role|language|region|income|country|nationality|gamer|expertise|familiarity|seniority|proficiency|recen(t|cy|tly)"
    r"|last played|(play(ing)? |gaming )?freq(uency)?|experience|xp|years?( .*)?|year of (birth|study)|consent)$"
    r"|^(?!user|overall|player exp|game exp|play exp)\w* ?exp$"
    r"|^(max|best|high|highest|top|personal best) ?score$"
    # A question.
    r"|\bhow old\b|\byour (age|gender|sex|education|occupation|income|background|expertise|proficiency|english)\b"
    r"|\bhow (often|frequently|regularly|much|long|recently) (do|have) you (usually |typically |normally )?"
    r"(play|use|game|watch|spend|been|work)|\bwhen did you last\b|\b(per|(hours|times|days) a) (day|week|month)\b"
    r"|\bhow (experienced|familiar|skilled|skilful|skillful|proficient|knowledgeable|good|comfortable) are you\b"
    r"|\b(consider|describe|rate|call) yourself\b|\byour (own |gaming |playing )?(skills?|familiarity)\b"
    r"|\b(prior|previous|past|gaming|years of|level of|how much) (\w+ )?(experience|familiarity)\b"
    r"|\bexperience level\b|\b(experience|familiar|familiarity) (with|in|of|playing) "
    rf"(?!the |this |these |our ){_GAMES}"
    r"|\b(have|had) you (ever )?(played|used)\b|\bhours (played|of gaming)\b|\b(gaming|play) (frequency|habits?)\b"
    r"|^i (often |regularly |usually |frequently )?play\b|^i( a| )m an? (\w+ )?(gamer|player)\b|\bconsent\b"
    # The rater is the subject, and in the present: what was played is asked about in the past.
    r"|\bhow (?!likely|satisfied|happy|pleased|interested|excited|willing|keen|eager|confident|sure|impressed)"
    r"\w+ (are you|do you feel)\b(?!.* (the|this|these|it)\b)|\b(consider|describe|call|see|rate) myself\b"
    r"|^(?!.*\b(the|this|these|it|was|were|did)\b).*\b((do|are|have) you|i (am|m|like|feel|play|have))\b.*"
    r"\b(in general|generally|usually|normally|typically"
    r"|today|right now|last night|spare time|free time)\b"
    rf"|^(i|(how much )?do you) (\w+ )?(like|enjoy|love|play|am good at|am a fan of) (?!.*\b(the|this|these|our)\b)"
    r"(\w+ ){0,3}(games|gaming|videogames|shooters|rpgs)\b"
    r"|^(prior|previous|past) (\w+ ){0,2}(use|usage|exposure|knowledge|play\w*|gaming|training)\b"
    r"|^(english|language|gaming|reading) (proficiency|fluency|level|ability)$"
    r"|^i (agree|confirm|accept|understand|have read)\b.*\b(take part|participat\w+|terms|data|study|18|information)\b"
)
_OF_THE_SESSION = re.compile(
    r"^(deck|level|map|round|order|position|group|cohort|batch|wave|day|week|room|table|seat|team|stage|block"
    r"|scenario|seed|trial|session|match|game|episode|attempt|repeat|repetition|replicate)( ?(id|no|nr|number))?$"
    r"|^(total |time |play ?)?(time|duration|seconds|minutes|mins|hours|deaths|kills|wins|losses|turns|moves|attempts"
    r"|tokens|fps|total|sum|average|avg|mean)( played| spent| taken| score| s| min)?$"
    r"|\bhow many\b(?! stars| points)|\bhow long did\b|^\w+( \w+)? (count|id)$|^(finish\w*|final) (position|place)$"
    # "Number of foes felt right" is a whole sentence, which one can agree with.
    r"|^(n|num|number of times) |^number of (?!.*\b(felt|feels|seemed|seems|was|is) (\w+ )?\w+$)"
    r"|^(which|what) (level|map|round|day|group|team|platform|device)\b(?! of)"
    r"|^\w+( \w+)? (number|no|nr|code|index|setting|reached|completed|collected|played|used)$"
    # Such a question is answered by a choice, so its numbers are codes.
    r"|^(which|what|(where|who|when) (did|do|are|were|is|was|have))\b"
    r"(?!.*\b(extent|degree|level of|rat(e|ing)|score|grade|marks?|stars|think|opinion"
    r"|impression|feel|say|give|about|quality)\b)"
)
# "Did you enjoy your gaming experience?" is about the game after all.
_OF_THE_GAME = re.compile(r"\b(how was|enjoyed|did you (enjoy|like)|satisfied|matched|suited)\b")
_CHECK = re.compile(
    r"\battention check\b|\bpaying attention\b.*\b(select|choose)\b|\b(select|choose)\b.* to show\b"
    r"|\b(select|choose|pick|tick|mark|answer) (\w+ ){1,3}(for|on|in|to) this (row|question|item|line|one)\b"
    r"|^please (select|choose|pick|tick|mark|answer) (\d|(strongly |somewhat )?(dis)?agree|neutral)( here)?$"
)
_GAME_SCORE = re.compile(r"(game |final |total )?(score|points)")
# Fewer raters may well answer a real question alike for two variants.
_ENOUGH_REPEATS = 3


def reason_not_to_score(heading: str, answers: Answers) -> str | None:
    """Why a column is no question, going by its heading."""
    words = {words_of(question_of(heading)), words_of(heading)}
    words |= {words_of(re.sub(r"[(\[].*", "", heading))}
    if any(_OF_THE_GAME.search(text) for text in words):
        return None
    if any(_OF_THE_RATER.search(text) or _CHECK.search(text) for text in words):
        return ABOUT_THE_RATER
    if not (answers.stated or answers.ladders) and any(_OF_THE_SESSION.search(text) for text in words):
        return ABOUT_THE_SESSION
    return None


def doubts(sheet: RatingSheet, roles: Mapping[str, str], answers: Mapping[str, Answers]) -> dict[str, str]:
    """Of the columns in `answers`, those that are scored only where the sheet has nothing better, and why."""
    found: dict[str, str] = {}
    visits = _visits(sheet, roles)
    for grid in grids_of(sheet, answers):
        if all(name in sheet.asked_once for name in grid):
            found |= dict.fromkeys(grid, ASKED_ONCE)
        elif all(_is_the_raters_own(sheet.columns[name], visits) for name in grid):
            found |= dict.fromkeys(grid, SAME_FOR_EVERY_VARIANT)
        elif all(answers[name].are_yes_or_no for name in grid):
            found |= dict.fromkeys(grid, YES_OR_NO)
    for name, own in answers.items():
        if _GAME_SCORE.fullmatch(words_of(name)) and not own.stated and max(own.numbers, default=0) > 10:
            found[name] = ABOUT_THE_SESSION
    return found


def _visits(sheet: RatingSheet, roles: Mapping[str, str]) -> list[dict[int, str]]:
    """For each rater with a name, the variant of each of their rows."""
    columns = {role: sheet.columns[name] for name, role in roles.items()}
    visits: dict[str, dict[int, str]] = defaultdict(dict)
    for row, (rater, variant) in enumerate(
        zip(columns.get("rater", ()), columns.get("variant", ()), strict=False)
    ):
        if not is_nobody(rater):
            visits[plain_text(rater)][row] = plain_text(variant)
    return list(visits.values())


def _is_the_raters_own(cells: Sequence[str], visits: Sequence[Mapping[int, str]]) -> bool:
    """Whether the answer differs between raters, but never between one rater's variants."""
    repeats, answers = 0, set()
    for rows in visits:
        own = {cells[row] for row in rows if cells[row]}
        if len(own) > 1:
            return False
        answers |= own
        if len({variant for row, variant in rows.items() if cells[row]}) > 1:
            repeats += sum(bool(cells[row]) for row in rows) - 1
    return repeats >= _ENOUGH_REPEATS and len(answers) > 1
