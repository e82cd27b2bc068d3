// The rating form: shows E as one answers, keeps a draft on the server after every change, and takes over
// what was answered on another device.
//
// Beside each control, hidden `seen.` fields hold what it showed before. The server changes only what differs.

const TYPING_PAUSE_MS = 600;
const RETRY_MS = 5000;

const form = document.getElementById("rating");
const [shownE, answered, saved] = ["e", "answered", "saved"].map((id) => document.getElementById(id));
const questions = [...form.querySelectorAll("[data-weight]")];
const names = [...new Set([...form.elements].map(({ name }) => name))].filter((name) => /^(answer|note)\./.test(name));

const sum = (term) => questions.reduce((total, question) => total + question.dataset.weight * term(question), 0);
const choice = (question) => question.querySelector(":checked:not([value=''])") ?? question.querySelector(".earlier");
const chosen = (question) => choice(question)?.dataset.value;
const rounded = (value) => (Math.abs(value) < 999.5 ? Number(value.toPrecision(3)) : Math.round(value));

function describeE() {
  const [low, high] = ["lowest", "highest"].map((end) => sum((question) => chosen(question) ?? question.dataset[end]));
  if (low < high) return `E from ${rounded(low)} to ${rounded(high)}`;
  const [worst, best] = ["lowest", "highest"].map((end) => sum((question) => question.dataset[end]));
  return `E = ${rounded(low)} · ${Math.round((100 * (low - worst)) / (best - worst))}%`;
}

function tally() {
  if (shownE) shownE.value = describeE();
  answered.textContent = `${questions.filter(choice).length} of ${questions.length} answered`;
}

const seenFields = (name) => [...document.getElementsByName(`seen.${name}`)];

function addSeen(name, value) {
  if (seenFields(name).some((field) => field.value === value)) return;
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: `seen.${name}`, value }));
}

// Shows what the server holds, unless the rater has changed the control again. Says whether that was news.
function takeOver(name, sent, stored) {
  const control = form.elements[name];
  const isNews = control.value === sent && stored !== sent.trim();
  if (isNews) {
    if (control instanceof RadioNodeList) control.forEach((radio) => (radio.checked = radio.value === stored));
    else control.value = stored;
    control.closest?.("details")?.setAttribute("open", "");
  }
  seenFields(name).forEach((field) => field.remove());
  addSeen(name, isNews ? stored : sent);
  return isNews;
}

let [unsaved, sending, timer] = [false, null, null];

async function send() {
  unsaved = false;
  const body = new URLSearchParams(new FormData(form));
  const sent = Object.fromEntries(names.map((name) => [name, form.elements[name].value]));
  // Until a reply comes, the server may hold either value.
  names.forEach((name) => addSeen(name, sent[name]));
  // With keepalive the request outlives a reload. Browsers allow that only for small bodies.
  const options = { method: "POST", body, headers: { "X-Refresh": "1" }, keepalive: String(body).length < 30_000 };
  const response = await fetch(form.getAttribute("action"), options).catch(() => null);
  const stored = response?.ok ? await response.json().catch(() => null) : null;
  saved.classList.toggle("failed", !stored);
  if (!stored) {
    unsaved = true;
    saved.textContent = ` · not saved${response ? "" : ": no connection"}`;
    if (!response || response.status >= 500) timer = setTimeout(saveDraft, RETRY_MS);
    return false;
  }
  const news = names.filter((name) => takeOver(name, sent[name], stored[name]));
  tally();
  if (!unsaved) saved.textContent = ` · draft saved${news.length ? ", with your answers from elsewhere" : ""}`;
  return true;
}

// One request at a time, so that an older draft never lands on a newer one.
function saveDraft() {
  clearTimeout(timer);
  if (sending || !unsaved) return;
  sending = send().then((went) => {
    sending = null;
    if (went) saveDraft();
  });
}

form.addEventListener("input", ({ target }) => {
  tally();
  unsaved = true;
  saved.textContent = "";
  clearTimeout(timer);
  timer = setTimeout(saveDraft, target.matches("textarea") ? TYPING_PAUSE_MS : 0);
});

form.addEventListener("submit", async (event) => {
  clearTimeout(timer);
  unsaved = false;
  if (!sending) return;
  event.preventDefault();
  await sending;
  form.requestSubmit(event.submitter);
});

addEventListener("online", saveDraft);
addEventListener("pagehide", () => unsaved && send());
document.addEventListener("visibilitychange", () => document.hidden && saveDraft());
tally();
