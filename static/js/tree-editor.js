// Makes the tree editor live. The server still does all the work: a button's answer replaces the form,
// and the answer to typing replaces only the parts marked data-live, so that no field is disturbed.

import { fetchPage, swap } from "./regions.js";
import { blank, clearTrouble, retryButton, showTrouble, signInLink } from "./stale.js";
import { editsBeforeLast, keepWork, keptWork, noteEdit, setEdits } from "./tree-work.js";

const TYPING_PAUSE_MS = 100;
const SCORED = "#score, .line .scores, .line [id^=share-], #flips, #spread, #warnings, #state .leader";

const byId = (id) => document.getElementById(id);
let typed = false; // since the last request was sent
let unscored = false; // The fields have changed since the scores in view were asked for.
let looking = false;
let pressing = false;
let turn = 0; // Each press outdates the answers that are on their way.
let leaving = false; // The work is saved, or was given up.
let recovering = false;
let dragged = null;

const isUnsaved = () => !leaving && (unscored || "unsaved" in byId("state").dataset);

async function post(body, headers) {
  const answer = await fetchPage(byId("editor").getAttribute("action"), ["editor"], { method: "POST", body, headers });
  const refusal = answer.page?.getElementById("fault").textContent.trim();
  return { ...answer, fault: refusal ?? `${answer.fault} Your changes are still here.` };
}

function send(fields, saving = false) {
  const body = new FormData(byId("editor"));
  if (saving || fields.do === "look") for (const history of ["earlier", "later"]) body.delete(history);
  else for (const edit of editsBeforeLast()) body.append("edit", edit);
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  typed = false;
  return post(body, saving ? { "X-Once": "1" } : {});
}

function showFault({ page, ok, fault, status }) {
  if (!ok && unscored) blank(document.querySelectorAll(SCORED));
  byId("fault").textContent = fault;
  if (status === 401) byId("fault").append(" ", signInLink(), ", then try again.");
  const marked = new Set([...(page?.querySelectorAll("[aria-invalid]") ?? [])].map((field) => field.name));
  for (const field of byId("editor").elements) field.ariaInvalid = marked.has(field.name) ? "true" : null;
  for (const old of document.querySelectorAll("small.fault")) old.remove();
  byId("editor").querySelector("details:not([open]):has([aria-invalid])")?.toggleAttribute("open");
}

// One request at a time, so that a slider shows scores while it moves and a slow server gets no queue.
async function look() {
  typed = unscored = true;
  if (looking) return;
  looking = true;
  while (typed && !pressing) {
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    if (pressing || !typed) break;
    const mine = turn;
    const answer = await send({ do: "look" });
    if (mine !== turn) continue;
    showFault(answer);
    if (answer.ok) showLive(answer.page);
  }
  looking = false;
}

function showLive(page) {
  unscored = typed;
  const focused = document.activeElement.id;
  for (const part of document.querySelectorAll("[data-live]")) {
    // A part that is replaced under the pointer would swallow a click.
    if (part.outerHTML !== page.getElementById(part.id)?.outerHTML) swap(part.id, page);
  }
  if (document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true });
}

const placeOfOpen = () => document.querySelector(".line[aria-current]")?.dataset.place;
const outline = () => [...document.querySelectorAll(".line .name")].map((name) => name.textContent.trim()).join("\n");

// Presses wait their turn. One that names a place, or the open node, lapses if another node is there by then.
let queue = Promise.resolve();
function press(fields, saving = false) {
  const subject = () => {
    if (saving || ["undo", "redo"].includes(fields.do)) return "";
    return fields.do.includes(":") ? outline() : outline() + placeOfOpen();
  };
  const meant = pressing ? subject() : null;
  return (queue = queue.then(() => leaving || (meant !== null && meant !== subject()) || carryOut(fields, saving)));
}

// Saving is fetched like any other press, so that the page and its work stay if it fails.
async function carryOut(fields, saving) {
  pressing = true;
  turn += 1;
  const [focused, scrolled] = [document.activeElement, byId("lines")?.scrollTop];
  byId("editor").ariaBusy = "true";
  const answer = await send(fields, saving);
  if (answer.moved) {
    leaving = true;
    return location.assign(answer.moved);
  }
  pressing = false;
  byId("editor").ariaBusy = null;
  if (!answer.ok) {
    showFault(answer);
    if (answer.status === 409 && answer.page) showConflict(answer.page);
    return;
  }
  typed = unscored = false;
  setEdits([]);
  swap("editor", answer.page);
  byId("lines")?.scrollTo(0, scrolled ?? 0);
  if (!fields.do.startsWith("flip")) revealOpenLine();
  focusAfter(fields.do.split(":")[0], focused);
}

function showConflict(page) {
  showLive(page);
  byId("theirs").scrollIntoView({ block: "nearest" });
}

async function recover(work) {
  recovering = byId("editor").inert = true;
  byId("recovered").hidden = false;
  const body = new URLSearchParams(work.fields);
  for (const edit of work.edits.slice(0, -1)) body.append("edit", edit);
  const { page, ok, fault } = await post(body);
  if (!page) {
    return showTrouble(recover, fault, retryButton(() => recover(work)));
  }
  recovering = false;
  clearTrouble(recover);
  setEdits(ok ? [] : work.edits);
  swap("editor", page);
  byId("recovered").hidden = !isUnsaved();
  revealOpenLine();
}

function focusAfter(verb, focused) {
  const row = document.querySelector(".line[aria-current] .name");
  if (verb === "add-group") return byId("name").select();
  if (verb === "add-metric") return byId("new-metric").focus();
  const followsNode = focused.matches(".name") || ["move", "delete", "drop"].includes(verb);
  ((followsNode ? row : byId(focused.id)) ?? row)?.focus({ preventScroll: !followsNode });
  if (verb === "open" && getComputedStyle(row.closest(".beside")).position !== "sticky") {
    byId("node").scrollIntoView({ behavior: "smooth" });
  }
}

// Only the outline scrolls, not the page.
function revealOpenLine() {
  const [lines, line] = [byId("lines"), document.querySelector(".line[aria-current]")];
  if (!line) return;
  const top = line.offsetTop - lines.scrollTop;
  if (top < 0 || top + line.offsetHeight > lines.clientHeight) lines.scrollTop = line.offsetTop - lines.clientHeight / 3;
}

document.addEventListener("submit", (event) => {
  if (event.target.id !== "editor") return;
  event.preventDefault();
  const { value, dataset } = event.submitter;
  press({ do: value }, "leaves" in dataset);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-discards]")) [leaving, recovering] = [true, false];
});

// The answer to a press replaces the fields, and would take along whatever was typed while it was on its way.
document.addEventListener("beforeinput", (event) => pressing && event.preventDefault());

document.addEventListener("input", ({ target }) => {
  if (target.form?.id !== "editor" || target.matches("#new-metric, #into")) return;
  if (target.type === "file") return press({ do: "apply" }).then(() => (target.value = ""));
  const slider = byId("slider");
  if (target === slider) byId(slider.dataset.sets).value = slider.value;
  else if (target.id === slider?.dataset.sets) slider.value = target.value;
  noteEdit(target);
  byId("state").dataset.unsaved = byId("redo").dataset.idle = "";
  delete byId("undo").dataset.idle;
  for (const part of document.querySelectorAll(SCORED)) part.dataset.waiting = "";
  look();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const step = { ArrowUp: -1, ArrowDown: 1 }[key];
  const command = event.ctrlKey || event.metaKey;
  const way = event.altKey ? null : { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
  if (command && key === "s" && byId("save").checkVisibility()) byId("save").click();
  else if (command && way && !target.matches("textarea, #new-metric")) press({ do: way });
  else if (!step || !target.matches(".line .name")) return;
  else if (event.altKey) press({ do: `${step < 0 ? "up" : "down"}:${target.closest(".line").dataset.place}` });
  else {
    const names = [...document.querySelectorAll(".line .name")];
    names[names.indexOf(target) + step]?.focus();
  }
  event.preventDefault();
});

function clearDrop() {
  for (const line of document.querySelectorAll("[data-drop]")) delete line.dataset.drop;
}

document.addEventListener("dragstart", ({ target }) => (dragged = target.closest?.("[data-place]")));
document.addEventListener("dragend", () => {
  dragged = null;
  clearDrop();
});

document.addEventListener("dragover", (event) => {
  clearDrop();
  const line = event.target.closest?.("[data-place]");
  if (!dragged || !line || line === dragged) return;
  event.preventDefault();
  const { top, height } = line.getBoundingClientRect();
  const depth = (event.clientY - top) / height;
  if (line.matches(".group")) line.dataset.drop = depth < 0.3 && line.dataset.place !== "0" ? "before" : "into";
  else line.dataset.drop = depth < 0.5 ? "before" : "after";
});

document.addEventListener("drop", (event) => {
  const line = document.querySelector("[data-drop]");
  if (!line) return;
  event.preventDefault();
  press({ do: `drop:${dragged.dataset.place}`, drop_at: line.dataset.place, drop_side: line.dataset.drop });
});

revealOpenLine();
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
addEventListener("pagehide", () => recovering || keepWork(byId("editor"), isUnsaved()));
addEventListener("pageshow", ({ persisted }) => persisted && leaving && location.reload());

// An address that asks for changes of its own, such as an earlier version, comes before work from another.
const work = keptWork(byId("editor"));
if (work && (work.address === location.href || !isUnsaved())) recover(work);
