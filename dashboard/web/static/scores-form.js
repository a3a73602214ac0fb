// The form that corrects a game's scores, chips and round. Only what was changed is sent.

import { say } from "./page.js";

const boxes = (form, name) => [...form.querySelectorAll(`[name="${name}[]"]`)];
const isChanged = (box) => box.value !== box.defaultValue;
const figure = (number) => number.toLocaleString("en");

// Whether the form sends the scores. Someone who only fixes the round must not confirm provisional
// totals by accident.
function givesScores(form) {
  const scores = boxes(form, "scores");
  if (scores.every((box) => box.value === "" && box.defaultValue === "")) return "asked" in form.dataset;
  return "asked" in form.dataset || [...scores, form.elements.pot].some(isChanged);
}

function bySeat(own) {
  const values = [0, 0, 0, 0]; // An empty seat has nothing.
  for (const box of own) values[box.dataset.seat] = box.valueAsNumber;
  return values;
}

export function update(form) {
  const parts = [...boxes(form, "scores"), form.elements.pot];
  const total = Number(form.dataset.total);
  const over = parts.reduce((sum, box) => sum + box.valueAsNumber, 0) - total;
  let problem = "";
  if (Number.isNaN(over)) problem = say("form.total-blank");
  else if (over) problem = say(over > 0 ? "form.total-over" : "form.total-short", figure(Math.abs(over)));
  const gives = givesScores(form);
  const output = form.querySelector(".total");
  output.value = problem || say("form.total-right", figure(total));
  output.className = `total ${!problem ? "gain" : gives ? "loss" : ""}`;
  const blamed = parts.find((box) => box.value === "") ?? parts.findLast(isChanged) ?? parts[0];
  for (const box of parts) box.setCustomValidity(gives && box === blamed ? problem : "");
  // Unfold the chips if one is invalid, so that its message can be seen.
  if (boxes(form, "chips").some((box) => !box.validity.valid)) form.querySelector("#chips").open = true;
}

export function body(form) {
  const values = new FormData(form);
  const given = {};
  for (const name of ["wind", "kyoku", "dealer", "honba", "pot"]) {
    if (values.get(name)) given[name] = Number(values.get(name));
  }
  if (givesScores(form)) given.scores = bySeat(boxes(form, "scores"));
  if (boxes(form, "chips").some(isChanged)) given.chips = bySeat(boxes(form, "chips"));
  return given;
}

export function typed(form) {
  const scores = boxes(form, "scores");
  return scores.some(isChanged) && say("form.typed", scores.map((box) => figure(box.valueAsNumber)).join(" / "));
}
