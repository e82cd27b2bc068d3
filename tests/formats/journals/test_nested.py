import json

import pytest

from agentgauge.errors import BadInput

TALK = [("Ida", "Who has the key?"), ("Max", "I do."), ("Ida", "Open up.")]


def turns(talk=TALK, speaker="name", text="content", **rest):
    return [{speaker: who, text: said, **rest} for who, said in talk]


@pytest.fixture
def read_talk(read_journal):
    def read(document, **options):
        text = document if isinstance(document, str) else json.dumps(document, indent=1)
        found = read_journal("talk.json", text, **options)
        assert (found.unread, found.warnings) == ([], "")
        return [(event.agent, event.text) for event in found.events]

    return read


ROSTER = [{"name": "Ida", "role": "thief"}, {"name": "Max", "role": "guard"}]
ROUNDS = [{"round": 1, "chat": turns(TALK[:2], "player")}, {"round": 2, "chat": turns(TALK[2:], "player")}]
SHAPES = {
    "rounds under a key": {"players": ROSTER, "score": 3, "rounds": ROUNDS},
    "rounds in a list": ROUNDS,
    "rounds as lines": "\n".join(map(json.dumps, ROUNDS)),
    "rounds by number": {
        "day_1": turns(TALK[:2], "speaker", "speech"),
        "day_2": turns(TALK[2:], "speaker", "speech"),
    },
    "lists in lists": [turns(TALK[:1]), turns(TALK[1:])],
    "phases": {"days": [{"dawn": turns(TALK[:1]), "dusk": turns(TALK[1:2])}, {"dawn": turns(TALK[2:])}]},
    "very deep": {"a": {"b": {"c": {"d": {"e": {"f": {"g": {"h": [{"i": turns()}]}}}}}}}},
    "after long settings": {"map": "#" * 200_000, "log": turns()},
    "ChatArena": turns(speaker="agent_name", visible_to="all", msg_type="text"),
    "CAMEL": {"id": "7", **{f"message_{n}": turn for n, turn in enumerate(turns(speaker="role_name"), 1)}},
    "CAMEL's memory": [
        {"message": turn, "agent_id": "a1", "tokens": 9} for turn in turns(speaker="role_name")
    ],
    "a model's reply": [
        {"agent": who, "message": {"role": "assistant", "content": said}} for who, said in TALK
    ],
    "beside documents": {"files": [{"name": "plan.md", "content": "# Plan"}], "log": turns()},
    "LangChain's data": [{"type": "ai", "data": turn} for turn in turns()],
    "LangChain's kwargs": [{"lc": 1, "id": ["langchain", "AIMessage"], "kwargs": turn} for turn in turns()],
    "an author as an object": {"log": [{"author": {"name": who}, "text": said} for who, said in TALK]},
    "one turn a step": {"steps": [{"agent": who, "reply": {"content": said}} for who, said in TALK]},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_talk_is_found_wherever_it_lies(read_talk, shape):
    assert read_talk(SHAPES[shape]) == TALK


def prompt(talk, own):
    said = [("assistant", text) if who == own else ("user", f"{who}: {text}") for who, text in talk]
    return turns([("system", f"You are {own}."), *said], "role")


COPIES = {
    "memories": {"agents": {"Ida": turns(TALK[:1]), "Max": turns(TALK[:2])}, "thread": turns()},
    "memories alone": {"agents": [{"name": "Ida", "memory": turns()}, {"name": "Max", "memory": turns()}]},
    "memories that overlap": {"Max": turns(TALK[1:]), "Ida": turns(TALK[:2])},
    "prompts": {"Ida": prompt(TALK, "Ida"), "Max": prompt(TALK, "Max"), "log": turns()},
    "each step's prompt": {
        "calls": [{"messages": prompt(TALK[:n], TALK[n][0])} for n in range(3)],
        "log": turns(),
    },
    "snapshots": [
        {"step": step, "values": {"messages": turns(TALK[:n])}} for step, n in enumerate((1, 2, 2, 3))
    ],
    "snapshots, newest first": {"history": [{"messages": turns(TALK[:n])} for n in (3, 2, 1)]},
    "rounds and a transcript": {"rounds": ROUNDS, "transcript": turns(speaker="speaker", text="text")},
    "the last message": {"messages": turns(), "last": turns()[-1]},
    "ids": {
        "steps": [
            {"seen": [{"id": f"message-{n}", **turns()[n]} for n in window]} for window in ((0, 1), (1, 2))
        ]
    },
}


@pytest.mark.parametrize("shape", COPIES)
def test_a_copy_of_a_message_does_not_count(read_talk, shape):
    assert read_talk(COPIES[shape]) == TALK


def test_of_two_full_copies_the_one_with_times_is_read(read_journal):
    timed = [
        turn | {"created_at": f"2025-06-01T08:00:0{3 * n}Z"} for n, turn in enumerate(turns(speaker="source"))
    ]
    state = {"Ida": {"context": turns(speaker="source")}, "manager": {"message_thread": timed}}
    assert read_journal("team.json", json.dumps(state)).events[-1].time == "2025-06-01T08:00:06Z"


def test_prompts_that_hold_the_latest_few_messages_make_one_talk(read_talk):
    talk = [
        (("Ida", "Max")[n % 2], f"Point {n}: " + "the cellar door is watched, " * 3 + "so wait.")
        for n in range(6)
    ]
    assert read_talk({"calls": [{"messages": turns(talk[n : n + 3])} for n in range(4)]}) == talk


PASS = [("Ida", "Pass."), ("Max", "Pass.")]
CALL = ("Host", "The sun is up. Talk among yourselves, and then vote on who is to leave the village.")


@pytest.mark.parametrize(
    "rounds",
    [
        [PASS, PASS, PASS],
        [PASS * 2],
        [PASS[:1], PASS, PASS[:1]],
        [[CALL, *TALK], [CALL, *PASS], [CALL, *PASS]],
    ],
)
def test_saying_the_same_again_counts_again(read_talk, rounds):
    said = [turn for talk in rounds for turn in talk]
    assert read_talk({"rounds": [{"talk": turns(talk)} for talk in rounds]}) == said
    assert read_talk({f"round {n}": turns(talk) for n, talk in enumerate(rounds)}) == said


def test_a_phrase_that_two_channels_share_counts_in_both(read_talk):
    whispers = [("Max", "I do."), ("Eve", "Hush."), ("Max", "Later.")]
    assert read_talk({"public": turns(), "whispers": turns(whispers)}) == TALK + whispers


def test_phases_of_stock_phrases_are_no_copies_of_each_other(read_talk):
    days = [{"dawn": turns(PASS), "dusk": turns(PASS[::-1])}] * 3
    assert read_talk({"days": days}) == (PASS + PASS[::-1]) * 3
    assert read_talk({"log": turns(PASS * 3), "Ida": turns(PASS * 2)}) == PASS * 3


def test_rows_that_measure_something_stay_a_table_unless_a_chat_is_asked_for(read_journal):
    rows = json.dumps([{"seed": seed, "reward": 0.5, "messages": turns()} for seed in (1, 2)])
    assert read_journal("results.json", rows).format == "table"
    runs = read_journal("results.json", rows, format="chat").runs
    assert [(run.seed, len(run.journal)) for run in runs] == [("1", 3), ("2", 3)]


def test_one_prompt_among_results_is_no_journal(read_journal):
    result = {"score": 0.5, "config": {"prompt": {"role": "system", "content": "Be brief."}}}
    assert read_journal("result.json", json.dumps(result)).format == "table"


def test_a_long_list_under_a_key_is_the_journal(read_journal):
    found = read_journal("long.json", json.dumps({"log": turns(PASS * 10_001), "memory": turns()}))
    assert (len(found.journal), found.runs[1].identity) == (20_002, found.runs[0].identity)
    assert 'only the list "log" was read, not "memory"' in found.warnings


@pytest.mark.parametrize("document", [{"messages": turns()}, {"rounds": ROUNDS}])
def test_a_document_that_is_cut_short_is_refused(read_journal, document):
    with pytest.raises(BadInput, match="cut short"):
        read_journal("cut.json", json.dumps(document, indent=1)[:-30])


def test_states_that_keep_only_the_latest_messages_count_each_once(read_talk):
    talk = [(("Ida", "Max")[at % 2], f"Door {at}?") for at in range(7)]
    assert (
        read_talk({"states": [{"recent": turns(talk[max(0, end - 3) : end])} for end in range(1, 8)]}) == talk
    )
