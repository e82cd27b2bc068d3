"""A member with the role rater learns nobody's ratings from what others have saved or frozen."""

from dataclasses import replace

import pytest

from agentgauge.access import credentials
from agentgauge.features.ratings import forms
from agentgauge.features.ratings.blindness import WITHHELD
from agentgauge.features.ratings.rater_context import RatingSubject
from tests.support.furnished import call
from tests.support.people import add_member
from tests.support.ratings import Studio, replies


def _save(api, project, metric):
    leaf = {"name": "Only", "metric": metric, "scale": {"worst": 0, "best": 20}}
    tree = {"name": metric, "root": {"name": "All", "children": [leaf]}}
    tree_id = call(api, "POST", f"/projects/{project}/trees", json=tree)["id"]
    return call(api, "POST", f"/projects/{project}/verdicts", params={"tree": tree_id})["id"]


@pytest.fixture
def studio(db, caller, project):
    studio = Studio(db, caller, project)
    studio.rate("calm", [1] * 5)
    studio.rate("bold", [3] * 5)
    return studio


def test_what_others_saved_or_froze_opens_once_the_rater_has_rated_every_variant(
    api, url, db, caller, project, studio
):
    measured, rated = _save(api, project, "energy"), _save(api, project, "rating.game.E")
    board = call(api, "POST", f"/projects/{project}/dashboards", json={"name": "Review"})["id"]
    for pin in ({"kind": "verdict"}, {"kind": "chart", "chart": "ranking-chart"}):
        call(api, "POST", f"/dashboards/{board}/pins", json=pin | {"frozen": True})
    rater = replace(studio, caller=add_member(db, caller, project, "rater"))
    api.headers["Authorization"] = f"Bearer {credentials.create_token(db, rater.caller, name='own').token}"

    def seen():
        listed = api.get(f"/projects/{project}/verdicts").json()["items"]
        page = api.get(f"{url}/projects/{project}/dashboards/{board}").text
        return {
            "saved": [api.get(f"/verdicts/{saved}").status_code for saved in (rated, measured)],
            "headlines withheld": [item["headline"] == WITHHELD for item in listed],
            "pins withheld": page.count("It opens once you have rated"),
            "names on the dashboard": "bold" in page,
        }

    for variant in ("calm", "bold"):
        assert seen() == {
            "saved": [403, 200],
            "headlines withheld": [True, True, False],
            "pins withheld": 2,
            "names on the dashboard": False,
        }
        rater.call(forms.save_by_name, variant=variant, subject=RatingSubject(0), replies=replies([2] * 5))
    assert seen() == {
        "saved": [200, 200],
        "headlines withheld": [False] * 3,
        "pins withheld": 0,
        "names on the dashboard": True,
    }
