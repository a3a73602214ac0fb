// Steps through a hand, with the drawn table and the video kept together.

import { drawTable, tableAfter, tilePicture } from "./board.js";
import { api, complain, draw, make, say } from "./page.js";
import { openSheet } from "./sheet.js";

const SPEEDS = [1, 2, 4, 0.5];
const MOVE_MS = 700; // The time for each move, when there is no video to follow.
const SEEK_SLACK_S = 0.02;
const INDICATORS = { dora_marker: "js.dora", ura_markers: "js.ura" };
const root = document.getElementById("replay");
const [board, slider, ticks, video, moves] = [".board", "input", ".timeline svg", "video", ".moves"].map(
  (selector) => root.querySelector(selector),
);
let hand;
let events = [];
let rows = []; // For each of `events`, its item in the list of moves.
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
  rows[at].ariaCurrent = "step";
  moves.scrollTop = rows[at].offsetTop - moves.clientHeight / 2 + rows[at].clientHeight / 2;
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
  if (video.error) {
    video.load(); // It failed in an outage, and never tries again by itself.
    goTo(at);
  }
  if (at === events.length - 1 || video.ended) goTo(0);
  root.classList.add("playing");
  timer = setInterval(tick, start === null ? MOVE_MS / speed : 50);
  video.playbackRate = speed;
  if (start !== null) video.play().catch(() => {}); // A pause may interrupt the request to play.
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

// Each tile that an event names, after a label if it is the first of some indicators.
function tilesOf(event) {
  return ["dora_marker", "pai", "consumed", "tiles", "ura_markers"].flatMap((key) => {
    const names = [event[key] ?? []].flat().filter((name) => name !== "?" || event.doubtful);
    // Unlabelled, an indicator would pass for the winning tile.
    const label = names.length && event.type !== "dora" && INDICATORS[key];
    return [...(label ? [make("b", {}, say(label))] : []), ...names.map(tilePicture)];
  });
}

function row(event, properties, action) {
  const go = make(
    "button",
    { className: "grow", ...properties },
    make("small", {}, hand.names[event.actor] ?? ""),
    make("span", {}, say(`event.${event.type}`)),
    make("span", { className: "tiles" }, ...tilesOf(event)),
  );
  if (event.doubtful) go.append(make("span", { className: "badge review" }, say("js.doubtful")));
  const item = make("li", {}, go, action);
  item.dataset.event = event.id;
  return item;
}

function moveRow(event, step) {
  const fix = make("button", { className: "fix", onclick: () => mend(step) }, say("js.correct"));
  return row(event, { onclick: () => goTo(step) }, fix);
}

function struckRow(event) {
  const back = make("button", { className: "put-back" }, say("form.put-back"));
  const body = JSON.stringify({ action: "change", event: event.id, fields: {} });
  Object.assign(back.dataset, { api: `POST /api/hands/${hand.id}/changes`, body, done: say("js.judged") });
  return Object.assign(row(event, { disabled: true }, back), { className: "struck" });
}

function mend(step, tile = "") {
  pause();
  openSheet(`/sheets/hands/${hand.id}/move?${new URLSearchParams({ event: events[step].id, tile })}`).catch(complain);
}

function markTimeline() {
  const x = (step) => `${(100 * step) / Math.max(events.length - 1, 1)}%`;
  const fouls = [...document.querySelectorAll("#fouls [data-at]")].map(({ dataset }) => stepAt(Number(dataset.at)));
  ticks.replaceChildren(
    ...events.flatMap((event, step) => (event.doubtful ? [draw("circle", { cx: x(step), cy: 36, r: 2.5 })] : [])),
    ...fouls.map((step) => draw("circle", { class: "foul", cx: x(step), cy: 9, r: 5 })),
  );
  rows.forEach((each, step) => each.classList.toggle("foul", fouls.includes(step)));
}

function listMoves(struck) {
  rows = events.map(moveRow);
  const all = [...events.map((event, step) => [event, rows[step]]), ...struck.map((event) => [event, struckRow(event)])];
  moves.replaceChildren(...all.sort(([a], [b]) => a.index - b.index).map(([, item]) => item));
}

let drawn = ""; // What was last drawn. Drawing it again would scroll the list under a finger.
let loads = 0;
async function load() {
  const turn = ++loads;
  const told = root.dataset.hand;
  const path = `/api/hands/${JSON.parse(told).id}/events`;
  const [fresh, struck] = await Promise.all([api("GET", path), JSON.parse(told).edited ? api("GET", `${path}?struck=true`) : []]);
  if (turn !== loads) return;
  hand = JSON.parse(told);
  const [first, following] = [!events.length, at === events.length - 1 && !hand.over];
  const now = JSON.stringify([told, fresh, struck]);
  if (now !== drawn) {
    const same = fresh.findIndex(({ id }) => id === events[at]?.id);
    [drawn, events] = [now, fresh];
    slider.max = events.length - 1;
    listMoves(struck);
    const asked = first && document.getElementById(location.hash.replace("#at-", "incident-"));
    if (asked) show(stepAt(Number(asked.dataset.at)));
    else show(following || (first && !hand.over) ? events.length - 1 : same < 0 ? at : same);
  }
  markTimeline();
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

video.onerror = pause;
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
document.addEventListener("refreshed", () => load().catch(console.warn)); // The bar at the top tells of an outage.
load().catch(complain);
