// The page to sign in carries an unsent form in its own forms. This keeps it for whoever signs in by a link instead.

const KEY = "agentgauge-unsent";

const carrier = document.querySelector("form:has([name=unsent])");
if (carrier) {
  const { unsent, back } = Object.fromEntries(new FormData(carrier));
  sessionStorage.setItem(KEY, JSON.stringify({ unsent, back }));
  document.addEventListener("submit", () => sessionStorage.removeItem(KEY));
} else if (document.querySelector(".menu.account") && sessionStorage.getItem(KEY)) {
  const form = Object.assign(document.createElement("form"), { method: "post", action: "/unsent", hidden: true });
  for (const [name, value] of Object.entries(JSON.parse(sessionStorage.getItem(KEY)))) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  sessionStorage.removeItem(KEY);
  document.body.appendChild(form).submit();
}
