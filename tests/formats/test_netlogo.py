import pytest

from agentgauge.errors import BadInput

TOP = """"BehaviorSpace results (NetLogo {})"
"ants.nlogo"
"forage"
"03/01/2025 10:00:00:000 +0000"
"min-pxcor","max-pxcor","min-pycor","max-pycor"
"-8","8","-8","8"
"""
TABLE = '''"[run number]","rule","ants","rng-seed","[step]","food","ants"
"2","""greedy""","30","8","0","20","30"
"1","""shy""","30","7","0","10","30"
"2","""greedy""","30","8","1","21","29"
"1","""shy""","30","7","1","11.5","28"
"1","""shy""","30","7","2","12","27"
'''
OLD_SHEET = '''"[run number]","1","1","2","2"
"rule","""shy""",,"""greedy""",
"ants","30",,"30",
"rng-seed","7",,"8",
"[reporter]","food","ants","food","ants"
"[final]","12","27","21","29"
"[steps]","2","2","1","1"

"[all run data]","food","ants","food","ants"
,"10","30","20","30"
,"11.5","28","21","29"
,"12","27",,
'''
NEW_SHEET = '''"[run number]","1","1","1","2","2","2"
"rule","""shy""",,,"""greedy""",,
"ants","30",,,"30",,
"rng-seed","7",,,"8",,
"[total steps]","2","2","2","1","1","1"

"[all run data]","[step]","food","ants","[step]","food","ants"
,"0","10","30","0","20","30"
,"1","11.5","28","1","21","29"
,"2","12","27"
'''
EXPORTS = {
    "table": TOP.format("6.4.0") + TABLE,
    "table without its heading": TABLE,
    "spreadsheet of version 5": TOP.format("5.3.1") + OLD_SHEET,
    "spreadsheet of version 7": TOP.format("7.0.0") + NEW_SHEET,
    "spreadsheet saved with semicolons": TOP.replace(",", ";")
    + NEW_SHEET.replace(",", ";").replace(".", ","),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_every_export_gives_the_same_runs(read_saved, export):
    read = read_saved(EXPORTS[export])
    assert read.formats == ["netlogo"]
    assert read.values("food") == {"rule=shy": [[10, 11.5, 12]], "rule=greedy": [[20, 21]]}
    assert sorted(step for step, _, _ in read.points("ants")) == [0, 0, 1, 1, 2]
    first = next(run for run in read.runs if run.name == "1")
    assert (first.seed, first.parameters) == ("7", {"rule": "shy", "ants": "30", "rng-seed": "7"})


def test_final_values_stand_at_each_runs_last_step(read_saved):
    text = '"[run number]","1","2"\n"q","0","1"\n"[steps]","40","55"\n\n'
    text += '"[initial & final values]","food","food"\n,"3","4"\n'
    assert read_saved(text).points("food") == [(40, None, 3), (55, None, 4)]


def test_a_parameter_that_differs_between_files_names_variants_too(read_saved):
    read = read_saved({"few.csv": TABLE, "many.csv": TABLE.replace('""","30"', '""","90"')})
    assert sorted(read.variants) == [f"rule={rule}, ants={n}" for rule in ("greedy", "shy") for n in (30, 90)]


def test_the_user_may_choose_the_parameters(read_saved):
    read = read_saved(NEW_SHEET, roles={"ants": "variant"})
    assert read.variants == ["ants=30"]
    assert [run.parameters["rule"] for run in read.runs] == ["shy", "greedy"]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ('"rule","[step]","(mean) food","(std) food"\n"1","0","3","0.5"\n', "stats"),
        ('"[reporter]","[run number]","rule","[step]","[0]"\n"[xcor] of ants","1","1","0","2"\n', "lists"),
    ],
)
def test_exports_without_runs_are_refused_naming_the_one_to_use(read_saved, body, name):
    with pytest.raises(BadInput, match=f"{name} export.*Table output"):
        read_saved(TOP.format("6.4.0") + body)


def test_a_reporter_that_failed_leaves_a_gap(read_saved):
    read = read_saved('"[run number]","[step]","size"\n"1","0","<RuntimePrimitiveException>"\n"1","1","7"\n')
    assert read.points("size") == [(1, None, 7)] and "RuntimePrimitiveException" in read.warnings[0]
