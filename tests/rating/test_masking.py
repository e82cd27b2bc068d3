import pytest

from agentgauge.rating.masking import Mask

MASK = Mask(["Build 13", "Build 13 night", "新版", "A", "C+ (v1.2)", "Nightjar", "Owl", "Émeu", "7"])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Loaded Build 13.", "Loaded [hidden]."),
        ("maps/BUILD_13-night.pak, not build13", "maps/[hidden].pak, not [hidden]"),
        ("Build 130 has a bowl for 7 owlets", "Build 130 has a bowl for 7 owlets"),
        ("これは新版です", "これは[hidden]です"),
        ("A guard in C+ (v1.2)", "A guard in [hidden])"),
        ("twonightjars, OwlGuard, myOwl, owl2", "two[hidden]s, [hidden]Guard, my[hidden], [hidden]2"),
        ("?b=Build%2013&c=%2Fowl&d=%C3%89meu", "?b=[hidden]&c=%2F[hidden]&d=[hidden]"),
        ("E\u0301meu", "[hidden]"),
        ("7", "[hidden]"),
        ("build 7 has guard_A", "[hidden] has guard_[hidden]"),
    ],
)
def test_a_name_is_blanked_however_it_is_spelt(text, shown):
    assert MASK(text) == shown


@pytest.mark.parametrize(
    ("name", "hidden", "harmless"),
    [
        ("v1.2", ["version 1.2", "build 1.2", "guardV1_2", "v12"], ["moved 1.2 m", "v1.25", "version 11.2"]),
        (
            "Build 13",
            ["Build 013", "Build no. 13", "v13", "build_id=13"],
            ["Build 130", "Build 103", "13 hens"],
        ),
        ("Run 7", ["run_007"], ["run 70"]),
        ("new AI", ["NewAIController"], ["the new aim", "NEW AIR"]),
        ("İkinci", ["İKİNCİ", "ikinci", "IKINCI"], []),
        ("feature/smart-guards", ["smart-guards", "SmartGuards"], ["a feature"]),
        (
            "1.2",
            ["1.2", "loaded 1.2.", "v1.2", "1.2.0", "version=1.2"],
            ["12", "at 1:2", "1,2", "took 1.2 s", "11.2"],
        ),
        ("12", ["12", "12 is slower", "build = 12", "b12"], ["hp = 12", "at 12:30", "0.12", "12.5", "12%"]),
        ("A", ["loaded A profile", "build A wall", "build a", "version a is slow"], ["build a wall"]),
        ("Build A", ["Build A is slow", "build_a"], ["Build a wall"]),
    ],
)
def test_other_spellings_are_blanked_and_harmless_text_is_not(name, hidden, harmless):
    mask = Mask([name])
    assert [text for text in hidden + harmless if mask(text) != text] == hidden


def test_a_blank_is_not_blanked_again():
    assert Mask(["hidden"])("[hidden-2] is hidden") == "[hidden-2] is [hidden]"


def test_an_edited_text_gets_its_names_back_unless_a_blank_is_gone():
    assert MASK.restored("[hidden] beats [hidden]!", "OWL or Nightjar") == "OWL beats Nightjar!"
    assert MASK.restored("[hidden] wins", "OWL or Nightjar") == "[hidden] wins"
