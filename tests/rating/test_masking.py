import pytest

from agentgauge.rating.masking import masked


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Loaded Build 13.", "Loaded [hidden]."),
        ("maps/BUILD_13-night.pak, not build13", "maps/[hidden].pak, not [hidden]"),
        ("Build 130 will rebuild 13 walls", "Build 130 will rebuild 13 walls"),
        ("これは新版です", "これは[hidden]です"),
        ("A guard in C+ (v1.2)", "A guard in [hidden])"),
    ],
)
def test_a_name_is_blanked_however_it_is_spelt_but_not_within_another_word(text, shown):
    assert masked(text, ["Build 13", "Build 13 night", "新版", "A", "C+ (v1.2)"]) == shown
