// Steps through a hand, with the drawn table and the video kept together.

import { drawTable, tableAfter } from "./board.js";
import { correct, slotsOf, tilePicture } from "./correction.js";
import { api, complain, draw, make, say } from "./page.js";

const SPEEDS = [1, 2, 4, 0.5];
const MOVE_MS = 700; // With no video to keep time.
const SEEK_SLACK_S = 0.02;
const INDICATORS = { dora_marker: "js.dora", ura_markers: "js.ura" };
const root = document.getElementById("replay");
const [board, slider, ticks, video, moves] = [".board", "input", ".timeline svg", "video", ".moves"].map(
  (selector) => root.querySelector(selector),
);
let hand;
let events = [];
let at = 0;
let start = null; // The hand's `t` at the video's first frame, once there is a video.
let speed = 1;
let timer = null;

const stepAt = (t) => Math.max(events.findLastIndex((event) => event.t <= t + SEEK_SLACK_S), 0);

function show(step) {
  at = Math.min(Math.max(step, 0), events.length - 1);
  drawTable(board, tableAfter(events.slice(0, at + 1), hand.seats), hand);
  slider.value = at;
  root.querySelector("output").value = `${at + 1} / ${events.length}`;
  moves.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = moves.children[at];
  row.ariaCurrent = "step";
  moves.scrollTop = row.offsetTop - moves.clientHeight / 2 + row.clientHeight / 2;
}

function pause() {
  clearInterval(timer);
  timer = null;
  video.pause();
  root.classList.remove("playing");
}

function goTo(step) {
  pause();
  show(step);
  if (start !== null) video.currentTime = Math.max(events[at].t - start, 0);
}

function tick() {
  const step = start === null ? at + 1 : stepAt(video.currentTime + start);
  if (step > at) show(step);
  if (start === null ? at === events.length - 1 : video.ended) pause();
}

function play() {
  if (at === events.length - 1 || video.ended) goTo(0);
  root.classList.add("playing");
  timer = setInterval(tick, start === null ? MOVE_MS / speed : 50);
  video.playbackRate = speed;
  if (start !== null) video.play().catch(() => {}); // A pause may overtake it.
}

const actions = {
  play: () => (timer ? pause() : play()),
  back: () => goTo(at - 1),
  forward: () => goTo(at + 1),
  start: () => goTo(0),
  end: () => goTo(events.length - 1),
  speed(button) {
    speed = SPEEDS[(SPEEDS.indexOf(speed) + 1) % SPEEDS.length];
    button.textContent = `${speed}×`;
    if (!timer) return;
    pause();
    play();
  },
};

function moveRow(event, step) {
  const seen = slotsOf(event).filter(({ name }) => name !== "?" || event.doubtful);
  // Unlabelled, an indicator would pass for the winning tile.
  const label = ({ key, place }) => (event.type !== "dora" && !place && INDICATORS[key] ? [make("b", {}, say(INDICATORS[key]))] : []);
  const go = make(
    "button",
    { className: "grow", onclick: () => goTo(step) },
    make("small", {}, hand.names[event.actor] ?? ""),
    make("span", {}, say(`event.${event.type}`)),
    make("span", { className: "tiles" }, ...seen.flatMap((slot) => [...label(slot), tilePicture(slot.name)])),
  );
  if (event.doubtful) go.append(make("span", { className: "badge review" }, say("js.doubtful")));
  const fix = make("button", { className: "fix", onclick: () => mend(step) }, say("js.correct"));
  return make("li", {}, go, fix);
}

function mend(step, name) {
  pause();
  correct(hand, events[step], name);
}

function markTimeline() {
  const x = (step) => `${(100 * step) / Math.max(events.length - 1, 1)}%`;
  const fouls = [...document.querySelectorAll("#fouls [data-at]")].map(({ dataset }) => stepAt(Number(dataset.at)));
  ticks.replaceChildren(
    ...events.flatMap((event, step) => (event.doubtful ? [draw("circle", { cx: x(step), cy: 36, r: 2.5 })] : [])),
    ...fouls.map((step) => draw("circle", { class: "foul", cx: x(step), cy: 9, r: 5 })),
  );
  for (const step of fouls) moves.children[step].classList.add("foul");
}

async function load() {
  hand = JSON.parse(root.dataset.hand);
  const fresh = await api("GET", `/api/hands/${hand.id}/events`);
  const [first, following] = [!events.length, at === events.length - 1 && !hand.over];
  events = fresh;
  slider.max = events.length - 1;
  moves.replaceChildren(...events.map(moveRow));
  markTimeline();
  const asked = first && document.getElementById(location.hash.replace("#at-", "incident-"));
  if (asked) show(stepAt(Number(asked.dataset.at)));
  else show(following || (first && !hand.over) ? events.length - 1 : at);
  if (hand.over && hand.filmed && start === null) await findVideo();
}

async function findVideo() {
  const found = await api("GET", `/api/hands/${hand.id}/video`);
  if (!found) return;
  Object.assign(video, { src: found.url, hidden: false, onclick: () => video.classList.toggle("large") });
  video.onloadedmetadata = () => show(at); // The list of moves has less room now.
  start = found.start;
  goTo(at);
}

slider.oninput = () => goTo(Number(slider.value));
for (const button of root.querySelectorAll("[data-do]")) {
  button.onclick = () => events.length && actions[button.dataset.do](button);
}
board.onclick = ({ target }) => {
  const { index, tile } = target.closest("[data-index]")?.dataset ?? {};
  if (index) mend(events.findIndex((event) => event.index === Number(index)), tile);
};
document.addEventListener("keydown", (event) => {
  const action = { " ": "play", ArrowLeft: "back", ArrowRight: "forward", Home: "start", End: "end" }[event.key];
  const taken = event.target.closest(action === "play" ? "dialog, select, button" : "dialog, select");
  if (!action || taken || event.altKey || event.metaKey || !events.length) return;
  event.preventDefault();
  actions[action]();
});
document.addEventListener("refreshed", () => load().catch(complain));
load().catch(complain);
