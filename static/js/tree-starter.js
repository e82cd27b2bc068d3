// Conveniences for "start from my metrics". The form works without them.

const form = document.getElementById("starter");

function placeDots(span) {
  const [low, high] = [...span.querySelectorAll("input")].map((end) => end.valueAsNumber);
  if (!(low < high)) return;
  for (const dot of span.querySelectorAll("i")) dot.style.setProperty("--at", (dot.dataset.value - low) / (high - low));
}

form?.addEventListener("input", ({ target }) => {
  if (target.matches("[data-ticks-all]")) {
    for (const box of target.closest(".picks").querySelectorAll("[name=use]:enabled")) box.checked = target.checked;
  } else if (target.matches(".way input, .span input")) {
    // Whoever sets a metric's direction or range means to use it.
    target.closest(".pick").querySelector("[name=use]").checked = true;
    placeDots(target.closest(".pick").querySelector(".span"));
  }
});

form?.addEventListener("click", ({ target }) => {
  if (!target.dataset.all) return;
  const ways = `.pick:has([name=use]:checked) .way [value=${target.dataset.all}]`;
  for (const way of target.closest("section").querySelectorAll(ways)) way.checked = true;
});

form?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.name !== "find") return;
  event.preventDefault();
  form.requestSubmit(form.querySelector("[value=find]"));
});
