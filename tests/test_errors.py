import pickle

from agentgauge.errors import BadInput, Diagnostic, NotSignedIn, Option, Place


def test_a_sentence_gives_the_place_the_cause_and_the_hint():
    refusal = BadInput(
        '"12 kJ" is not a number.', place=Place("a.csv", 14, "energy"), hint="Remove the unit."
    )
    assert str(refusal) == 'a.csv, line 14, column "energy": "12 kJ" is not a number. Remove the unit.'
    assert refusal.message == str(pickle.loads(pickle.dumps(refusal))) == str(refusal)


def test_a_code_defaults_to_the_class():
    assert NotSignedIn("Sign in.").diagnostic.code == "not_signed_in"
    assert BadInput("No.", code="unknown_format").diagnostic.code == "unknown_format"


def test_an_outer_caller_adds_to_the_place():
    refusal = BadInput("it has no weight.").at(node="Speed")
    assert str(refusal) == 'Node "Speed": it has no weight.'
    assert str(refusal.at(file="tree.yaml")) == 'tree.yaml, node "Speed": it has no weight.'


def test_only_an_option_takes_a_label_and_not_a_name_that_reads_like_one():
    warning = Diagnostic("unclear", '"--run-by" repeats.', hint=('Give "--run-by" ', Option("--run-by"), "."))
    assert str(warning) == '"--run-by" repeats. Give "--run-by" --run-by.'
    assert warning.sentence({"--run-by": "the role"}) == '"--run-by" repeats. Give "--run-by" the role.'
    assert str(warning.without_hint()) == '"--run-by" repeats.'
