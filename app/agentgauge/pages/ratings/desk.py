"""The rating form and its journal lines, as both a signed-in user and an invited guest get them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from agentgauge.errors import BadInput
from agentgauge.rating.library import GAME
from agentgauge.services.access import Caller
from agentgauge.services.ratings import evidence, forms
from agentgauge.services.ratings.forms import Reply
from agentgauge.services.ratings.seats import Subject
from agentgauge.store.database import Database
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import number, quoted


@dataclass(frozen=True)
class Desk:
    """`path` is the form's address, `home` the page that leads to it, and `values` go to its templates."""

    request: Request
    db: Database
    caller: Caller
    subject: Subject
    path: str
    home: str
    values: dict[str, Any]

    @property
    def is_guest(self) -> bool:
        return self.caller.user_id is None

    def address(self, below: str = "", **changes: object) -> str:
        subject = self.subject
        rubric = None if self.is_guest else subject.rubric
        query = {"rubric": rubric, "character": subject.character or None, "run": subject.run_id}
        return url(self.path + below, **{**query, **changes})

    def form_page(self, version: int | None = None) -> Response:
        form = forms.open_form(self.db, self.caller, subject=self.subject, version=version)
        found = None if form.player else evidence.figures(self.db, self.caller, subject=self.subject)
        return render(
            self.request,
            "ratings/form.html",
            desk=self,
            form=form,
            evidence=found,
            has_evidence=found is not None and form.rubric.key == GAME.key,
            **self.values,
        )

    def save(self, form: Form) -> Response:
        """Any button but Submit keeps a draft, as the page's script does after every change."""
        version = form.integer("version", "The rubric's version")
        form.shown_by(lambda: self.form_page(version))
        keys = [name.removeprefix("note.") for name in form.data if name.startswith("note.")]
        replies = {key: Reply(_reply(form, key), form.text(f"note.{key}")) for key in keys}
        draft = "submit" not in form
        saved = forms.save(
            self.db, self.caller, subject=self.subject, replies=replies, version=version, draft=draft
        )
        if "x-refresh" in self.request.headers:
            return Response(status_code=204)
        if "cite" in form:
            return redirect(self.address("/lines", criterion=form.text("cite")))
        if draft:
            return redirect(self.address(), "Your draft is saved. It counts once you submit it.")
        if self.is_guest:
            return redirect(self.home if saved.player else self.address(), "Thank you. Your rating is in.")
        e = "" if saved.score.e is None else f": E = {number(saved.score.e)}"
        return redirect(self.home, f"Your rating of {saved.variant} is saved{e}.")

    def lines_page(self, criterion: str) -> Response:
        """With a `criterion`, the lines can be cited in the answer to it."""
        form = forms.open_form(self.db, self.caller, subject=self.subject)
        lines = evidence.lines(self.db, self.caller, subject=self.subject, query=self._lines_query)
        return render(
            self.request,
            "ratings/lines.html",
            desk=self,
            form=form,
            lines=lines,
            criterion=form.rubric.criterion(criterion) if criterion else None,
            cited=form.answers[criterion].lines if criterion in form.answers else (),
            **self.values,
        )

    def cite(self, form: Form, criterion: str) -> Response:
        form.shown_by(lambda: self.lines_page(criterion))
        ticked = form.texts("line")
        unticked = set(form.texts("shown")) - set(ticked)
        forms.cite(self.db, self.caller, subject=self.subject, key=criterion, add=ticked, drop=unticked)
        return redirect(f"{self.address()}#criterion-{criterion}")

    @property
    def _lines_query(self) -> dict[str, str]:
        run = {} if self.subject.run_id is None else {"journal": str(self.subject.run_id)}
        return run | dict(self.request.query_params)


def add_desk_routes(router: APIRouter, path: str, find_desk: Callable[..., Desk]) -> None:
    """Serve the form at `path`, and its journal lines below it. `find_desk` is a dependency."""

    @router.get(path)
    def form_page(desk: Annotated[Desk, Depends(find_desk)]) -> Response:
        return desk.form_page()

    @router.post(path)
    def save_form(desk: Annotated[Desk, Depends(find_desk)], form: Submitted) -> Response:
        return desk.save(form)

    @router.get(f"{path}/lines")
    def lines_page(desk: Annotated[Desk, Depends(find_desk)], criterion: str = "") -> Response:
        return desk.lines_page(criterion)

    @router.post(f"{path}/lines")
    def cite_lines(desk: Annotated[Desk, Depends(find_desk)], form: Submitted, criterion: str) -> Response:
        return desk.cite(form, criterion)


def run_id(run: str) -> int | None:
    """A form's choice of run, which is empty for all runs."""
    if run and not (run.isascii() and run.isdecimal() and len(run) < 10):
        raise BadInput(f"The run {quoted(run)} is not a run's id.", field="run")
    return int(run) if run else None


def _reply(form: Form, key: str) -> int | str:
    """A level is passed on as a number, lest it be taken for a label that is a number too."""
    name = f"answer.{key}"
    return form.integer(name, "A level") if form.text(name).lstrip("-").isdecimal() else form.text(name)
