"""The tree editor: one form, whose every button sends the draft and gets the page back."""

from dataclasses import dataclass, replace
from functools import partial

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.charts.base import apart, colours
from agentgauge.charts.labels import shortened
from agentgauge.errors import BadInput
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.runs import variants
from agentgauge.features.trees import drafts, starter, trees, weights
from agentgauge.features.trees.pages import fields, wording
from agentgauge.features.trees.pages.actions import ButtonPress, act
from agentgauge.features.trees.pages.common import TREE, TREES, CurrentTree, address, exact
from agentgauge.features.trees.pages.draft import Draft
from agentgauge.features.trees.trees import StoredTree
from agentgauge.features.trees.views import ScaleParameters, scale_of
from agentgauge.records.limits import Limits
from agentgauge.scoring.starter.building import ROOT, SOURCE_NAMES
from agentgauge.scoring.trees import edits
from agentgauge.scoring.trees.changes import changes
from agentgauge.scoring.trees.files import dump_yaml
from agentgauge.scoring.trees.outline import all_rows, shown_rows
from agentgauge.scoring.trees.tree import Tree
from agentgauge.store.database import Database
from agentgauge.web.dependencies import Config, Db, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url

router = APIRouter()

_BLANK = Draft(Tree("New tree", edits.empty_group(ROOT)), node_ids={ROOT: 1})
_SAVING = ("save", "save-over", "save-copy", "weights")


@dataclass(frozen=True, slots=True)
class _Editor:
    """One request to the editor. `stored` is the newest version of the tree, which a new tree lacks."""

    request: Request
    db: Database
    caller: Caller
    project: Project
    stored: StoredTree | None


@router.get(TREES + "/blank")
def blank_page(request: Request, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    return _page(_Editor(request, db, caller, project, None), _BLANK)


@router.post(TREES + "/blank")
def edit_blank(
    form: Submitted, project: CurrentProject, caller: SignedIn, db: Db, settings: Config
) -> Response:
    return _answer(_Editor(form.request, db, caller, project, None), form, settings.limits)


@router.get(TREE)
def editor_page(
    request: Request,
    project: CurrentProject,
    stored: CurrentTree,
    caller: SignedIn,
    db: Db,
    version: int | None = None,
    node: str | None = None,
    view: str = "outline",
    add: str | None = None,
) -> Response:
    """Show the editor. An earlier `version` opens as unsaved changes to the newest, and so does the source to `add`."""
    opened = stored if version is None else trees.get(db, caller, tree_id=stored.id, version=version)
    tree = opened.tree
    draft = Draft(tree, stored.version, as_yaml=view == "yaml", node_ids=opened.node_ids)
    if add:
        draft = draft.grown(starter.with_source(db, caller, project_id=project.id, tree=tree, source=add))
    return _page(_Editor(request, db, caller, project, stored), draft.opened(node) if node else draft)


@router.post(TREE)
def edit(
    form: Submitted, project: CurrentProject, stored: CurrentTree, caller: SignedIn, db: Db, settings: Config
) -> Response:
    return _answer(_Editor(form.request, db, caller, project, stored), form, settings.limits)


def _answer(editor: _Editor, form: Form, limits: Limits) -> Response:
    limits = trees.limits_for(editor.db, editor.caller, project_id=editor.project.id, limits=limits)
    draft = Draft.sent_in(form, limits)
    # This shows the draft as far as it has got when a refusal comes.
    form.shown_by(lambda: _page(editor, draft))
    try:
        draft = draft.typed_in(form, limits)
    except BadInput:
        if form.text("do") != "undo":
            raise
        return _page(editor, draft.before_last_edit(form, limits))
    if editor.stored and draft.tree == editor.stored.tree:
        # It may have been saved from here, with a reply that never came.
        draft = replace(draft, version=editor.stored.version, node_ids=editor.stored.node_ids)
    if form.text("do") in _SAVING:
        return _save(editor, form, draft)
    live = form.text("do") == "look"
    tree_id = editor.stored.id if editor.stored else None
    press = ButtonPress(editor.db, editor.caller, editor.project.id, tree_id, limits, form, draft)
    return _page(editor, act(press), live)


def _save(editor: _Editor, form: Form, draft: Draft) -> Response:
    db, caller, tree, verb = editor.db, editor.caller, edits.finished(draft.tree), form.text("do")
    if editor.stored is None or verb == "save-copy":
        saved = trees.create(db, caller, project_id=editor.project.id, tree=tree, fits=draft.fits)
    elif tree == _begun_from(editor, draft).tree:
        saved = editor.stored
    else:
        seen = form.integer("seen_version", "The version") if verb == "save-over" else draft.version
        saved = trees.save(
            db,
            caller,
            tree_id=editor.stored.id,
            tree=tree,
            edited_version=seen,
            fits=draft.fits,
            node_ids=draft.node_ids,
        )
    notice = "" if saved == editor.stored else f"Saved as version {saved.version}."
    if verb == "weights":
        return redirect(url(f"{address(saved)}/weights", node=draft.node.name), notice)
    opened = draft.node.name if draft.place and saved.tree == tree else None
    again = url(address(saved), node=opened, view="yaml" if draft.as_yaml else None)
    return redirect(again, notice or "There was nothing new to save.")


def _begun_from(editor: _Editor, draft: Draft) -> Draft | StoredTree:
    if editor.stored is None:
        return _BLANK
    if editor.stored.version == draft.version:
        return editor.stored
    return trees.get(editor.db, editor.caller, tree_id=editor.stored.id, version=draft.version)


def _page(editor: _Editor, draft: Draft, live: bool = False) -> Response:
    """Render a draft.

    A `live` page only feeds the scores of one that is being typed in, and so skips what is slow and fixed.
    """
    db, caller, project_id, node = editor.db, editor.caller, editor.project.id, draft.node
    saved = editor.stored.tree if editor.stored else None
    preview = drafts.preview(db, caller, project_id=project_id, tree=draft.tree, node=node, saved=saved)
    leaders = [variant.name for variant in preview.verdict.variants] if preview.verdict else []
    palette = apart(colours(variants.names(db, caller, project_id=project_id)), leaders)
    rows, observed, begun_from = all_rows(draft.tree), preview.observed, _begun_from(editor, draft)
    opened = next(row for row in rows if row.node is node)
    changes_to = partial(changes, begun_from.tree, begun_from.node_ids)
    return render(
        editor.request,
        "trees/editor.html",
        project=editor.project,
        stored=editor.stored,
        draft=draft,
        yaml=dump_yaml(draft.tree) if draft.as_yaml else "",
        unsaved=changes_to(draft.tree, draft.node_ids),
        theirs=changes_to(editor.stored.tree, editor.stored.node_ids) if editor.stored else [],
        preview=preview,
        colours=palette,
        rows=shown_rows(rows, opened),
        groups=[row for row in rows if row.is_group],
        opened=opened,
        weighable=[group.name for group in weights.weighable(draft.tree)],
        values=fields.shown(node, observed),
        scale=scale_of(ScaleParameters(tree=editor.stored and editor.stored.id), node, observed, palette),
        metrics=[] if live else drafts.metric_names(db, caller, project_id=project_id),
        unweighed=[] if live else starter.unweighed(db, caller, project_id=project_id, tree=draft.tree),
        source_names=SOURCE_NAMES,
        shortened=shortened,
        words=wording,
        exact=exact,
    )
