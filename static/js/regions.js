// Keeps parts of a page current. The server renders the whole page again, and the parts are swapped by id.
//
//   <div id="a" data-refresh="2">          is fetched anew every 2 s, until it comes back without the attribute
//   <form data-updates="a b">              fetches its result as one types, and swaps in the parts a and b;
//                                          data-updates-from="/path" posts there instead of to its action
//   <div data-go="/path">, once swapped in, sends the browser there
//
// Each swap fires "swapped" on the new part.

import { drawCharts } from "./charts.js";

const TYPING_PAUSE_MS = 120;

async function fetchPage(url, options = {}) {
  const response = await fetch(url, { ...options, headers: { "X-Refresh": "1" } });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

export function swap(id, page) {
  const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
  if (!old || !fresh) return false;
  if (fresh.dataset.go) location.assign(fresh.dataset.go);
  for (const details of old.querySelectorAll("details[id]")) {
    page.getElementById(details.id)?.toggleAttribute("open", details.open);
  }
  // Plots move over rather than start again, so that they do not flicker or lose their zoom.
  for (const chart of old.querySelectorAll("figure.chart")) {
    const [plot, place] = [chart.querySelector(".plot"), page.getElementById(chart.id)?.querySelector(".plot")];
    if (place) {
      plot.style.minHeight = place.style.minHeight;
      place.replaceWith(plot);
    } else window.Plotly?.purge(plot);
  }
  old.replaceWith(fresh);
  fresh.dispatchEvent(new Event("swapped", { bubbles: true }));
  drawCharts(fresh.parentNode);
  return true;
}

function inUse(region) {
  const typing = region.contains(document.activeElement) && document.activeElement.matches("input, select, textarea");
  return typing || region.querySelector(".confirm[open], .menu[open]");
}

async function keepFresh() {
  for (;;) {
    const periods = [...document.querySelectorAll("[data-refresh]")].map((region) => Number(region.dataset.refresh));
    await new Promise((resolve) => setTimeout(resolve, 1000 * (periods.length ? Math.min(...periods) : 1)));
    if (!periods.length || document.hidden) continue;
    const address = location.href;
    // While the server is away, the page keeps what it has and tries again.
    const page = await fetchPage(address).catch(() => null);
    if (!page || address !== location.href) continue;
    for (const region of document.querySelectorAll("[data-refresh]")) if (!inUse(region)) swap(region.id, page);
  }
}

async function update(form) {
  const turn = (form.turn = Symbol());
  await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  if (turn !== form.turn || !form.matches(":valid")) return;
  const fields = new URLSearchParams([...new FormData(form)].filter(([, value]) => typeof value === "string"));
  const url = new URL(form.dataset.updatesFrom ?? form.getAttribute("action") ?? "", location.href);
  const posts = form.getAttribute("method") === "post";
  if (!posts) url.search = fields;
  const page = await fetchPage(url, posts ? { method: "POST", body: fields } : {}).catch(() => null);
  if (!page || turn !== form.turn) return;
  const swapped = form.dataset.updates.split(" ").filter((id) => swap(id, page));
  if (swapped.length && !posts) history.replaceState(null, "", url);
}

document.addEventListener("input", ({ target }) => {
  if (target.form?.dataset.updates) update(target.form);
});
keepFresh();
