"""What a rater still has to answer."""

from collections import defaultdict
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from agentgauge.features.ratings.rubrics import RubricVersions, lineage_by_id
from agentgauge.features.ratings.stored import StoredRating, load
from agentgauge.rating.rubric import Criterion
from agentgauge.wording import count


@dataclass(frozen=True, slots=True)
class RaterProgress:
    """One rater's work on one variant. `parts` counts their ratings of single characters, runs and items."""

    rated_whole: bool = False
    open_questions: int = 0
    parts: int = 0

    @property
    def done(self) -> bool:
        return self.rated_whole and not self.open_questions

    @property
    def remark(self) -> str:
        """Why a variant that was begun is not done."""
        if self.open_questions:
            return count(self.open_questions, "new question")
        only = f"only {count(self.parts, 'character or run', 'characters or runs')} so far"
        return only if self.parts and not self.rated_whole else ""


def progress_of(
    session: Session, rubric_id: int, *conditions: ColumnElement[bool]
) -> defaultdict[tuple[int, int], RaterProgress]:
    """Work out the progress by rater and variant, over the ratings that meet the conditions."""
    lineage = lineage_by_id(session, rubric_id)
    found: defaultdict[tuple[int, int], RaterProgress] = defaultdict(RaterProgress)
    for rating in load(session, lineage, *conditions):
        place = rating.rater_id, rating.variant_id
        if rating.character or rating.run or rating.item:
            found[place] = replace(found[place], parts=found[place].parts + 1)
        else:
            found[place] = RaterProgress(True, len(open_questions(lineage, rating)), found[place].parts)
    return found


def open_questions(lineage: RubricVersions, rating: StoredRating) -> list[Criterion]:
    """List the current questions that the rater has not been asked.

    Free text may be left empty, so such a question is open only until they submit again.
    """
    # Only in a sheet can a question with a scale have been asked and skipped.
    skippable = lineage.at(rating.version).rubric.scales if rating.sheet_id else {}

    def is_open(criterion: Criterion) -> bool:
        answer = rating.answers.get(criterion.key)
        if criterion.scale:
            return criterion.key not in skippable and not (answer and answer.settled)
        earlier = (v for v in lineage.versions if v.created_at is None or v.created_at <= rating.submitted_at)
        return answer is None and all(c.key != criterion.key for v in earlier for c in v.rubric.criteria)

    return list(filter(is_open, lineage.newest.rubric.criteria))
