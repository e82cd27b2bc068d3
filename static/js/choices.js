// Keys for the answers to "A or B?". The buttons work without them.

document.getElementById("keys")?.removeAttribute("hidden");

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const buttons = [...document.querySelectorAll("[data-key]")];
  buttons.find((button) => button.dataset.key === event.key.toLowerCase())?.click();
});
