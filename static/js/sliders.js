// Shows a slider's value beside it as it moves.

document.addEventListener("input", ({ target }) => {
  if (!target.matches(".slider input")) return;
  target.value = Number(target.value).toPrecision(3);
  target.closest(".slider").querySelector("output").value = Number(target.value);
});
