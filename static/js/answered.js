// Whoever has seen a form's reply, goes back and presses its button again means a new action, so the form gets a new key.
// After a lost reply it keeps its key, and is carried out once.

const [SENT, ANSWERED] = ["agentgauge-sent", "agentgauge-answered"];
const KEYS_KEPT = 50;

const newKey = () => crypto.getRandomValues(new Uint32Array(8)).join("");

document.addEventListener("submit", ({ target, defaultPrevented }) => {
  const key = target.elements._once?.value;
  if (key && !defaultPrevented) sessionStorage.setItem(SENT, key);
});

function renewKeys() {
  const fields = [...document.getElementsByName("_once")];
  const [sent, answered] = [sessionStorage.getItem(SENT), sessionStorage.getItem(ANSWERED)?.split(" ") ?? []];
  if (sent && !fields.some((field) => field.value === sent)) answered.push(sent);
  sessionStorage.removeItem(SENT);
  sessionStorage.setItem(ANSWERED, answered.slice(-KEYS_KEPT).join(" "));
  for (const field of fields) if (field.value && answered.includes(field.value)) field.value = newKey();
}

renewKeys();
addEventListener("pageshow", ({ persisted }) => persisted && renewKeys());
