// Ticking runs: all at once, with a count, and kept while the list refreshes itself.

const form = document.getElementById("chosen");
const boxes = () => [...document.querySelectorAll("[name=runs]")];
let ticked = new Set();

function count() {
  ticked = new Set(boxes().filter((box) => box.checked).map((box) => box.value));
  form.querySelector("[data-count]").textContent = ticked.size ? `${ticked.size} ticked:` : "Tick runs to:";
  for (const control of form.querySelectorAll("button")) control.disabled = !ticked.size;
  const all = document.querySelector("[data-all]");
  all.checked = ticked.size > 0 && ticked.size === boxes().length;
  all.indeterminate = ticked.size > 0 && !all.checked;
}

if (form) {
  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-all]")) for (const box of boxes()) box.checked = target.checked;
    count();
  });
  document.addEventListener("swapped", () => {
    for (const box of boxes()) box.checked = ticked.has(box.value);
    count();
  });
  count();
}
