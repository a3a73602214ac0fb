// The sheet that opens over a page. It lies outside <main>, so live updates never touch it.

import * as moves from "./move-form.js";
import { make, request, say, settle } from "./page.js";
import * as result from "./result-form.js";
import * as scores from "./scores-form.js";
import { drawTileFields, setUpTileFields } from "./tile-field.js";

// Each may have update(form, changed), body(form), which is null if there is nothing to send,
// and typed(form), a line that is shown if the form must be loaded afresh.
export const FORMS = { result, scores, move: moves.change, "new-move": moves.add };
export const sheet = document.getElementById("sheet");
const OPENING_MS = 350;
const IME_KEY_CODE = 229; // Safari has ended the composition by the time it sends that Enter.
let address = null;
let touched = false;
let opening = false;

// A fieldset with data-when="how=ron,tsumo also=on" applies only while each field has such a value.
function showParts(form) {
  for (const part of form.querySelectorAll("fieldset[data-when]")) {
    const values = new FormData(form);
    part.disabled = !part.dataset.when.split(" ").every((condition) => {
      const [name, allowed] = condition.split("=");
      return allowed.split(",").includes(values.get(name) ?? "");
    });
  }
}

function update(form, changed = null) {
  showParts(form);
  FORMS[form.dataset.form]?.update?.(form, changed);
  showParts(form);
  drawTileFields(form);
}

async function load(url) {
  const html = await (await request("GET", url)).text();
  [sheet.innerHTML, address, touched] = [html, url, false];
  for (const form of sheet.querySelectorAll("form")) {
    setUpTileFields(form);
    update(form);
  }
  settle("opening", OPENING_MS);
  if (!sheet.open) sheet.showModal();
  sheet.scrollTop = 0;
}

export async function openSheet(url) {
  if (opening) return;
  opening = true;
  await load(url).finally(() => (opening = false));
}

export function showProblem(parent, ...lines) {
  parent.querySelector(".problem")?.remove();
  const problem = make("p", { className: "problem", role: "alert" }, lines.filter(Boolean).join(" "));
  (parent.querySelector(":scope > .save") ?? parent).append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

// Shows an error under the field that it names, if that is visible within `scope`. Returns whether
// it was.
export function showProblemAt({ message, field }, scope) {
  const named = [...scope.querySelectorAll("[name]")].filter(({ name }) => name.replace("[]", "") === field);
  const control = named.find((each) => each.offsetParent);
  if (!control) return false;
  for (const old of scope.querySelectorAll(".problem[role=alert]")) old.remove();
  const problem = make("p", { className: "problem", role: "alert" }, message);
  (control.closest(".pairs, .choices, .ticks") ?? control.closest("label") ?? control).after(problem);
  problem.scrollIntoView({ block: "center" });
  return true;
}

// Someone else changed what the sheet is about. Show it as it is now, and keep what was written.
export async function reopenSheet(message) {
  const old = sheet.querySelector("form");
  const note = old.querySelector("textarea");
  const typed = FORMS[old.dataset.form]?.typed?.(old);
  await load(address);
  const form = sheet.querySelector("form");
  const fresh = form.querySelector("textarea");
  const written = Boolean(note && fresh) && note.value !== note.defaultValue;
  if (written && fresh.defaultValue === note.defaultValue) fresh.value = note.value;
  else if (written) fresh.value = `${fresh.defaultValue}\n${note.value.replace(note.defaultValue, "").trim()}`.trim();
  touched = true;
  showProblem(form, message, written && say("form.kept"), typed);
}

// Nothing of the last form stays in the page, where it could be taken for the next one.
sheet.addEventListener("close", () => sheet.open || sheet.replaceChildren());

sheet.addEventListener("input", ({ target }) => {
  touched = true;
  sheet.querySelector(".problem")?.remove();
  if (target.form) update(target.form, target);
});

// On a phone's keyboard, Enter after one name or score means the next of them. Only the last saves.
sheet.addEventListener("keydown", (event) => {
  const endsConversion = event.isComposing || event.keyCode === IME_KEY_CODE;
  if (event.key !== "Enter" || endsConversion || !event.target.matches(".pairs input")) return;
  const boxes = [...event.target.closest(".pairs").querySelectorAll("input:enabled")].filter((box) => box.offsetParent);
  const next = boxes[boxes.indexOf(event.target) + 1];
  if (!next) return;
  event.preventDefault();
  next.focus();
});

// A stray tap beside the sheet closes it only if nothing would be lost.
sheet.addEventListener("pointerdown", ({ target, clientX: x, clientY: y }) => {
  const { left, right, top, bottom } = sheet.getBoundingClientRect();
  const outside = target === sheet && (x < left || x > right || y < top || y > bottom);
  if (outside && !touched && !document.body.classList.contains("opening")) sheet.close();
});
