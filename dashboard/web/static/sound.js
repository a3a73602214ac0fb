// The alert's sound, on this device only, and only if it is asked for.

import { say, toast } from "./page.js";

const button = document.getElementById("sound");
const wanted = () => localStorage.getItem("sound") === "on";
let audio;

function showState() {
  // A browser plays nothing until the page has been touched.
  const asleep = wanted() && audio?.state !== "running";
  button.ariaPressed = String(wanted());
  button.classList.toggle("asleep", asleep);
  button.querySelector("span").textContent = say(asleep ? "js.sound-asleep" : "js.sound");
}

function wake() {
  if (wanted()) {
    audio ??= Object.assign(new AudioContext(), { onstatechange: showState });
    audio.resume();
  }
  showState();
}

export function chime() {
  if (!wanted() || audio?.state !== "running") return;
  [880, 660, 880].forEach((frequency, index) => {
    const start = audio.currentTime + index * 0.18;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.4, start).exponentialRampToValueAtTime(0.001, start + 0.4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.4);
  });
}

button.addEventListener("click", async () => {
  const on = !wanted() || button.classList.contains("asleep");
  localStorage.setItem("sound", on ? "on" : "off");
  wake();
  if (!on) return;
  toast(say("js.sound-on"));
  await audio.resume();
  chime();
});
document.addEventListener("click", wake);
wake();
