import pytest

from agentgauge.errors import BadInput, TooLarge
from agentgauge.formats.base import InputFile, ReadOptions
from agentgauge.formats.ratings.plan import SheetOptions, plan_sheet
from agentgauge.formats.ratings.sheets import column_roles, looks_like_ratings, read_ratings
from agentgauge.formats.ratings.table import MOST_ROWS, read_sheet
from agentgauge.rating.library import GAME
from agentgauge.rating.rubric import Scale
from agentgauge.rating.scores import variant_score

PANEL = "Rater,Build,Impact,Knowledge,Success,Interaction,Deliberation\n"
SURVEY = """Timestamp,1. The guards felt fair.,2. I got  lost often.,What would you change?
3/4/2026 10:00:00,Agree,Strongly Disagree,More light in the cellar please
3/4/2026 10:05:00,strongly agree,Neutral,
"""


@pytest.fixture
def sheet_of(tmp_path):
    def make(text, encoding="utf-8", **options):
        path = tmp_path / "panel.csv"
        path.write_bytes(text.encode(encoding))
        return read_sheet(InputFile(path, path.name, path.stem, options=ReadOptions(**options)))

    return make


def ratings_in(sheet, **chosen):
    return read_ratings(sheet, GAME, column_roles(sheet, GAME, chosen), players=False)


def levels(rating):
    return [answer.level for answer in rating.answers.values()]


def test_answers_are_numbers_or_labels_in_any_case(sheet_of):
    (rating,) = ratings_in(sheet_of(PANEL + "Ana,1.10,BAD,2.0,2 - Sometimes,high,High (3)\n"))
    assert (rating.rater.name, rating.variant, levels(rating)) == ("Ana", "1.10", [1, 2, 2, 3, 3])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("rater;variant;a;b;c;d;e\r\nZoë;B;1,0;2;2;3;3\r\n", "cp1252"),
        ("Spring panel\n\n" + PANEL.replace(",", "\t") + "Zoë\tB\t1\t2\t2\t3\t3\n", "utf-16"),
        (
            "Timestamp,What is your name?,Which build did you play?,"
            + ",".join(f"Rate the characters [{criterion.title}]" for criterion in GAME.criteria)
            + "\n3/4/2026 10:00:00,Zoë,B,Bad,Medium,Sometimes,High,High\n",
            "utf-8-sig",
        ),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_made(sheet_of, text, encoding):
    (rating,) = ratings_in(sheet_of(text, encoding))
    assert (rating.rater.name, rating.variant, levels(rating)) == ("Zoë", "B", [1, 2, 2, 3, 3])


@pytest.mark.parametrize("cell", ["4", "0", "2.5", "Superb", "1 - Usual", "inf"])
def test_a_value_off_the_scale_is_refused_with_its_cell(sheet_of, cell):
    with pytest.raises(BadInput, match=f'panel.csv, line 3, column "Success": "{cell}" is off the scale'):
        ratings_in(sheet_of(PANEL + f"Ana,A,1,1,1,1,1\nBen,A,1,1,{cell},1,1\n"))


def test_gaps_notes_and_characters_are_kept_apart(sheet_of):
    sheet = sheet_of(
        "judge,npc,impact,impact note,knowledge,success\nAna,Cook,3,grows fast,Can't judge,N/A\n"
    )
    (rating,) = ratings_in(sheet)
    assert (rating.variant, rating.character, list(rating.answers)) == (
        "panel",
        "Cook",
        ["impact", "knowledge"],
    )
    assert rating.answers["impact"].note == "grows fast"
    assert rating.answers["knowledge"].cannot_judge
    assert list(map(str, sheet.file.warnings)) == [
        'panel.csv: no column answers "Interaction" and "Deliberation".'
    ]


def test_blank_and_repeated_rows_are_reported(sheet_of):
    sheet = sheet_of(PANEL + "Ana,A,1,1,1,1,1\nBen,A,,,,,\nANA,A,3,3,3,3,3\n")
    assert [levels(rating) for rating in ratings_in(sheet)] == [[1] * 5, [3] * 5]
    blank, repeated = map(str, sheet.file.warnings)
    assert "no answer (line 3)" in blank
    assert "averaged with an earlier row by the same rater on the same thing (line 4)" in repeated


@pytest.mark.parametrize(("raters", "impacts"), [("abca", [3, 1, 1]), ("abab", [1, 1, 1, 3])])
def test_a_form_that_few_sent_in_twice_was_corrected(sheet_of, raters, impacts):
    rows = (f"10:0{n},{rater},{3 if n == 3 else 1}\n" for n, rater in enumerate(raters))
    ratings = ratings_in(sheet_of("Timestamp,rater,impact\n" + "".join(rows)))
    assert [rating.answers["impact"].level for rating in ratings] == impacts


def test_people_who_are_all_called_anonymous_are_not_one_rater(sheet_of):
    ratings = ratings_in(sheet_of("Email,impact\nanonymous,1\nanonymous,3\n"))
    assert len({rating.rater.key for rating in ratings}) == 2


def test_a_variant_or_an_item_is_the_same_in_any_case(sheet_of):
    sheet = sheet_of("rater,build,task,impact\nAna,oak,MAZE,1\nBen,Oak,Maze,2\nCy,Oak,Maze,3\n")
    assert {(rating.variant, rating.item) for rating in ratings_in(sheet)} == {("Oak", "Maze")}


@pytest.mark.parametrize(
    ("text", "chosen", "words"),
    [
        (PANEL, {}, "no rows"),
        ("who,fun\nAna,3\n", {}, "no column is named after a criterion"),
        pytest.param(
            PANEL + "".join(f"Ana,{n},1,1,1,1,1\n" for n in range(501)), {}, "501 variants", id="wide"
        ),
        (PANEL + "Ana,,1,1,1,1,1\n", {}, 'line 2, column "Build": the variant is empty'),
        (PANEL + "Ana,A,1,1,1,1,1\n", {"Bild": "variant"}, 'Did you mean "Build"'),
        (PANEL + "Ana,A,1,1,1,1,1\n", {"Build": "answer:impakt"}, 'Did you mean "answer:impact"'),
        (PANEL + "Ana,A,1,1,1,1,1\n", {"Build": "rater", "Rater": "rater"}, "Ignore one of them"),
    ],
)
def test_an_unusable_sheet_is_refused_with_its_cause(sheet_of, text, chosen, words):
    with pytest.raises(BadInput, match=words):
        ratings_in(sheet_of(text), **chosen)


def test_an_endless_sheet_is_refused(sheet_of):
    with pytest.raises(TooLarge, match="20,000 rows"):
        sheet_of("rater,impact\n" + "Ana,1\n" * (MOST_ROWS + 1))


def test_a_survey_gives_its_own_rubric(sheet_of):
    sheet = sheet_of(SURVEY)
    plan = plan_sheet(sheet, None, SheetOptions(columns={"2. I got lost often.": "reversed"}))
    assert [column.role for column in plan.columns] == ["ignore", "question", "reversed", "text"]
    rubric, ratings = plan.rubric, plan.ratings
    assert [c.title for c in rubric.scored] == ["The guards felt fair.", "I got lost often."]
    assert variant_score(rubric, ratings).place == (3 + 4 + 4 + 2) / 16
    assert ratings[0].answers["what_would_you_change"].note == "More light in the cellar please"
    assert plan_sheet(sheet, rubric, SheetOptions()).ratings == ratings


@pytest.mark.parametrize(("usual", "stray"), [("Agree", "Agre"), ("4", "44")])
def test_a_stray_cell_is_refused_rather_than_hiding_its_question(sheet_of, usual, stray):
    sheet = sheet_of("rater,fun (1-5)\n" + "".join(f"r{n},{usual}\n" for n in range(9)) + f"Ana,{stray}\n")
    problem = plan_sheet(sheet, None, SheetOptions()).problem
    assert f'line 11, column "fun (1-5)": "{stray}" is off the scale' in problem.message


def test_unknown_words_need_their_order_from_the_user(sheet_of):
    sheet, columns = sheet_of("rater,humeur\nAna,gaie\nBen,sombre\n"), {"humeur": "question"}
    assert (
        'it holds "gaie" and "sombre"'
        in plan_sheet(sheet, None, SheetOptions(columns=columns)).problem.message
    )
    options = SheetOptions(columns=columns, scales={"humeur": Scale(labels=("Sombre", "Gaie"))})
    assert [levels(rating) for rating in plan_sheet(sheet, None, options).ratings] == [[2], [1]]


@pytest.mark.parametrize(
    ("raters", "players"), [(range(3), False), (range(40), True), ([*range(20), *range(20)], False)]
)
def test_a_crowd_that_answers_once_each_is_taken_for_playtesters(sheet_of, raters, players):
    sheet = sheet_of("id,fun\n" + "".join(f"p{rater},3\n" for rater in raters))
    assert plan_sheet(sheet, None, SheetOptions()).players is players


@pytest.mark.parametrize(
    ("header", "is_sheet"),
    [
        ("Who,Build,1. Impact,2. Knowledge,3. Success", True),
        ("rater,build,fun", True),
        ("build,player,success,impact,deaths", False),
        ("model,judge,score", False),
    ],
)
def test_a_rating_sheet_is_told_from_measurements_by_its_column_names(header, is_sheet):
    assert looks_like_ratings(header.split(",")) == is_sheet
