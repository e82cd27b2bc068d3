"""A furnished project with all else that a route can name, and in which a test chooses every name."""

import csv
import io
import json

from tests.support.furnished import ANSWERS, SWEEP, call, furnish
from tests.support.people import PASSWORD

_NAMED = "project variant rival run metric category_metric parameter root leaf group category_leaf"
_BUILDS = 7


def stock(api, named):
    """Stock a project, and return its ids, names and bodies by the keys that the tables use.

    `named("tree")` is to be the tree's name.
    """
    made = vars(furnish(api, named("project"))) | {key: named(key) for key in _NAMED.split()}
    made |= {"password": PASSWORD, "answers": ANSWERS, "new_sweep": SWEEP}
    made["sweep_fields"] = SWEEP | {"seed": 1, "leader": "oracle"}
    here = f"/projects/{made['project_id']}"
    for add in (_builds, _journal, _imports, _artifact, _trees, _rubric, _ratings, _sweep, _dashboard, _team):
        made |= add(api, here, made, named)
    made |= _matches(api, here, made, named)
    made |= _choices(api, here, made, named)
    revised = {
        "project": here,
        "variant": f"/variants/{made['variant_id']}",
        "dashboard": f"/dashboards/{made['dashboard_id']}",
        "traits": f"{here}/traits",
        "rules": f"{here}/journal-settings",
    }
    made |= {f"{key}_revision": call(api, "GET", path)["revision"] for key, path in revised.items()}
    for filling_caches in ("metrics", "history", "finding"):
        call(api, "GET", f"{here}/{filling_caches}")
    return made | {"archive": api.get(f"{here}/archive").content}


def _csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _builds(api, here, made, named):
    """Add enough builds to learn weights from. The rival is the worst, so that a gate has something to say."""
    call(api, "PATCH", here, json={"description": named("description")})
    details = {"name": made["variant"], "commit": named("commit"), "note": named("note")}
    call(api, "PATCH", f"/variants/{made['variant_id']}", json=details)
    names = [made["variant"], *(f"{named('build')} {n}" for n in range(2, _BUILDS)), made["rival"]]
    for place, variant in enumerate(names):
        for seed in (1, 2):
            new = {key: named(key) for key in ("scenario", "collector")} | {"variant": variant}
            new["parameters"] = {"seed": seed, "size": place, made["parameter"]: f"{named('value')} {seed}"}
            run = f"/runs/{call(api, 'POST', f'{here}/runs', json=new)['id']}"
            call(api, "POST", f"{run}/measurements", json=_points(made, named, 9 - place + seed / 9))
            call(api, "PATCH", run, json={"state": "finished"})
    return {}


def _points(made, named, value):
    measured = {"metric": made["metric"], "agent": named("agent"), "unit": named("unit")}
    points = [measured | {"step": step, "value": value - step / 8} for step in (0, 1, 2)]
    points.append({"metric": "sales", "value": value**2})
    return {"points": [*points, {"metric": made["category_metric"], "value": named("category")}]}


def _journal(api, here, made, named):
    run, speaker = f"/runs/{made['run_id']}", {"agent": named("speaker"), "task": named("task")}
    events = [
        {"kind": "message", "to": named("listener"), "text": named("speech"), named("field"): named("extra")},
        {"kind": named("kind")},
        {"kind": "goal", "name": named("goal"), "scope": "local", "achieved": True},
        *({"kind": kind, "name": named(kind), "value": 1} for kind in ("feature", "emotion", "emotion")),
        *({"kind": kind, "name": named(kind)} for kind in ("knows", "needs", "action", "decision")),
    ]
    timed = [speaker | event | {"time": 10 + place} for place, event in enumerate(events)]
    call(api, "PATCH", run, json={"name": made["run"]})
    call(api, "POST", f"{run}/events", json={"events": timed})
    call(api, "POST", f"{run}/measurements", json=_points(made, named, 9))
    call(api, "PUT", f"{here}/journal-settings", json={"players": [named("listener")]})
    return {}


def _imports(api, here, made, named):
    def table(variant):
        return _csv(["variant", "seed", named("column")], [variant, 1, 2], [variant, 2, 3])

    def upload(variant, **query):
        files = {"file": (f"{_file(named('file'))}.csv", table(variant))}
        return call(api, "POST", f"{here}/imports", files=files, params=query)["id"]

    undone = upload("Undone")
    call(api, "POST", f"/imports/{undone}/undo")
    return {"undone_id": undone, "draft_id": upload(named("drafted"), preview=True), "table": table("More")}


def _matches(api, here, made, named):
    players = [made["variant"], made["rival"], named("player")]
    games = [
        {"players": [first, second], "winner": first if n < 2 else second, "scenario": named(f"map_{n % 2}")}
        for first, second in zip(players, players[1:] + players[:1], strict=True)
        for n in range(3)
    ]
    teams = [{"sides": [{"players": [players[0], partner], "score": 3}]} for partner in players]
    call(api, "POST", f"{here}/matches", json={"matches": games + teams, "key": "stock"})
    call(api, "PATCH", f"{here}/matches", json={"matches": [2], "left_out": True})
    return {"player": named("player")}


def _choices(api, here, made, named):
    """Add a link on which one pair is answered and another waits. Both variants get a run with a video."""
    compared, video = [made["variant"], made["rival"]], str(api.base_url.copy_with(path="/healthz"))
    for variant in compared:
        run = call(api, "GET", f"{here}/runs", params={"variant": variant})["items"][0]
        call(api, "PATCH", f"/runs/{run['id']}", json={"video_url": video})
    terms = {"variants": compared, "criteria": [named("comparison")], "pairs": 3, "rater": named("chooser")}
    secret = call(api, "POST", f"{here}/choice-invitations", json=terms)["secret"]
    first = call(api, "POST", f"/links/{secret}/pairs")["pair"]["key"]
    second = call(api, "PUT", f"/links/{secret}/pairs/{first}/answer", json={"answer": "a"})["pair"]["key"]
    return {"choice_secret": secret, "answered_pair": first, "open_pair": second}


def _file(name):
    return name.replace("/", "")


def _artifact(api, here, made, named):
    name = f"{_file(named('artifact'))}.jsonl"
    place = f"/mlflow/api/2.0/mlflow-artifacts/artifacts/0/{made['mlflow_run']}/artifacts/{name}"
    call(api, "PUT", api.base_url.copy_with(path=place), json={"time": 1, "agent": "Cook", "kind": "stuck"})
    newest = max(call(api, "GET", f"{here}/artifacts")["items"], key=lambda item: item["id"])
    return {"artifact": name, "artifact_id": newest["id"], "logged_run_id": newest["run_id"]}


def _trees(api, here, made, named):
    leaf = {"name": made["leaf"], "metric": made["metric"], "scale": {"worst": 0, "best": 10}}
    leaf |= {"description": named("guidance"), "require": {"min": 4}}
    scale = {"categories": {named("category"): 1}}
    texts = {"name": made["category_leaf"], "metric": made["category_metric"], "scale": scale}
    root = {"name": made["root"], "children": [leaf, {"name": made["group"], "children": [texts]}]}
    tree_id = call(api, "POST", f"{here}/trees", json={"name": named("tree"), "root": root})["id"]
    call(api, "PATCH", f"/trees/{tree_id}/weights", json={"weights": {made["leaf"]: 2}})
    shared = {"name": named("library"), "root": {"name": "All", "children": [_library_leaf(named)]}}
    new = {"name": "New", "root": root}
    return {
        "tree_id": tree_id,
        "verdict_id": call(api, "POST", f"{here}/verdicts", json={"title": named("title")})["id"],
        "library_key": call(api, "POST", "/library/trees", json=shared)["key"],
        "new_tree": new,
        "tree_text": json.dumps(new),
    }


def _library_leaf(named):
    return {"name": named("library_leaf"), "metric": "energy", "scale": {"worst": 0, "best": 1}}


def _rubric(api, here, made, named):
    asked = {"question": named("question"), "subscale": named("subscale")}
    asked["scale"] = {"labels": [named("low"), "", named("high")]}
    criteria = [asked | {"key": key, "title": f"{named('criterion')} {key}"} for key in "abc"]
    rubric = {"name": named("rubric"), "description": named("purpose"), "criteria": criteria}
    key = call(api, "POST", f"{here}/rubrics", json={"rubric": rubric})["rubric"]["key"]
    unused = call(api, "POST", f"{here}/rubrics", json={"rubric": rubric | {"name": "Unused"}})
    fields = {"title": "Fun", "weight": 1, "scale.levels": 2, "scale.lowest": 1, "scale.labels": "No\nYes"}
    return {
        "rubric_key": key,
        "unused_rubric_key": unused["rubric"]["key"],
        "new_rubric": rubric | {"name": "New"},
        "rubric_fields": {"name": "New", "seen": 1} | {f"criteria.0.{k}": v for k, v in fields.items()},
    }


def _ratings(api, here, made, named):
    for variant in (made["variant"], made["rival"]):
        for level, rater in ((1, named("rater")), (3, named("judge"))):
            answers = {key: {"answer": level, "note": named("remark")} for key in "abc"}
            rating = {"variant": variant, "rater": rater, "rubric": made["rubric_key"], "answers": answers}
            call(api, "POST", f"{here}/ratings", json=rating | {"character": named("character")})
    rating = call(api, "GET", f"{here}/ratings", params={"rubric": made["rubric_key"]})["items"][0]
    terms = {"variants": [made["variant"]]}
    sheet = _csv(["rater", "variant", *ANSWERS], ["Third rater", made["variant"], *ANSWERS.values()])
    files = {"file": (f"{_file(named('sheet'))}.csv", sheet)}
    own = call(api, "POST", f"{here}/invitations", json=terms | {"rater": named("guest")})
    call(api, "POST", f"{here}/invitations", json=terms | {"rater": named("nickname")})
    merged, second = call(api, "GET", f"{here}/raters")["items"][:2]
    call(api, "POST", f"/raters/{merged['id']}/merge", json={"into_id": second["id"]})
    return {
        "second_rater_id": second["id"],
        "merged_rater_id": merged["id"],
        "rating_id": rating["id"],
        "rater_id": rating["rater_id"],
        "rating_secret": own["secret"],
        "shared_secret": call(api, "POST", f"{here}/invitations", json=terms)["secret"],
        "sheet": sheet,
        "sheet_id": call(api, "POST", f"{here}/rating-sheets", files=files)["id"],
    }


def _sweep(api, here, made, named):
    sweep_id = call(api, "POST", f"{here}/sweeps", json=SWEEP | {"name": named("sweep")})["id"]
    cell = {"variant": made["variant"], "mode": "direct", "observation": 1, "communication": 2}
    call(api, "POST", f"/sweeps/{sweep_id}/attachments", json=cell)
    return {"sweep_id": sweep_id}


def _dashboard(api, here, made, named):
    board = call(api, "POST", f"{here}/dashboards", json={"name": named("dashboard")})["id"]
    pin = {"kind": "verdict", "title": named("pin"), "note": named("caption")}
    pin_id = call(api, "POST", f"/dashboards/{board}/pins", json=pin)["id"]
    chart = {"kind": "chart", "chart": "waterfall", "frozen": True}
    call(api, "POST", f"/dashboards/{board}/pins", json=chart)
    link = call(api, "POST", f"/dashboards/{board}/links", json={"label": named("label")})
    return {
        "dashboard_id": board,
        "pin_id": pin_id,
        "dashboard_link_id": link["id"],
        "dashboard_secret": link["url"].split("/")[-2],
    }


def _team(api, here, made, named):
    link = call(api, "POST", f"{here}/join-links", json={"role": "viewer", "label": named("invitee")})
    token = call(api, "POST", "/tokens", json={"name": named("token"), "project_id": made["project_id"]})
    return {"join_link_id": link["id"], "join_secret": link["url"].split("/")[-1], "token_id": token["id"]}
