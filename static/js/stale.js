// What a live page shows when it cannot get an answer.

const notes = new Map();

// Hides what the parts say, but keeps their room. Swapping in a fresh part ends it.
export function blank(parts) {
  for (const part of parts) part.dataset.stale = "";
}

// A note that stays in view, perhaps with a button or link that mends it. Each `source` of trouble has at most one.
export function showTrouble(source, message, remedy) {
  if (notes.get(source)?.firstChild.textContent === message) return;
  clearTrouble(source);
  const note = element("p", { className: "note bad row apart", role: "alert" });
  note.append(element("span", { textContent: message }));
  if (remedy) note.append(remedy);
  notes.set(source, note);
  (document.getElementById("troubles") ?? document.querySelector("main").appendChild(element("div", { id: "troubles" }))).append(note);
}

export function clearTrouble(source) {
  notes.get(source)?.remove();
  notes.delete(source);
}

// Takes back the word "Live". A fresh part brings it again.
export function stopLive() {
  for (const badge of document.querySelectorAll(".badge.live")) {
    Object.assign(badge, { className: "badge warn", textContent: "Not updating" });
  }
}

export const retryButton = (onclick) => element("button", { className: "small", textContent: "Try again", onclick });

// It opens another tab, so that this one keeps what is in it.
export const signInLink = () => element("a", { href: "/sign-in", target: "_blank", textContent: "Sign in" });

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
