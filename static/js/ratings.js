// The rating form: shows E as one answers, keeps a draft on the server after every change, and takes over
// what was answered on another device. What the server has not taken yet is kept in the browser.
//
// Beside each control, hidden `seen.` fields hold what it showed before. The server changes only what differs.

const TYPING_PAUSE_MS = 600;
const RETRY_MS = 5000;
const PATIENCE_MS = 30_000;

const form = document.getElementById("rating");
const [shownE, answered, saved, trouble] = ["e", "answered", "saved", "trouble"].map((id) => document.getElementById(id));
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

function show(name, value, seen) {
  const control = form.elements[name];
  if (control.value !== value) {
    if (control instanceof RadioNodeList) control.forEach((radio) => (radio.checked = radio.value === value));
    else control.value = value;
    control.closest?.("details")?.setAttribute("open", "");
  }
  seenFields(name).forEach((field) => field.remove());
  seen.forEach((earlier) => addSeen(name, earlier));
}

// Shows what the server holds, unless the rater has changed the control again. Says whether that was news.
function takeOver(name, sent, stored) {
  const { value } = form.elements[name];
  const isNews = value === sent && stored !== sent.trim();
  show(name, isNews ? stored : value, [isNews ? stored : sent]);
  return isNews;
}

// The key is this rater's and this form's, so nobody else at the device is given these answers.
const STORE = `agentgauge-rating-${form.dataset.draftKey}`;

// A level's words, by which it is known to mean the same after the rubric was edited.
function wording(name, value) {
  const control = form.elements[name];
  const choices = name.startsWith("answer.") ? [...control] : [];
  const found = choices.find((option) => option.value === value);
  return (found?.closest("label") ?? found)?.textContent.trim() ?? "";
}

// Says whether the browser took them: it may be full, or told to store nothing.
function keepUnsaved() {
  const fields = names.map((name) => {
    const { value } = form.elements[name];
    return { name, value, words: wording(name, value), seen: seenFields(name).map((field) => field.value) };
  });
  const changed = fields.filter(({ value, seen }) => seen.some((earlier) => earlier !== value));
  try {
    if (changed.length) localStorage.setItem(STORE, JSON.stringify(changed));
    else localStorage.removeItem(STORE);
    return true;
  } catch {
    return false;
  }
}

function keptFields() {
  try {
    return JSON.parse(localStorage.getItem(STORE)) ?? [];
  } catch {
    return [];
  }
}

// They come back with what the controls showed then, so the server joins them to what was answered since.
function bringBack() {
  const fits = ({ name, value, words }) => names.includes(name) && wording(name, value) === words;
  const fields = keptFields().filter((field) => fits(field) && form.elements[field.name].value !== field.value);
  fields.forEach(({ name, value, seen }) => show(name, value, seen));
  keepUnsaved();
  return fields.length > 0;
}

async function reasonFor(response) {
  if (!response) return "There is no connection.";
  if (response.status === 401) return "You are signed out. Submit leads you to sign in.";
  const page = new DOMParser().parseFromString(await response.text().catch(() => ""), "text/html");
  return page.querySelector("#cause, #refusal")?.textContent ?? "The server is not answering.";
}

let [unsaved, sending, timer] = [bringBack(), null, null];
// Whether Submit waits for its draft, has been let through, or was pressed in vain.
let [submitting, cleared, missed] = [false, false, false];

// Gives the reply's status, or 0 for none.
async function send() {
  unsaved = false;
  const body = new URLSearchParams(new FormData(form));
  const sent = Object.fromEntries(names.map((name) => [name, form.elements[name].value]));
  // Until a reply comes, the server may hold either value.
  names.forEach((name) => addSeen(name, sent[name]));
  keepUnsaved();
  // With keepalive the request outlives a reload. Browsers allow that only for small bodies.
  const options = { method: "POST", body, headers: { "X-Refresh": "1" }, keepalive: String(body).length < 30_000 };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(form.getAttribute("action"), { ...options, signal }).catch(() => null);
  const stored = response?.ok ? await response.json().catch(() => null) : null;
  saved.classList.toggle("failed", !stored);
  if (!stored) {
    const status = !response || response.ok ? 0 : response.status;
    const kept = keepUnsaved() ? "This browser keeps your answers." : "Keep this page open.";
    trouble.textContent = `${await reasonFor(status && response)} ${kept}`;
    [unsaved, trouble.hidden] = [true, false];
    saved.textContent = submitting || missed ? " · not submitted" : " · not saved";
    if (!status || status >= 500) timer = setTimeout(saveDraft, RETRY_MS);
    return status;
  }
  // The page that follows Submit tells of answers from elsewhere.
  const news = names.filter((name) => takeOver(name, sent[name], submitting ? sent[name].trim() : stored[name]));
  trouble.hidden = true;
  keepUnsaved();
  tally();
  const remark = missed ? ", but not submitted yet" : news.length ? ", with your answers from elsewhere" : "";
  if (!unsaved) saved.textContent = ` · draft saved${remark}`;
  return response.status;
}

// One request at a time, so that an older draft never lands on a newer one.
function saveDraft() {
  clearTimeout(timer);
  if (sending || submitting || !unsaved) return;
  sending = send().then((status) => {
    sending = null;
    if (status === 200) saveDraft();
  });
}

form.addEventListener("input", ({ target }) => {
  tally();
  keepUnsaved();
  unsaved = true;
  saved.textContent = "";
  clearTimeout(timer);
  timer = setTimeout(saveDraft, target.matches("textarea") ? TYPING_PAUSE_MS : 0);
});

// The form leaves the page only once a draft has got through, or for a refusal whose page gives it back.
form.addEventListener("submit", async (event) => {
  if (cleared) return;
  event.preventDefault();
  if (submitting) return;
  [submitting, missed] = [true, false];
  await sending;
  clearTimeout(timer);
  cleared = [200, 401, 409, 422].includes(await send());
  [submitting, missed] = [false, !cleared && event.submitter?.name === "submit"];
  if (!cleared) return;
  unsaved = false;
  form.requestSubmit(event.submitter);
  cleared = false;
});

addEventListener("online", saveDraft);
addEventListener("pagehide", () => unsaved && send());
document.addEventListener("visibilitychange", () => document.hidden && saveDraft());
tally();
saveDraft();
