// A table's set-up page: its changing checks and signals, and the corners that can be dragged.

import { morph, parse, request, sleep } from "./page.js";

const overlay = document.querySelector("#corners svg");
const handles = [...overlay.querySelectorAll("circle")];
const fix = document.getElementById("fix-corners");
let size = null;
let corners = null;
let dragged = false; // Until they are saved, the corners are the manager's and not the camera's.

function drawCorners() {
  overlay.setAttribute("viewBox", `0 0 ${size[0]} ${size[1]}`);
  overlay.querySelector("polygon").setAttribute("points", corners.join(" "));
  handles.forEach((handle, index) => {
    const [cx, cy] = corners[index];
    const r = (20 * size[0]) / overlay.clientWidth;
    for (const [name, value] of Object.entries({ cx, cy, r })) handle.setAttribute(name, value);
  });
  fix.disabled = false;
  fix.dataset.body = JSON.stringify({ corners });
}

function move(index, point) {
  dragged = true;
  corners[index] = point.map((value, axis) => Math.round(Math.min(Math.max(value, 0), size[axis])));
  drawCorners();
}

handles.forEach((handle, index) => {
  handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
  handle.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (!handle.hasPointerCapture(pointerId)) return;
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(overlay.getScreenCTM().inverse());
    move(index, [x, y]);
  };
  handle.onkeydown = (event) => {
    const step = { ArrowLeft: [-2, 0], ArrowRight: [2, 0], ArrowUp: [0, -2], ArrowDown: [0, 2] }[event.key];
    if (!step) return;
    event.preventDefault();
    move(index, corners[index].map((value, axis) => value + step[axis]));
  };
});
for (const button of [fix, document.getElementById("free-corners")]) {
  button.addEventListener("done", () => (dragged = false));
}

function takeCorners({ dataset }) {
  size = JSON.parse(dataset.size) ?? size;
  if (!size || dragged) return;
  const half = 0.4 * Math.min(...size);
  const square = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([x, y]) => [size[0] / 2 + x * half, size[1] / 2 + y * half]);
  corners = JSON.parse(dataset.corners) ?? corners ?? square;
  drawCorners();
}

for (;;) {
  const url = document.querySelector("[data-health]")?.dataset.health;
  if (url && !document.hidden) {
    try {
      const parts = parse(await (await request("GET", url)).text());
      takeCorners(parts.getElementById("found"));
      for (const id of ["state", "checks", "signals"]) morph(document.getElementById(id), parts.getElementById(id));
    } catch (error) {
      console.warn(error); // The bar at the top tells of a lost connection.
    }
  }
  await sleep(700);
}
