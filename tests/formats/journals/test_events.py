import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.errors import BadInput
from agentgauge.formats.journals.builder import journal_of
from agentgauge.formats.journals.fields import NAMES
from agentgauge.journal.events import event_at
from agentgauge.store.journal_packing import pack_chunk, unpack_chunk

EVENTS = [
    {"time": 1.5, "agent": "Zoé", "kind": "feature", "name": "fuel", "value": 2.25},
    {"time": 2, "agent": "007", "to": "Zoé", "text": "Slowly, now."},
]
HEADER = "Timestamp,Speaker,Recipient,Event Name,name,value,Utterance"
TABLE = f'{HEADER}\n1.5,Zoé,,Feature,fuel,2.25,\n2,007,Zoé,,,,"Slowly, now."\n'


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(HEADER.split(","))
    book.active.append([1.5, "Zoé", None, "feature", "fuel", 2.25])
    book.active.append([2, "007", "Zoé", None, None, None, "Slowly, now."])
    book.save(saved)
    return saved.getvalue()


SPELLINGS = {
    "lines.jsonl": "\n".join(map(json.dumps, EVENTS)),
    "list.json": json.dumps(EVENTS),
    "one-a-line.json": "[\n" + ",\n".join(map(json.dumps, EVENTS)) + "\n]",
    "under-a-key.json": json.dumps({"tags": ["x"], "game": {"log": EVENTS}}, indent=2),
    "compact.json": json.dumps({"events": EVENTS}),
    "end-to-end.json": "\n".join(json.dumps(event, indent=2) for event in EVENTS),
    "plain.csv": TABLE,
    "titled.csv": f"Night trial\n\n{TABLE}".encode("utf-16"),
    "excel.csv": f"{HEADER.replace(',', ';')}\r\n1,5;Zoé;NA;feature;fuel;2,25;\r\n2;007;Zoé;;;;Slowly, now.".encode(
        "cp1252"
    ),
    "cells.csv": 'time,event,data\n1.5,feature,"{""agent"": ""Zoé"", ""name"": ""fuel"", ""value"": 2.25}"\n'
    "2,message,\"{'from': '007', 'to': ['Zoé'], 'content': 'Slowly, now.'}\"\n",
    "book.xlsx": workbook(),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_the_open_format_reads_the_same_however_it_is_written(read_journal, name):
    found = read_journal(name, SPELLINGS[name])
    assert [(e.time, e.agent, e.kind, e.to, e.name, e.value, e.text) for e in found.events] == [
        (1.5, "Zoé", "feature", [], "fuel", 2.25, ""),
        (2, "007", "message", ["Zoé"], "", None, "Slowly, now."),
    ]
    assert (found.runs[0].variant, found.warnings) == (name.partition(".")[0], "")


def test_lines_that_give_no_event_are_counted_with_their_reasons(read_journal):
    lines = [
        "Engine started",
        '{"time": 1, "agent": 1.10, "kind": "stuck", "x": 0.50,}',
        '{"time": "noon", "agent": "Ann", "kind": "stuck"}',
        '{"time": 2, "agent": "Ann"}',
        '{"time": 3, "agent": "Ann", "kind": "goal", "achieved": "perhaps"}',
        '{"time": "2024-03-02T07:30:05Z", "agent": "Ann", "kind": "stuck"}',
        '{"time": 4, "agent": "An',
    ]
    found = read_journal("night.jsonl", "\n".join(lines))
    assert [(event.agent, event.extra) for event in found.events] == [("1.10", {"x": 0.5})]
    causes = ("JSON", '"noon"', "neither a kind", '"perhaps"', "in dates", "JSON")
    assert found.unread == [1, 3, 4, 5, 6, 7]
    assert all(cause in line.reason for cause, line in zip(causes, found.journal.unread.first, strict=True))


def test_a_blank_field_gives_way_to_its_other_name(read_journal):
    found = read_journal("merged.csv", "agent,speaker,text\nAnn,radio,Hi\n,Bo,Ho\n")
    assert [event.agent for event in found.events] == ["Ann", "Bo"]


def test_variant_and_run_columns_split_a_file_into_journals(read_journal):
    table = "build,run,seed,agent,kind\n1.10,a,7,Ann,stuck\n1.2,a,7,Ann,stuck\n1.10,b,8,Bo,stuck\n1.10,a,7,Bo,fell\n"
    found = read_journal("all.csv", table)
    assert [(run.variant, run.name, run.seed, len(run.journal)) for run in found.runs] == [
        ("1.10", "a", "7", 2),
        ("1.2", "a", "7", 1),
        ("1.10", "b", "8", 1),
    ]


def test_one_events_build_does_not_make_a_variant(read_journal):
    events = [{"agent": "Ann", "kind": "order", "build": "tower"}, *[{"agent": "Ann", "kind": "walk"}] * 2]
    found = read_journal("night.json", json.dumps(events))
    assert ([run.variant for run in found.runs], found.events[0].extra) == (["night"], {"build": "tower"})


def test_roles_make_a_table_a_journal_or_keep_it_a_table(read_journal):
    found = read_journal("a.csv", "npc,ai,kind\nAnn,old,stuck\n", roles={"npc": "agent", "ai": "variant"})
    assert (found.events[0].agent, found.runs[0].variant) == ("Ann", "old")
    assert (
        read_journal("b.csv", "agent,kind,energy\nAnn,wolf,3\n", roles={"kind": "metric"}).format == "table"
    )


OWN_ROLES = {"npc": "agent", "verb": "kind", "towards": "to", "line": "text"}
OWN_NAMES = {
    "own.jsonl": '{"ts": 3, "npc": "Ann", "verb": "barter", "towards": "Bo", "line": "Two coins."}\n',
    "own.csv": "ts,npc,verb,towards,line\n3,Ann,barter,Bo,Two coins.\n",
}


@pytest.mark.parametrize("name", OWN_NAMES)
def test_roles_name_the_fields_of_a_log_with_names_of_its_own(read_journal, name):
    (event,) = read_journal(name, OWN_NAMES[name], roles=OWN_ROLES).events
    assert (event.agent, event.kind, list(event.to), event.text) == ("Ann", "barter", ["Bo"], "Two coins.")


@pytest.mark.parametrize("name", OWN_NAMES)
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"roles": {"verb": "kind"}}, "a journal needs a column for the agent"),
        ({"roles": {**OWN_ROLES, "verb": "text"}}, "only one column can be the text"),
        ({"format": "events"}, "give those roles to its columns"),
    ],
)
def test_roles_that_make_no_journal_are_refused(read_journal, name, options, cause):
    with pytest.raises(BadInput, match=cause):
        read_journal(name, OWN_NAMES[name], **options)


def test_a_long_journal_comes_in_parts_of_one_run(read_journal):
    found = read_journal(
        "long.csv", "agent,text\n" + "".join(f"Ann,{n} {'x' * 5_000}\n" for n in range(1_000))
    )
    assert len(found.runs) > 1
    assert len({run.identity for run in found.runs}) == 1
    assert [event.file_line for event in found.events] == list(range(2, 1_002))


def test_a_chats_sender_is_its_name_else_its_role(read_journal):
    history = [
        {"role": "user", "content": [{"type": "text", "text": "Look:"}, {"type": "image_url"}]},
        {"role": "assistant", "name": "Planner", "content": None, "tool_calls": [{"id": "1"}]},
        "…",
    ]
    found = read_journal("chat.json", json.dumps({"task": "plan", "messages": history}, indent=1))
    assert [(e.agent, e.kind, e.text) for e in found.events] == [
        ("user", "message", "Look:\n[image_url]"),
        ("Planner", "message", ""),
    ]
    assert (found.format, found.journal.clock, len(found.unread)) == ("chat", "none", 1)


def test_a_list_that_is_cut_short_is_refused(read_journal):
    with pytest.raises(BadInput, match="cut short"):
        read_journal("cut.json", json.dumps(EVENTS, indent=1)[:-20])


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=6),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "time"]), inner, max_size=2)
    ),
    max_leaves=3,
)


@given(st.dictionaries(st.sampled_from([*NAMES, "other"]), ANY_JSON, max_size=5))
def test_any_event_is_either_refused_in_words_or_can_be_stored_and_shown(fields):
    try:
        journal = journal_of([{"kind": "feature", **fields}])
    except BadInput as refusal:
        assert refusal.message.startswith("events[0]: ")
    else:
        assert event_at(unpack_chunk(*pack_chunk(journal)), 0, 1) == event_at(journal, 0, 1)


@pytest.mark.parametrize(
    ("agent", "fact", "told"),
    [
        ("WARDEN", "the king's road", '"Warden" and "WARDEN" are taken for two agents.'),
        ("Warden", "The king’s road.", "are taken for two names."),
        ("Warden 2", "the king's roads", ""),
    ],
)
def test_one_name_spelt_in_two_ways_is_pointed_out(read_journal, agent, fact, told):
    read = read_journal("a.csv", f"agent,kind,name\nWarden,knows,the king's road\n{agent},needs,{fact}\n")
    assert told in read.warnings
    assert bool(read.warnings) == bool(told)
