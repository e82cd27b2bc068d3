// The small conveniences of every page. Each form also works without them.

import "./answered.js";
import "./regions.js";
import "./unsent.js";

function localTimes(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    // In the reader's time zone, but written as the server writes its dates.
    time.textContent = new Date(time.dateTime).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  }
}

async function copy(button) {
  const code = button.parentNode.querySelector("code");
  getSelection().selectAllChildren(code);
  // A page served over plain HTTP from another machine has no clipboard. The text then stays selected.
  const copied = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copy(target);
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(target)) menu.open = false;
});

// <form data-submits> sends itself when a choice in it changes.
document.addEventListener("change", ({ target }) => {
  if (target.form?.hasAttribute("data-submits")) target.form.requestSubmit();
});

document.addEventListener("swapped", ({ target }) => localTimes(target));
localTimes(document);

const current = document.querySelector(".sections [aria-current]");
current?.parentNode.scrollTo(current.offsetLeft - innerWidth / 3, 0);

// A link to a folded part opens it.
document.getElementById(location.hash.slice(1))?.closest("details")?.setAttribute("open", "");
