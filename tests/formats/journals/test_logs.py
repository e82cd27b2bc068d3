import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.errors import BadInput
from agentgauge.formats.journals.pattern import compile_pattern

CLASSIC = """Harbour trial
1.  Fri Mar  1 23:59:58 2024: [Output Old Pilot] : Tide's turning: hurry.
He sounds
worried.

2. Sat Mar 02 00:00:03 2024:[GEMO Clerk]
Sat Mar  2 00:00:03 2024 : [GAFF Clerk]
Sat Mar  2 00:00:04 2024: [Input Clerk]: Tide's turning: hurry.
Sat Mar  2 00:0
Sat Mar  2 00:00:09 2024: [MOVE Clerk]: north
"""

AIWOLF = """0,status,1,WEREWOLF,ALIVE,reds,Al
0,status,2,SEER,ALIVE,blues,Alba
0,status,3,WEREWOLF,ALIVE,greens,Cy
0,talk,0,0,3,Well, @Alba, "who" is it?,1700000000
0,talk,1,0,2,Skip,1700000004
0,talk,2,1,2,I count 3,1700000009
0,whisper,0,0,1,Her, tonight.
1,vote,2,1
1,attack,-1,true
server stopped
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_classic_journal_keeps_prose_as_notes_and_counts_broken_lines(read_journal, encoding):
    found = read_journal("trial.txt", CLASSIC.replace("\n", "\r\n").encode(encoding))
    assert [event.kind for event in found.events] == ["message", "emotion", "affection", "input", "MOVE"]
    first = found.events[0]
    assert (first.agent, first.text, first.note) == (
        "Old Pilot",
        "Tide's turning: hurry.",
        "He sounds worried.",
    )
    assert (first.time, found.events[-1].time) == ("2024-03-01T23:59:58", "2024-03-02T00:00:09")
    assert found.unread == [1, 9]
    assert "2 lines could not be read" in found.warnings


def test_aiwolf_names_its_players_and_tells_passes_from_messages(read_journal):
    found = read_journal("game.log", AIWOLF)
    messages = [(event.agent, event.to, event.text) for event in found.events if event.kind == "message"]
    assert messages == [
        ("Cy", ["Alba"], 'Well, @Alba, "who" is it?'),
        ("Alba", [], "I count 3"),
        ("Al", ["Cy"], "Her, tonight."),
    ]
    rest = [(event.kind, event.agent, event.name) for event in found.events[4:] if event.kind != "message"]
    assert rest == [("pass", "Alba", "Skip"), ("action", "Alba", "vote"), ("attacked", "", "")]
    assert (found.events[3].time, found.unread) == ("2023-11-14T22:13:20Z", [10])


def test_robocup_splits_commands_but_not_within_quotes(read_journal):
    found = read_journal(
        "match.rcl",
        '3,0\t(referee play_on)\n4,2\tRecv Gulls_2: (turn -8.5)(say "x)(y")\n'
        '5,0\tRecv Gulls_Coach: (say (freeform "hold (left)"))\n6,0\tRecv Gulls_2: (dash 10\n',
    )
    assert [(event.time, event.agent, event.kind, event.name, event.text) for event in found.events] == [
        (3, "", "referee", "play_on", ""),
        (4, "Gulls_2", "action", "turn", "-8.5"),
        (4, "Gulls_2", "message", "", "x)(y"),
        (5, "Gulls_Coach", "message", "", "hold (left)"),
    ]
    assert (found.journal.clock, found.events[2].to, found.unread) == ("ticks", ["everyone"], [4])


def test_a_pattern_reads_a_log_however_much_noise_comes_first(read_journal):
    log = "Loading, please wait\n" * 300 + "[1.5] Old Pilot -> Clerk: Note: a -> b\n"
    found = read_journal("Player.log", log, pattern="[{time}] {agent} -> {to}: {text}")
    assert [(e.time, e.agent, e.to, e.text) for e in found.events] == [
        (1.5, "Old Pilot", ["Clerk"], "Note: a -> b")
    ]
    assert (found.journal.unread.count, len(found.unread)) == (300, 50)


@pytest.mark.parametrize(
    "time",
    ["7", "2024-03-02 07:30:05,120", "Sat Mar  2 07:30:05 2024", "7:30:05 PM", "2024.03.02-07.30.05:120"],
)
def test_a_time_in_a_pattern_may_hold_spaces_and_colons(time):
    fields = compile_pattern("{time} {} {agent}:{text}").fields(f"{time} INFO Gull 7:hi: there")
    assert fields == {"time": time, "agent": "Gull 7", "text": "hi: there"}


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("{agent} waves", "neither {text} nor {kind}"),
        ("{agent}{text}", "nothing between"),
        ("{text} {text}", "twice"),
        ("{agent: {text}", "brace"),
        ("<{agent}> {text}", "no line could be read. The first is line 1"),
    ],
)
def test_a_pattern_that_cannot_work_says_why(read_journal, pattern, cause):
    with pytest.raises(BadInput) as refused:
        read_journal("game.log", "Ann: hello\n", pattern=pattern)
    assert cause in refused.value.message


def test_a_mistyped_field_is_pointed_out(read_journal):
    assert 'Did you mean "agent"' in read_journal("a.log", "Ann: hi\n", pattern="{agnet}: {text}").warnings


def test_a_long_line_that_nearly_matches_is_not_tried_in_every_way():
    assert compile_pattern("{a} {b} {c} {d} {e} {text}!").fields("word " * 20_000) is None


@given(st.lists(st.text("ab1.*(\\$é", min_size=1), min_size=2, max_size=2), st.sampled_from("|[]^+?"))
def test_a_pattern_gives_back_what_was_written_into_it(words, mark):
    found = compile_pattern(f"{{{{{mark}{{agent}}{mark} {{text}}").fields(
        f"{{{mark}{words[0]}{mark}  {words[1]}"
    )
    assert found == {"agent": words[0], "text": words[1]}


TIMED = "[{time}] {agent}: {text}"
PLAN = "The plan:\n\n[1] Doors: lock them\n- [x] Map: done\n```\nif late:\n    wait()\nERROR = 2\n```"


@pytest.mark.parametrize("start", [" ", "\n"])
def test_a_message_goes_on_over_the_lines_below_it(read_journal, start):
    found = read_journal(
        "a.log", f"[09:00:00] Ida:{start}{PLAN}\n\n[09:00:07] Max: Good.\nBye", pattern=TIMED
    )
    assert [(e.agent, e.text) for e in found.events] == [("Ida", PLAN), ("Max", "Good.\nBye")]
    assert (found.unread, "went to the message above" in found.warnings) == ([], True)


def test_without_times_headings_and_code_name_no_speaker(read_journal):
    text = "Look.\nSteps:\nHere is what I found: little\n```\nelse: stop\n```\n  depth: 3"
    found = read_journal("a.log", f"Ida: {text}\nMax: Good.\n", pattern="{agent}: {text}")
    assert [(e.agent, e.text) for e in found.events] == [("Ida", text), ("Max", "Good.")]


@pytest.mark.parametrize(
    "other",
    [
        "[09:00:03] Saving the game",
        "2024-03-02 09:00:03,120 httpx POST /chat",
        "WARNING:root:slow frame",
        "Traceback (most recent call last):",
        "NullReferenceException: no door",
    ],
)
def test_another_loggers_lines_end_a_message_and_are_counted(read_journal, other):
    log = f"[09:00:00] Ida: One\nTwo\n{other}\n  in main\nKeyError: 3\n[09:00:07] Max: Good.\n"
    found = read_journal("a.log", log, pattern=TIMED)
    assert ([event.text for event in found.events], found.unread) == (["One\nTwo", "Good."], [3, 4, 5])


@pytest.mark.parametrize(
    ("pattern", "log"),
    [
        ("[{time}] {agent} -> {to}: {text}", "[9] Ida -> Max: Hi\n[10.5] Max: Ho\n"),
        ("{agent} -> {to}: {text}", "Ida -> Max: Hi\nMax: Ho\n"),
        ("[{time}] {kind} {agent}: {text}", "[9] stuck Ida: Hi\nLoading\n"),
    ],
)
def test_no_message_takes_in_an_event_that_the_pattern_misses(read_journal, pattern, log):
    found = read_journal("a.log", log, pattern=pattern)
    assert ([event.text for event in found.events], found.unread) == (["Hi"], [2])


def test_aiwolf_talk_may_hold_line_breaks(read_journal):
    log = "0,status,1,SEER,ALIVE,reds,Al\n0,talk,0,0,1,First,\nthen this,1700000000\nserver stopped\n"
    found = read_journal("game.log", log)
    assert (found.events[1].text, found.events[1].time, found.unread) == (
        "First,\nthen this",
        "2023-11-14T22:13:20Z",
        [4],
    )
