// Animates one episode of the anytime test. The server sends the places; views, links and marks follow from them.

const FRAME_MS = 140;
const MOST_LINKS = 4000;

const root = document.getElementById("replay");
const canvas = root.querySelector("canvas");
const pen = canvas.getContext("2d");
const control = (name) => root.querySelector(`[name="${name}"]`);
const colour = (name) => getComputedStyle(root).getPropertyValue(`--${name}`);

function way(from, to, side) {
  const forwards = (to - from + side) % side;
  return 2 * forwards <= side ? forwards : forwards - side;
}

const distance = (a, b, side) => Math.max(Math.abs(way(a[0], b[0], side)), Math.abs(way(a[1], b[1], side)));

// A shape that crosses an edge of the torus shows again at the opposite one.
function copies([x, y], reach, side) {
  const along = (at) => [at, ...(at < reach ? [at + side] : []), ...(at + reach >= side ? [at - side] : [])];
  return along(x).flatMap((column) => along(y).map((row) => [column, row]));
}

// All in one path, so that overlapping squares are no darker than one.
function squares(centres, radius, side) {
  const path = new Path2D();
  for (const [x, y] of centres.flatMap((centre) => copies(centre, radius, side))) {
    path.rect(x - radius, y - radius, 2 * radius + 1, 2 * radius + 1);
  }
  return path;
}

function links(bodies, { side, communication }) {
  const path = new Path2D();
  const places = [...new Map(bodies.map((place) => [String(place), place])).values()];
  let drawn = 0;
  for (const [index, from] of places.entries()) {
    for (const to of places.slice(0, index)) {
      if (distance(from, to, side) > communication) continue;
      if (++drawn > MOST_LINKS) return path;
      for (const [x, y] of copies(from, communication, side)) {
        path.moveTo(x + 0.5, y + 0.5);
        path.lineTo(x + 0.5 + way(from[0], to[0], side), y + 0.5 + way(from[1], to[1], side));
      }
    }
  }
  return path;
}

function dots(places, radius) {
  const path = new Path2D();
  for (const [x, y] of places) {
    path.moveTo(x + 0.5 + radius, y + 0.5);
    path.arc(x + 0.5, y + 0.5, radius, 0, 2 * Math.PI);
  }
  return path;
}

function paint(how, path, name, opacity = 1) {
  pen.globalAlpha = opacity;
  pen[`${how}Style`] = colour(name);
  pen[how](path);
}

function draw({ cell, good, evil, bodies }, time) {
  const { side, observation, communication } = cell;
  const agents = bodies[time].slice(0, cell.agents);
  const seeing = (reach) => (control("views") ? agents.filter((place) => distance(place, good[time], side) <= reach) : []);
  pen.reset();
  pen.scale(canvas.width / side, canvas.height / side);
  pen.lineWidth = (1.5 * side) / canvas.width;
  if (control("views")?.checked) {
    paint("fill", squares(agents, observation, side), "muted", 0.12);
    paint("stroke", squares(agents, observation, side), "muted", 0.3);
  }
  if (control("marks")?.checked) {
    for (const reach of [observation + 1, observation]) paint("fill", squares(seeing(reach), communication, side), "replay-mark", 0.16);
  }
  for (const [name, place] of [["replay-good", good[time]], ["replay-evil", evil[time]]]) {
    paint("fill", squares([place], 1, side), "surface");
    paint("fill", squares([place], 1, side), name, 0.35);
    paint("fill", squares([place], 0, side), name);
  }
  if (control("links")?.checked) paint("stroke", links(bodies[time], cell), "replay-mark", 0.8);
  const radius = Math.max(0.34, side / 220);
  paint("fill", dots(bodies[time].slice(cell.agents), 1.7 * radius), "replay-leader");
  paint("fill", dots(agents, radius), "text");
  paint("fill", dots(seeing(observation + 1), radius), "replay-good");
  paint("stroke", dots(agents, radius), "surface");
}

function watch(episode) {
  const [slider, button, last] = [control("time"), control("play"), episode.rewards.length];
  let timer = null;

  function show(time) {
    slider.value = time;
    draw(episode, time);
    const mean = episode.rewards.slice(0, time).reduce((sum, reward) => sum + reward, 0) / time;
    document.getElementById("replay-time").textContent = `Iteration ${time} of ${last}${time ? `. Score so far: ${mean.toFixed(3)}` : ""}`;
    if (time === last) play(false);
  }

  function play(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(() => show((slider.valueAsNumber + 1) % (last + 1)), FRAME_MS) : null;
    button.textContent = playing ? "Pause" : "Play";
  }

  const outcome = episode.score === null ? `Only its first ${last} iterations are shown.` : `This episode scored ${episode.score.toFixed(3)}.`;
  document.getElementById("replay-score").textContent = `${outcome} The reward's path has a Lempel–Ziv complexity of ${episode.complexity}.`;
  slider.max = last;
  button.addEventListener("click", () => play(timer === null));
  root.addEventListener("input", ({ target }) => {
    if (target === slider) play(false);
    show(slider.valueAsNumber);
  });
  for (const controls of root.querySelectorAll(".controls")) controls.hidden = false;
  show(0);
  play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
}

const response = await fetch(root.dataset.episode);
if (response.ok) watch(await response.json());
else {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.getElementById("replay-time").textContent = page.querySelector("main p")?.textContent ?? "The episode could not be loaded.";
}
