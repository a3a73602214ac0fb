// An incident's clip: play, slow motion, frame steps, zoom, marks, and showing it to a customer.

import { say, sleep } from "./page.js";

const SPEEDS = [1, 0.5, 0.25];
const NUDGE_S = 1 / 31; // Less than a frame of any clip, so none is stepped over.
const MARK_LIT_S = 0.5;
const MOST_ZOOM = 2.2;
const AROUND_MARKS_MM = 140;
const players = new WeakMap();

class Player {
  constructor(box) {
    this.box = box;
    this.video = box.querySelector("video");
    this.slider = box.querySelector("input");
    this.frame = null; // The time of the frame on the screen.
    this.wanted = null; // Where to go once the clip has loaded.
    const { video } = this;
    const onFrame = (_, { mediaTime }) => {
      this.frame = mediaTime;
      this.showTime(video.paused ? video.currentTime : mediaTime);
      video.requestVideoFrameCallback(onFrame);
    };
    video.requestVideoFrameCallback?.(onFrame);
    video.ontimeupdate = () => video.readyState && this.showTime(video.currentTime);
    video.onplay = video.onpause = () => box.classList.toggle("playing", !video.paused);
    video.onerror = () => video.pause();
    video.onloadedmetadata = () => {
      if (this.wanted !== null) video.currentTime = this.wanted;
      this.wanted = null;
    };
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    box.querySelector(".screen").onclick = () => this.play();
    for (const button of box.querySelectorAll("[data-do]")) {
      button.onclick = () => this[button.dataset.do](button);
    }
    box.onfullscreenchange = () => document.fullscreenElement || this.hide();
    box.onkeydown = (event) => {
      const action = { " ": "play", ArrowLeft: "back", ArrowRight: "forward", Escape: "hide" }[event.key];
      if (!action || (action === "play" && event.target.matches("button"))) return;
      event.preventDefault();
      this[action]();
    };
    this.showTime(Number(this.slider.value));
  }

  showTime(time) {
    this.slider.value = time;
    this.box.querySelector("output").value = say("js.seconds", time.toFixed(2));
    for (const mark of this.box.querySelectorAll(".marks g")) {
      mark.classList.toggle("now", Math.abs(time - mark.dataset.at) < MARK_LIT_S);
    }
  }

  // Replaces the masked clip with the unmasked one, but never while it is playing.
  useNewestClip() {
    const { video } = this;
    if (!video.paused || video.getAttribute("src") === this.box.dataset.clip) return;
    if (video.readyState) this.wanted = video.currentTime;
    video.src = this.box.dataset.clip;
    video.poster = video.poster.split("?")[0];
  }

  // A video that failed to load, as in an outage, never tries again by itself.
  recover() {
    const { video } = this;
    if (!video.error) return;
    this.wanted = video.currentTime || this.wanted;
    video.preload = "auto";
    video.load();
    this.box.classList.remove("playing");
  }

  seek(time) {
    const { video } = this;
    this.recover();
    video.pause();
    this.showTime(time);
    video.currentTime = time;
    if (video.readyState) return;
    this.wanted = time;
    if (video.preload === "none") {
      video.preload = "auto";
      video.load();
      video.currentTime = time;
    }
  }

  play() {
    this.recover();
    this.useNewestClip();
    // A pause may interrupt the request to play.
    if (this.video.paused) this.video.play().catch(() => {});
    else this.video.pause();
  }

  // Browsers do not report a clip's frame rate, so seek in small steps until the frame changes.
  async step(direction) {
    const { video, frame } = this;
    if (this.stepping) return;
    this.stepping = true;
    for (let tries = 0; tries < 8; tries++) {
      const now = video.readyState ? video.currentTime : Number(this.slider.value);
      const shown = new Promise((done) => video.requestVideoFrameCallback?.(done));
      this.seek(Math.max(now + direction * NUDGE_S, 0));
      await Promise.race([shown, sleep(400)]);
      if (frame === null || this.frame !== frame || video.ended || !video.currentTime) break;
    }
    this.stepping = false;
  }

  back() {
    return this.step(-1);
  }

  forward() {
    return this.step(1);
  }

  speed(button) {
    const speed = SPEEDS[(SPEEDS.indexOf(this.video.playbackRate) + 1) % SPEEDS.length];
    this.video.defaultPlaybackRate = this.video.playbackRate = speed;
    button.textContent = `${speed}×`;
  }

  // On a phone a tile is a few millimetres wide, so look closer at the marks, or else the rivers.
  zoom(button) {
    const { x, y, width, height } = this.box.querySelector(".marks").getBBox();
    const side = this.box.querySelector(".marks").viewBox.baseVal.width;
    const scale = Math.min(MOST_ZOOM, Math.max(side / (Math.max(width, height) + AROUND_MARKS_MM), 1.3));
    const slack = 0.5 - 0.5 / scale;
    const shift = (middle) => `${-100 * Math.min(Math.max(middle / side, -slack), slack)}%`;
    const closer = `scale(${scale}) translate(${shift(x + width / 2)}, ${shift(y + height / 2)})`;
    const on = button.ariaPressed !== "true";
    button.ariaPressed = String(on);
    this.box.style.setProperty("--zoom", on ? closer : "none");
  }

  marks(button) {
    button.ariaPressed = String(!this.box.classList.toggle("unmarked"));
  }

  // Shows the clip full screen, turned to the view from the accused player's seat.
  show() {
    const { box } = this;
    const pair = box.closest("article").querySelector(".pair");
    if (pair) box.querySelector(".showing-only").before(pair.cloneNode(true));
    box.classList.add("showing");
    this.face(Number(box.dataset.seat));
    box.requestFullscreen?.().catch(() => {}); // Without it, as on an iPhone, it still covers the page.
    box.focus();
  }

  face(quarters) {
    this.quarters = quarters;
    this.box.style.setProperty("--turn", `${90 * quarters}deg`);
  }

  turn() {
    this.face(this.quarters + 1);
  }

  hide() {
    this.box.classList.remove("showing");
    this.box.querySelector(".pair")?.remove();
    this.face(0);
    if (document.fullscreenElement) document.exitFullscreen();
  }
}

function attach() {
  for (const box of document.querySelectorAll("[data-player]")) {
    if (!players.has(box)) players.set(box, new Player(box));
    players.get(box).useNewestClip();
  }
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-seek], [data-show]");
  if (!button) return;
  const box = button.closest("article").querySelector("[data-player]");
  if ("show" in button.dataset) return players.get(box).show();
  players.get(box).seek(Number(button.dataset.seek));
  box.scrollIntoView({ block: "nearest", behavior: "smooth" });
});
document.addEventListener("refreshed", attach);
attach();
