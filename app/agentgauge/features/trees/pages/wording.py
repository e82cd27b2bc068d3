"""A tree's keys and choices, in the words that the editor uses."""

from agentgauge.scoring.trees.scales import Categories, Linear, Piecewise, Reciprocal, Relative, Target
from agentgauge.scoring.trees.tree import Node
from agentgauge.wording import number

CHOICES = {
    "over_steps": {
        "last": "Its last value",
        "tail": "The mean of its last tenth",
        "mean": "Its mean",
        "min": "Its lowest value",
        "max": "Its highest value",
        "sum": "Its sum",
        "final": "Its last value, of surviving agents only",
        "auc": "The area under its curve",
        "slope": "Its slope",
    },
    "over_agents": {
        "mean": "Their mean",
        "sum": "Their sum",
        "min": "The lowest",
        "max": "The highest",
        "median": "Their median",
        "gini": "Their inequality (Gini)",
    },
    "over_runs": {
        "mean": "Their mean",
        "median": "Their median",
        "iqm": "The mean of their middle half (IQM)",
        "min": "The worst",
    },
    "type": {"": "Any that fits", "number": "Number", "boolean": "True or false", "category": "Text"},
    "source": {
        "": "Whichever has it",
        "measurement": "Measurements",
        "journal": "Journals",
        "rating": "Ratings",
        "anytime": "The anytime test",
        "match": "Matches",
    },
}

# Each has its usual choices, then those under "Advanced".
SCALES = (
    {"linear": "From worst to best", "target": "Close to a target", "categories": "A score for each text"},
    {
        "points": "A curve through points",
        "relative": "Relative to the other runs",
        "reciprocal": "One over the value",
        "none": "None: the raw value",
    },
)
AGGREGATES = (
    {
        "weighted_mean": "Weighted mean",
        "weighted_sum": "Weighted sum",
        "geometric_mean": "Geometric mean",
        "min": "The worst child",
    },
    {
        "max": "The best child",
        "median": "Median",
        "harmonic_mean": "Harmonic mean",
        "pooled_iqm": "Pooled IQM",
        "owa": "Weights by rank (OWA)",
        "choquet": "Choquet integral",
        "topsis": "TOPSIS",
        "formula": "Formula",
    },
)
AGGREGATE_HINTS = {
    "weighted_mean": "A strength can make up for a weakness.",
    "weighted_sum": "The weights are not divided by their total, and may be negative.",
    "geometric_mean": "Favours all-rounders. A child at 0 makes the whole 0.",
    "min": "Only as good as its weakest part. Weights are ignored.",
    "max": "One strength is enough. Weights are ignored.",
    "median": "The middle child's score. Weights are ignored.",
    "harmonic_mean": "Punishes a weak child more than the geometric mean does.",
    "pooled_iqm": "The mean of the middle half of all its leaves' runs together. Weights are ignored.",
    "owa": "Weighs each variant's children by their rank, whichever they are.",
    "choquet": "Gives a worth to every set of children, so that two can overlap or reinforce each other.",
    "topsis": "Closeness to the best of the compared variants. Scores change when variants are added.",
    "formula": "Arithmetic over the children's scores. Weights are ignored.",
}


def scale_in_words(leaf: Node) -> str:
    match leaf.scale:
        case Linear(worst, best):
            better = "Higher" if best > worst else "Lower"
            return f"{better} is better: {number(worst, 6)} scores 0, and {number(best, 6)} scores 1."
        case Target(target, tolerance):
            return f"{number(target, 6)} is best, and {number(tolerance, 6)} to either side scores 0."
        case Piecewise(points):
            return f"{number(max(points, key=lambda point: point[1])[0], 6)} is best on this curve."
        case Categories():
            return "Each text has a score of its own."
        case Relative(better):
            return (
                f"{better.capitalize()} is better: the worst of the compared runs scores 0, and the best 1."
            )
        case Reciprocal():
            return "Lower is better: the score is one over the value."
    if leaf.undecided and leaf.type == "category":
        return "It has no weight until its texts are scored, from 0 for the worst to 1 for the best."
    if leaf.undecided:
        return "It has no weight until you say whether higher or lower is better."
    return "Higher is better: the raw value is the score."
