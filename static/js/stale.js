// What a live page shows when it cannot get an answer.

const notes = new Map();

// Hides what the parts say, but keeps their room. Swapping in a fresh part ends it.
export function blank(parts) {
  for (const part of parts) part.dataset.stale = "";
}

// A note that stays in view. Each `source` of trouble has at most one.
export function showTrouble(source, message, retry) {
  if (notes.get(source)?.firstChild.textContent === message) return;
  clearTrouble(source);
  const note = element("p", { className: "note bad row apart", role: "alert" });
  note.append(element("span", { textContent: message }));
  if (retry) note.append(element("button", { className: "small", textContent: "Try again", onclick: retry }));
  notes.set(source, note);
  (document.getElementById("troubles") ?? document.querySelector("main").appendChild(element("div", { id: "troubles" }))).append(note);
}

export function clearTrouble(source) {
  notes.get(source)?.remove();
  notes.delete(source);
}

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
