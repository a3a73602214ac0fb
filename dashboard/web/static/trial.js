// The drill's page waits for its result, and a spot check plays the seconds around its discard.

import { api, refresh } from "./page.js";

const BEFORE_S = 2.5;
const AFTER_S = 2;
const LOOK_EVERY_MS = 2000;

// The result comes with the passing of time, which the live updates do not announce.
setInterval(() => {
  if (document.getElementById("drill")?.dataset.state === "settling") refresh().catch(() => {});
}, LOOK_EVERY_MS);

async function playMoment(moment) {
  const [video, problem, again] = ["video", ".problem", "#again"].map((part) => moment.querySelector(part));
  const found = await api("GET", `/api/hands/${moment.dataset.hand}/video`).catch((error) => {
    problem.textContent = error.message;
  });
  if (!found) {
    problem.hidden = false;
    for (const answer of moment.querySelectorAll("#right, #wrong")) answer.disabled = true;
    return;
  }
  const at = moment.dataset.t - found.start;
  again.onclick = () => {
    video.currentTime = Math.max(at - BEFORE_S, 0);
    video.play().catch(() => {}); // A phone that is saving power waits for a tap.
  };
  video.ontimeupdate = () => video.currentTime > at + AFTER_S && video.pause();
  video.onloadedmetadata = again.onclick;
  video.src = found.url;
  video.hidden = again.hidden = false;
}

const moment = document.getElementById("moment");
if (moment) playMoment(moment);
