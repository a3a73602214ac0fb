// A form's fields that hold tiles. One is active at a time, and has the picker under it.

import { tilePicture } from "./board.js";
import { make, say } from "./page.js";

const suit = (letter) => [..."123456789"].map((number) => number + letter);
const TILES = [...[..."mps"].flatMap(suit), ..."ESWNPFC", "5mr", "5pr", "5sr", "Pw", "flower"];
// By form: the active field, and the place in it that the next tile replaces (null adds one).
const cursors = new WeakMap();

const inputOf = (field) => field.querySelector("input");
const fieldsOf = (form) => [...form.querySelectorAll(".tile-field")].filter((field) => !field.matches(":disabled"));
export const tilesIn = (text) => text.split(" ").filter(Boolean);
const namesOf = (field) => tilesIn(inputOf(field).value);

function cursorIn(field) {
  const names = namesOf(field);
  const unread = names.indexOf("?");
  return { field, place: unread >= 0 ? unread : Number(field.dataset.most) === 1 && names.length ? 0 : null };
}

// A tile that was never read may stay so in a move, where something else is being corrected.
function isIncomplete(field) {
  const names = namesOf(field);
  return names.length < Number(field.dataset.least) || (field.form.dataset.form !== "move" && names.includes("?"));
}

function store(field, names) {
  inputOf(field).value = names.join(" ");
  inputOf(field).dispatchEvent(new Event("input", { bubbles: true }));
}

function pick(form, name) {
  const { field, place } = cursors.get(form);
  const names = namesOf(field);
  const most = Number(field.dataset.most);
  names[place ?? Math.min(names.length, most - 1)] = name;
  const full = names.length === most && !names.includes("?");
  const fields = fieldsOf(form);
  inputOf(field).value = names.join(" ");
  cursors.set(form, cursorIn((full && fields.slice(fields.indexOf(field) + 1).find(isIncomplete)) || field));
  store(field, names);
  if ("atOnce" in form.dataset) form.requestSubmit();
}

function remove(form) {
  const { field, place } = cursors.get(form);
  const names = namesOf(field);
  names.splice(place ?? -1, 1);
  cursors.set(form, { field, place: null });
  store(field, names);
}

function picker(form) {
  const buttons = TILES.map((name) => {
    const button = make("button", { type: "button", onclick: () => pick(form, name) }, tilePicture(name));
    button.dataset.tile = name;
    return button;
  });
  const back = make("button", { type: "button", className: "remove", onclick: () => remove(form) }, say("form.remove-tile"));
  return make("div", { className: "tile-grid" }, ...buttons, back);
}

function slotsOf(field, cursor) {
  const slot = (place, properties, content) => {
    const onclick = () => {
      cursors.set(field.form, { field, place });
      drawTileFields(field.form);
    };
    const ariaPressed = String(cursor.field === field && cursor.place === place);
    return make("button", { type: "button", onclick, ariaPressed, ...properties }, content);
  };
  const names = namesOf(field);
  const slots = names.map((name, place) => slot(place, {}, tilePicture(name)));
  if (names.length < Number(field.dataset.most)) slots.push(slot(null, { className: "more", ariaLabel: say("form.add-tile") }, "+"));
  return slots;
}

export function setUpTileFields(form) {
  for (const field of form.querySelectorAll(".tile-field")) {
    field.append(make("div", { className: "slots" }));
    const place = namesOf(field).indexOf(field.dataset.tapped);
    if (place >= 0 && !cursors.has(form)) cursors.set(form, { field, place });
  }
}

export function drawTileFields(form) {
  const fields = fieldsOf(form);
  if (!fields.length) return;
  if (!fields.includes(cursors.get(form)?.field)) cursors.set(form, cursorIn(fields.find(isIncomplete) ?? fields[0]));
  const cursor = cursors.get(form);
  for (const field of fields) {
    const least = Number(field.dataset.least);
    field.querySelector(".slots").replaceChildren(...slotsOf(field, cursor));
    inputOf(field).setCustomValidity(isIncomplete(field) ? say(least > 1 ? "form.more-tiles" : "form.choose-tiles", least) : "");
  }
  const grid = form.querySelector(".tile-grid") ?? picker(form);
  if (grid.parentElement !== cursor.field) cursor.field.append(grid);
}
