"""Serves the rating form and its journal lines, to a signed-in user and an invited guest alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import JSONResponse

from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput
from agentgauge.features.ratings import forms
from agentgauge.features.ratings.forms import RatingForm
from agentgauge.features.ratings.rater_context import RatingSubject
from agentgauge.rating.amending import Reply, Seen
from agentgauge.rating.library import GAME
from agentgauge.store.database import Database
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url, url_with
from agentgauge.wording import number, quoted


@dataclass(frozen=True)
class FormHandler:
    """Handles the requests for one rating form.

    `path` is the form's address, `home` the page that leads to it, and `values` go to its templates.
    """

    request: Request
    db: Database
    caller: Caller
    subject: RatingSubject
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
        found = None if form.player else forms.evidence_figures(self.db, self.caller, subject=self.subject)
        return render(
            self.request,
            "ratings/form.html",
            handler=self,
            form=form,
            fields=_fields(form),
            evidence=found,
            has_evidence=found is not None and form.rubric.key == GAME.key,
            **self.values,
        )

    def save(self, form: Form) -> Response:
        """Save the form. Any button but Submit keeps a draft, as the page's script does after every change."""
        version = form.integer("version", "The rubric's version")
        form.shown_by(lambda: self.form_page(version))
        keys = [name.removeprefix("note.") for name in form.data if name.startswith("note.")]
        replies = {key: _reply(form, key) for key in keys}
        draft = "submit" not in form
        saved = forms.save(
            self.db, self.caller, subject=self.subject, replies=replies, version=version, draft=draft
        )
        if "x-refresh" in self.request.headers:
            return JSONResponse(_fields(saved))
        if "cite" in form:
            return redirect(self.address("/lines", criterion=form.text("cite")))
        if draft:
            return redirect(self.address(), "Your draft is saved. It counts once you submit it.")
        differs = any(_tidy(form.text(name)) != value for name, value in _fields(saved).items())
        merged = " What you answered elsewhere in the meantime is kept." if differs else ""
        if saved.new_questions:
            return redirect(self.address(), f"Your answers are in, but there is more to answer now.{merged}")
        if self.is_guest:
            return redirect(
                self.home if saved.player else self.address(), f"Thank you. Your rating is in.{merged}"
            )
        e = "" if saved.score.e is None else f": E = {number(saved.score.e)}"
        return redirect(self.home, f"Your rating of {saved.variant} is saved{e}.{merged}")

    def lines_page(self, criterion: str) -> Response:
        """Show the journal lines. With a `criterion`, the lines can be cited in the answer to it."""
        form = forms.open_form(self.db, self.caller, subject=self.subject)
        lines = forms.evidence_lines(self.db, self.caller, subject=self.subject, query=self._lines_query)
        return render(
            self.request,
            "ratings/lines.html",
            handler=self,
            form=form,
            lines=lines,
            criterion=form.rubric.criterion(criterion) if criterion else None,
            cited=form.answers[criterion].lines if criterion in form.answers else (),
            **self.values,
        )

    def cite(self, form: Form, criterion: str) -> Response:
        """Save which lines an answer cites.

        Every button keeps the ticks first, be it Search or Next. Only boxes that were changed count.
        """
        form.shown_by(lambda: self.lines_page(criterion))
        ticked, before = form.texts("line"), set(form.texts("seen"))
        added, dropped = [line for line in ticked if line not in before], before - set(ticked)
        forms.cite(self.db, self.caller, subject=self.subject, key=criterion, add=added, drop=dropped)
        if "offset" in form:
            return redirect(url_with(self.request, offset=form.text("offset")))
        if "find" in form or "all" in form:
            search = form.text("search") if "find" in form else ""
            return redirect(self.address("/lines", criterion=criterion, search=search or None))
        return redirect(f"{self.address()}#criterion-{criterion}")

    @property
    def _lines_query(self) -> dict[str, str]:
        run = {} if self.subject.run_id is None else {"journal": str(self.subject.run_id)}
        return run | dict(self.request.query_params)


def add_form_routes(router: APIRouter, path: str, find_handler: Callable[..., FormHandler]) -> None:
    """Serve the form at `path`, and its journal lines below it. `find_handler` is a dependency."""

    @router.get(path)
    def form_page(handler: Annotated[FormHandler, Depends(find_handler)]) -> Response:
        return handler.form_page()

    @router.post(path)
    def save_form(handler: Annotated[FormHandler, Depends(find_handler)], form: Submitted) -> Response:
        return handler.save(form)

    @router.get(f"{path}/lines")
    def lines_page(handler: Annotated[FormHandler, Depends(find_handler)], criterion: str = "") -> Response:
        return handler.lines_page(criterion)

    @router.post(f"{path}/lines")
    def cite_lines(
        handler: Annotated[FormHandler, Depends(find_handler)], form: Submitted, criterion: str
    ) -> Response:
        return handler.cite(form, criterion)


def run_id(run: str) -> int | None:
    """A form's choice of run, which is empty for all runs."""
    if run and not (run.isascii() and run.isdecimal() and len(run) < 10):
        raise BadInput(f"The run {quoted(run)} is not a run's id.", field="run")
    return int(run) if run else None


def _reply(form: Form, key: str) -> Reply:
    """Read one question's reply from the form.

    A level is passed on as a number, lest it be taken for a label that is a number too.
    """
    name = f"answer.{key}"
    answer = form.integer(name, "A level") if form.text(name).lstrip("-").isdecimal() else form.text(name)
    seen = Seen(_seen(form, name), _seen(form, f"note.{key}"))
    return Reply(answer, _tidy(form.text(f"note.{key}")), seen=seen)


def _seen(form: Form, name: str) -> tuple[str, ...]:
    return tuple(map(_tidy, form.texts(f"seen.{name}"))) or ("",)


def _tidy(text: str) -> str:
    """Normalise a text's line ends. Browsers change the ends of lines, each control in its own way."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _fields(form: RatingForm) -> dict[str, str]:
    """What each control of the form holds, by its name."""
    fields = {f"{part}.{c.key}": "" for c in form.rubric.criteria for part in ("answer", "note")}
    for key, answer in form.answers.items():
        level = "" if answer.level is None else str(answer.level)
        fields[f"answer.{key}"] = "cannot judge" if answer.cannot_judge else level
        fields[f"note.{key}"] = _tidy(answer.note)
    return fields
