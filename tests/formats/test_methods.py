"""A column such as `Method` names the variant where no usual one does."""

import pytest

from tests.formats.makers import grid, places, table


@pytest.mark.parametrize(
    "text",
    [
        "| Method | 8k | x |\n|--|--|--|\n| oak | 1 | 2 |\n| elm | 3 | 4 |\n",
        grid("policy,seed,x", ["oak", "elm"], (1, 2)),
        grid("model_name,task,x", ["oak", "elm"], ["sort", "fold"]),
        grid("algo,step,x", ["oak", "elm"], range(5)),
        grid("treatment,agent,x", ["oak", "elm"], ["guard", "thief"]),
        table("condition,seed,steps,x", ("oak", 1, 7, 2), ("elm", 1, 9, 3)),
        table("approach,run,metric,value", ("oak", 1, "x", 2), ("elm", 2, "x", 3)),
    ],
)
def test_text_that_varies_names_the_variant(read_saved, text):
    read = read_saved(text)
    (warning,) = read.warnings
    assert read.variants == ["oak", "elm"] and "named after" in warning and "--variant-by" in warning


def test_a_further_column_counts_only_if_it_divides_a_variant(read_saved):
    crossed = read_saved(grid("method,model,x", ["a"], ["big", "small"]) + "b,big,1\n")
    assert crossed.variants == ["method=a, model=big", "method=a, model=small", "method=b, model=big"]
    assert read_saved("method,model,x\na,big,1\nb,small,2\n").variants == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (grid("model,seed,x", ["oak"], (1, 2)), {}),
        (grid("model,seed,x", (1, 2), (1, 2)), {}),
        (grid("variant,model,seed,x", ["trial"], ["oak", "elm"], (1, 2)), {}),
        (grid("model,seed,x", ["oak", "elm"], (1, 2)), {"variant_from": "file"}),
        (grid("model,seed,x", ["oak", "elm"], (1, 2)), {"roles": {"model": "scenario"}}),
        ("seed,condition\n1,won\n2,lost\n", {}),
    ],
)
def test_the_file_still_names_the_variant(read_saved, text, options):
    assert read_saved(text, **options).variants == ["trial"]


@pytest.mark.parametrize(
    "text",
    [
        table("step,policy,x", *((step, ("roam", "hunt")[step // 3], 1) for step in range(6))),
        table("time,condition,x", *((time, ("well", "hurt")[time // 3], 1) for time in range(6))),
        "seed,agent,model,x\n1,coder,big,2\n1,tester,small,3\n",
    ],
)
def test_what_differs_within_a_run_is_no_variant_but_is_pointed_out(read_saved, text):
    read = read_saved(text)
    assert len(read.runs) == 1 and "--variant-by" in read.warnings[0]


def test_among_several_files_a_method_names_the_variant_and_a_condition_does_not(read_saved):
    def files(column):
        return {f"{name}.csv": grid(f"{column},seed,x", ["a", "b"], [name]) for name in (1, 2)}

    assert places(read_saved(files("method")), "variant") == ["a", "b"]
    assert places(read_saved(files("condition")), "variant") == ["1", "2"]


@pytest.mark.parametrize("names", [["new", "old"], ["build-14"]])
def test_builds_that_each_tried_several_models_are_not_pooled(read_saved, names):
    files = {f"{name}.csv": grid("model,seed,x", ["big", "small"], [1, 2]) for name in names}
    assert places(read_saved(files), "variant") == names


def test_any_other_text_is_offered_as_the_variant(read_saved):
    (warning,) = read_saved("Name,x\noak,1\nelm,2\n").warnings
    assert 'If "Name" is the variant, name it with --variant-by' in warning
