from agentgauge.charts.base import PALETTE, apart, colours, wrapped_axis
from agentgauge.charts.labels import shortened

SWEPT = [
    f"algorithm=ippo_network=recurrent_batch={size}_entropy=0.01_clip=0.2_gamma=0.99" for size in (8, 16)
]


def test_long_names_keep_the_words_that_tell_them_apart():
    spoken = [f"a shared critic with a batch of {size} and a slowly fading bonus" for size in (8, 16)]
    for names, told in ((SWEPT, ("batch=8", "batch=16")), (spoken, ("of 8", "of 16"))):
        for short, words in zip(shortened(names, 20), told, strict=True):
            assert words in short
            assert len(short) <= 20
    assert shortened(["Hare", "1.10", "Hare"], 20) == ["Hare", "1.10", "Hare"]


def test_names_without_words_still_differ():
    short = shortened([f"{'x' * 50}{place}{'x' * 50}" for place in range(200)], 20)
    assert (len(set(short)), max(map(len, short))) == (200, 20)


def test_a_wrapped_name_stays_text():
    (text,) = wrapped_axis(["<b>bold guards</b> on a long patrol"])["ticktext"]
    assert text == "&lt;b&gt;bold guards&lt;/b&gt; on<br>a long patrol"


def test_variants_shown_together_differ_in_colour_and_otherwise_keep_their_own():
    own = colours(map(str, range(200)))
    shown = apart(own, ["10", "0", "1", *map(str, range(20, 200, 10))])
    assert {shown[name] for name in ["10", "0", "1", *map(str, range(20, 90, 10))]} == set(PALETTE)
    assert [shown[name] for name in ("10", "1", "199")] == [own[name] for name in ("10", "1", "199")]
