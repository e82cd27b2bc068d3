import pytest

from agentgauge import wording


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.40894, "0.409"),
        (8.5, "8.5"),
        (999.7, "1,000"),
        (12345.6, "12,346"),
        (1.1e-13, "1.1e-13"),
        (-0.0, "0"),
        (2e20, "2e+20"),
    ],
)
def test_numbers_keep_what_matters(value, shown):
    assert wording.number(value) == shown


def test_only_certainty_reads_as_0_or_100_percent():
    assert [wording.percent(share) for share in (0, 0.001, 0.59, 0.999, 1)] == [
        "0%",
        "<1%",
        "59%",
        ">99%",
        "100%",
    ]


def test_a_long_list_says_how_many_more_there_are():
    assert wording.listing("abc") == "a, b and c"
    assert wording.listing("abcdef", most=3) == "a, b and 4 more"
