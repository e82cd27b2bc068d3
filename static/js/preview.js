// The list of columns is replaced after each change of a role. Keep the reader's place in it.

let place = null;

document.addEventListener("input", ({ target }) => {
  place = { id: target.closest("#columns") && target.id, top: document.getElementById("columns")?.scrollTop };
});

document.addEventListener("swapped", ({ target }) => {
  if (target.id !== "columns" || !place) return;
  target.scrollTop = place.top;
  if (place.id && document.activeElement === document.body) document.getElementById(place.id)?.focus({ preventScroll: true });
});
