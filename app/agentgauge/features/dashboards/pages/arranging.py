"""The page on which a dashboard is named, and its pins are ordered, sized and annotated."""

from fastapi import APIRouter, Response

from agentgauge.errors import NotFound
from agentgauge.features.dashboards import boards, pins
from agentgauge.features.dashboards.pages.visit import DASHBOARD, Visit, Visiting, width_in
from agentgauge.features.dashboards.pins import NewPin
from agentgauge.web.forms import Form, Submitted, redirect

router = APIRouter(prefix=DASHBOARD)


@router.get("/arrange")
def arrange_page(visit: Visiting) -> Response:
    db, caller, dashboard_id = visit.db, visit.caller, visit.board.id
    return visit.page(
        "arrange",
        pins=pins.list_pins(db, caller, dashboard_id=dashboard_id).items,
        removed=pins.list_pins(db, caller, dashboard_id=dashboard_id, removed=True).items,
    )


@router.post("/name")
def rename_dashboard(visit: Visiting, form: Submitted) -> Response:
    form.shown_by(lambda: arrange_page(visit))
    boards.rename(
        visit.db, visit.caller, dashboard_id=visit.board.id, name=form.text("name"), revision=_revision(form)
    )
    return redirect(f"{visit.home}/arrange", "The name is saved.")


@router.post("/notes")
def add_note(visit: Visiting, form: Submitted) -> Response:
    form.shown_by(lambda: arrange_page(visit))
    new = NewPin("note", form.text("title"), form.text("note"), width_in(form))
    added = pins.add(visit.db, visit.caller, dashboard_id=visit.board.id, new=new)
    return redirect(f"{visit.home}/arrange#pin-{added.id}")


@router.post("/pins/{pin_id}")
def change_pin(visit: Visiting, pin_id: int, form: Submitted) -> Response:
    _begin(visit, pin_id, form)
    title, note = form.text("title"), form.text("note")
    pins.change(visit.db, visit.caller, pin_id=pin_id, title=title, note=note, revision=_revision(form))
    return redirect(f"{visit.home}/arrange#pin-{pin_id}")


@router.post("/pins/{pin_id}/width")
def resize_pin(visit: Visiting, pin_id: int, form: Submitted) -> Response:
    _begin(visit, pin_id, form)
    pins.change(visit.db, visit.caller, pin_id=pin_id, width=width_in(form), revision=_revision(form))
    return redirect(f"{visit.home}/arrange#width-{pin_id}")


@router.post("/pins/{pin_id}/move")
def move_pin(visit: Visiting, pin_id: int, form: Submitted) -> Response:
    """The button that was pressed keeps the focus, so that it can be pressed again."""
    _begin(visit, pin_id, form)
    button = "earlier" if "earlier" in form else "later"
    position = form.integer(button, "The place")
    pins.move(visit.db, visit.caller, pin_id=pin_id, position=position, revision=_revision(form))
    at_end = position in (0, visit.board.pins - 1)
    return redirect(f"{visit.home}/arrange#{'pin' if at_end else button}-{pin_id}")


@router.post("/pins/{pin_id}/remove")
def remove_pin(visit: Visiting, pin_id: int, form: Submitted) -> Response:
    _begin(visit, pin_id, form)
    pins.remove(visit.db, visit.caller, pin_id=pin_id)
    return redirect(
        f"{visit.home}/arrange", "The pin is removed. You can put it back at the foot of this page."
    )


@router.post("/pins/{pin_id}/restore")
def restore_pin(visit: Visiting, pin_id: int, form: Submitted) -> Response:
    _begin(visit, pin_id, form)
    pins.restore(visit.db, visit.caller, pin_id=pin_id)
    return redirect(f"{visit.home}/arrange#pin-{pin_id}")


def _begin(visit: Visit, pin_id: int, form: Form) -> None:
    if pins.get(visit.db, visit.caller, pin_id=pin_id).dashboard_id != visit.board.id:
        raise NotFound(f"There is no pin {pin_id}.")
    form.shown_by(lambda: arrange_page(visit))


def _revision(form: Form) -> int:
    return form.integer("revision", "The revision")
