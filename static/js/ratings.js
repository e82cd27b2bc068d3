// The rating form: shows E as one answers, and keeps a draft on the server after every change.

const TYPING_PAUSE_MS = 600;

const form = document.getElementById("rating");
const [shownE, answered, saved] = ["e", "answered", "saved"].map((id) => document.getElementById(id));
const questions = [...form.querySelectorAll("[data-weight]")];

const sum = (term) => questions.reduce((total, question) => total + question.dataset.weight * term(question), 0);
const chosen = (question) => question.querySelector(":checked")?.dataset.value;
const rounded = (value) => (Math.abs(value) < 999.5 ? Number(value.toPrecision(3)) : Math.round(value));

function describeE() {
  const [low, high] = ["lowest", "highest"].map((end) => sum((question) => chosen(question) ?? question.dataset[end]));
  if (low < high) return `E from ${rounded(low)} to ${rounded(high)}`;
  const [worst, best] = ["lowest", "highest"].map((end) => sum((question) => question.dataset[end]));
  return `E = ${rounded(low)} · ${Math.round((100 * (low - worst)) / (best - worst))}%`;
}

function tally() {
  if (shownE) shownE.value = describeE();
  answered.textContent = `${questions.filter((question) => question.querySelector(":checked")).length} of ${questions.length} answered`;
}

let [unsaved, sending, timer] = [false, null, null];

async function send() {
  unsaved = false;
  const body = new URLSearchParams(new FormData(form));
  // With keepalive the request outlives a reload. Browsers allow that only for small bodies.
  const options = { method: "POST", body, headers: { "X-Refresh": "1" }, keepalive: String(body).length < 30_000 };
  const response = await fetch(form.getAttribute("action"), options).catch(() => null);
  const failed = response?.status !== 204;
  unsaved ||= failed;
  if (unsaved && !failed) return true;
  saved.textContent = failed ? ` · not saved${response ? "" : ": no connection"}` : " · draft saved";
  saved.classList.toggle("failed", failed);
  return !failed;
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
  timer = setTimeout(saveDraft, target.type === "radio" ? 0 : TYPING_PAUSE_MS);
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
