// The tree editor's work that the server has not taken in: each edit to a field, and the draft across a reload.

const MOST_EDITS = 31;
const HISTORY = ["draft", "fits", "earlier", "later"];

let edits = []; // The fields as they stood after each edit since the last press.
let editing = null; // The field in which the last edit goes on.

const textFields = (form) => [...new FormData(form)].filter(([, value]) => typeof value === "string");
const placeOf = (form) => `agentgauge-tree ${form.dataset.user} ${form.getAttribute("action")}`;

// One visit to a field is one edit, however many keys it takes. Each choice in a list or box is one of its own.
export function noteEdit(field) {
  if (field === editing) edits.pop();
  const fields = textFields(field.form).filter(([name]) => !HISTORY.includes(name));
  edits = [...edits, String(new URLSearchParams(fields))].slice(-MOST_EDITS);
  editing = field.matches("select, [type=checkbox]") ? null : field;
}

export const editsBeforeLast = () => edits.slice(0, -1);

export function setEdits(given) {
  [edits, editing] = [given, null];
}

// The browser keeps it for this tab alone.
export function keepWork(form, unsaved) {
  if (!unsaved) return sessionStorage.removeItem(placeOf(form));
  sessionStorage.setItem(placeOf(form), JSON.stringify({ address: location.href, fields: textFields(form), edits }));
}

export const keptWork = (form) => JSON.parse(sessionStorage.getItem(placeOf(form)));

for (const ending of ["focusout", "pointerdown"]) document.addEventListener(ending, () => (editing = null));
