"""The well-known worded scales, such as Strongly disagree to Strongly agree."""

import re
from collections import Counter

from agentgauge.rating.replies import number_and_label
from agentgauge.rating.rubric import Scale, plain_text

_MIDDLES = ("Neutral", "Neither agree nor disagree", "Undecided", "Neither disagree nor agree", "Neither")
_OPPOSITES = (
    *("dissatisfied satisfied", "unsatisfied satisfied", "unlikely likely", "difficult easy", "hard easy"),
    *("bad good", "poor good", "negative positive", "unclear clear", "unrealistic realistic"),
    *("unnatural natural", "unfair fair", "unhelpful helpful", "uncomfortable comfortable"),
)
_TWO_SIDED = (
    "Very {0}|{0}|{2}|{1}|Very {1}",
    "Very {0}|Somewhat {0}|{2}|Somewhat {1}|Very {1}",
    "Extremely {0}|Somewhat {0}|{2}|Somewhat {1}|Extremely {1}",
    "Extremely {0}|Moderately {0}|Slightly {0}|{2}|Slightly {1}|Moderately {1}|Extremely {1}",
)
# These are filled in with the word that a column's answers share, as in "Very lifelike".
_ONE_SIDED = (
    "Not at all {0}|Slightly {0}|Moderately {0}|Very {0}|Extremely {0}",
    "Not {0} at all|Slightly {0}|Moderately {0}|Very {0}|Extremely {0}",
    "Not at all {0}|Slightly {0}|Somewhat {0}|Very {0}|Extremely {0}",
    "Not at all {0}|Not so {0}|Somewhat {0}|Very {0}|Extremely {0}",
)
_DEGREE = re.compile(r"(?:not at all|slightly|moderately|somewhat|very|extremely) (\w{1,30})")
_USUAL = (
    *(f"Strongly disagree|Disagree|{middle}|Agree|Strongly agree" for middle in _MIDDLES),
    *(f"Strongly disagree|Somewhat disagree|{mid}|Somewhat agree|Strongly agree" for mid in _MIDDLES),
    *(
        f"Strongly disagree|Disagree|{bit} disagree|{middle}|{bit} agree|Agree|Strongly agree"
        for bit in ("Somewhat", "Slightly")
        for middle in _MIDDLES
    ),
    *(f"{very} disagree|Disagree|Neutral|Agree|{very} agree" for very in ("Totally", "Completely")),
    "Low|Medium|High",
    "Bad|Medium|Good",
    "Incomplete|Medium|Complete",
    "Difficult|Sometimes|Usual",
    "None|Low|Medium|High",
    *(f"Very low|Low|{middle}|High|Very high" for middle in ("Medium", "Moderate", "Average")),
    *(f"Never|Rarely|Sometimes|{often}|Always" for often in ("Often", "Usually", "Frequently")),
    "Never|Rarely|Sometimes|Often|Very often",
    "Never|Seldom|Sometimes|Often|Always",
    "Never|Sometimes|About half the time|Most of the time|Always",
    "Poor|Fair|Good|Very good|Excellent",
    "Bad|Poor|Fair|Good|Excellent",
    *(
        f"{worst}|Poor|{middle}|Good|{best}"
        for worst, best in (("Very poor", "Very good"), ("Very poor", "Excellent"), ("Terrible", "Excellent"))
        for middle in ("Fair", "Average")
    ),
    *(f"Not at all|Slightly|Moderately|{very}|Extremely" for very in ("Fairly", "Very")),
    "Not at all|A little|Moderately|Quite a bit|Extremely",
    "None at all|A little|A moderate amount|A lot|A great deal",
    "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
    "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
    "Much worse|Worse|About the same|Better|Much better",
    *(
        pattern.format(worse, better, middle)
        for pattern in _TWO_SIDED
        for worse, better in map(str.split, _OPPOSITES)
        for middle in ("Neutral", f"Neither {better} nor {worse}")
    ),
)
_NEUTRAL = re.compile(r"\|(Neutral|Neither[^|]*|Undecided)(?=\|)")
# A two-sided ladder also comes without its middle, to force a choice.
_FORCED = tuple(dict.fromkeys(_NEUTRAL.sub("", ladder) for ladder in _USUAL if _NEUTRAL.search(ladder)))
_KNOWN = (*_USUAL, *_FORCED)


def is_forced_choice(ladder: Scale) -> bool:
    return "|".join(ladder.labels) in _FORCED


def ladders_of(answers: Counter[str]) -> tuple[list[Scale], int]:
    """The ladders that have the most of these answers, the usual ones first, and how many each has."""
    usual = [(*number_and_label(plain_text(cell)), uses) for cell, uses in answers.most_common(40)]
    usual = [(number, label.rstrip("."), uses) for number, label, uses in usual if label]
    shared = {found[1] for _, label, _ in usual if (found := _DEGREE.fullmatch(label))}
    words = [word for word in shared if len(shared) == 1]
    fits = {}
    for ladder in (*_KNOWN, *(pattern.format(word) for word in words for pattern in _ONE_SIDED)):
        levels = {label: level for level, label in enumerate(ladder.lower().split("|"), 1)} if usual else {}
        fits[ladder] = sum(
            n for number, label, n in usual if label in levels and number in (None, levels[label])
        )
    best = max(fits.values())
    fitting = (ladder.split("|") for ladder, fit in fits.items() if fit == best > 0)
    return [Scale(labels=tuple(map(str.capitalize, labels))) for labels in fitting], best
