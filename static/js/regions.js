// Keeps parts of a page current. The server renders the whole page again, and the parts are swapped by id.
//
//   <div id="a" data-refresh="2">          is fetched anew every 2 s, until it comes back without the attribute
//   <form data-updates="a b">              fetches its result as one types, and swaps in the parts a and b;
//                                          data-updates-from="/path" posts there instead of to its action
//   <div data-go="/path">, once swapped in, sends the browser there
//
// Each swap fires "swapped" on the new part. A part never passes for the answer to fields that it does not
// answer: it cannot be used while its answer is on the way, and is blanked if none comes.

import { drawCharts } from "./charts.js";
import { blank, clearTrouble, retryButton, showTrouble, signInLink, stopLive } from "./stale.js";

const TYPING_PAUSE_MS = 120;
const PATIENCE_MS = 120_000;
const RETRY_SECONDS = 10;

// The page, if it has any of these parts. Otherwise the fault, in a sentence. `moved` is where a redirect led.
export async function fetchPage(url, ids, { headers, ...options } = {}) {
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const response = await fetch(url, { ...options, signal, headers: { ...headers, "X-Refresh": "1" } });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const { ok, status } = response;
    const moved = ok && response.redirected ? response.url : null;
    if (ids.some((id) => page.getElementById(id))) return { page, ok, status, moved };
    const cause = page.querySelector("#refusal, #cause")?.textContent ?? "The server could not answer.";
    const faults = { 401: "You are no longer signed in.", 404: `Your access has ended, or this was deleted. ${cause}` };
    return { fault: faults[status] ?? cause, status, moved };
  } catch {
    return { fault: "The server did not answer." };
  }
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

// The page's address does not yet hold the fields that a waiting or blanked part is to answer.
const refreshing = () => [...document.querySelectorAll("[data-refresh]:not([inert], [data-stale])")];

let wake = null;

async function keepFresh() {
  for (let failed = false; ; ) {
    const periods = refreshing().map((region) => Number(region.dataset.refresh));
    const seconds = periods.length ? Math.min(...periods, failed ? RETRY_SECONDS : Infinity) : 1;
    await new Promise((resolve) => setTimeout((wake = resolve), 1000 * seconds));
    const [address, regions] = [location.href, refreshing()];
    if (!regions.length) clearTrouble(document);
    if (!regions.length || document.hidden) continue;
    const { page, fault, status } = await fetchPage(address, regions.map((region) => region.id));
    if (address !== location.href) continue;
    failed = !page;
    if (failed) {
      stopLive();
      const outlook = status < 500 ? "" : " It keeps trying.";
      showTrouble(document, `This page has stopped updating. ${fault}${outlook}`, status === 401 && signInLink());
      continue;
    }
    clearTrouble(document);
    // A part that a form has replaced meanwhile is newer than this page.
    for (const region of refreshing()) if (regions.includes(region) && !inUse(region)) renew(region, page);
  }
}

// A part that the page no longer has is left empty.
function renew(region, page) {
  swap(region.id, page.getElementById(region.id) ? page : emptied(region.id));
}

function emptied(id) {
  const page = document.implementation.createHTMLDocument();
  page.body.append(Object.assign(page.createElement("div"), { id, hidden: true }));
  return page;
}

const regionsOf = (form) => form.dataset.updates.split(" ").flatMap((id) => document.getElementById(id) ?? []);

// The parts that only show the form's answer. One that holds its fields has to stay usable.
function answersOf(form) {
  const fields = [...form.elements].filter((field) => field.matches("input:not([type=hidden]), select, textarea"));
  return regionsOf(form).filter((region) => !fields.some((field) => region.contains(field)));
}

async function update(form) {
  const turn = (form.turn = Symbol());
  const posts = form.getAttribute("method") === "post";
  // Or a browser that comes back to this address would put the fields as they were left beside its answer.
  if (!posts) form.setAttribute("autocomplete", "off");
  for (const region of answersOf(form)) region.inert = true;
  await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  if (turn !== form.turn) return;
  const wrong = [...form.elements].find((field) => field.matches(":invalid:not(fieldset)"));
  if (wrong) return giveUp(form, `${wrong.labels[0]?.innerText.split("\n")[0] ?? wrong.name}: ${wrong.validationMessage}`);
  const fields = new URLSearchParams([...new FormData(form)].filter(([, value]) => typeof value === "string"));
  const url = new URL(form.dataset.updatesFrom ?? form.getAttribute("action") ?? "", location.href);
  if (!posts) url.search = fields;
  const { page, fault } = await fetchPage(url, form.dataset.updates.split(" "), posts ? { method: "POST", body: fields } : {});
  if (turn !== form.turn) return;
  if (!page) return giveUp(form, `There is no answer for your last change. ${fault}`, () => update(form));
  clearTrouble(form);
  for (const region of regionsOf(form)) renew(region, page);
  if (!posts) history.replaceState(null, "", url);
}

function giveUp(form, message, retry) {
  blank(answersOf(form));
  showTrouble(form, message, retry && retryButton(retry));
}

document.addEventListener("input", ({ target }) => {
  if (target.form?.dataset.updates) update(target.form);
});
for (const change of ["online", "offline", "visibilitychange"]) addEventListener(change, () => wake());
keepFresh();
