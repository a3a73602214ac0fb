// Keeps what is typed into a page's forms from being lost, or from undoing a colleague's work.
//   data-form="changes"  sends only the fields that were changed. Forms with the same data-api
//                        are steps of one whole: saving any of them saves them all.
//   data-saves-first     links and buttons inside this save those steps before they act

import { api, complain, say } from "./page.js";
import { FORMS, showProblemAt } from "./sheet.js";

const DRAFT = "language-switch-draft";
const isTick = (field) => ["checkbox", "radio"].includes(field.type);
const namedIn = (parent) => [...parent.querySelectorAll("input[name], select[name], textarea[name]")];

function isChanged(field) {
  if (isTick(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  const atFirst = [...field.options].find((option) => option.defaultSelected) ?? field.options[0];
  return field.value !== atFirst?.value;
}

function valueOf(fields) {
  const [field] = fields;
  const sent = fields.filter((each) => !isTick(each) || each.checked).map((each) => each.value);
  if (field.name.endsWith("[]")) return sent;
  const type = field.dataset.type ?? field.type;
  if (type === "checkbox") return field.checked;
  if (sent[0] === "" && ["number", "optional"].includes(type)) return null;
  return type === "number" ? Number(sent[0]) : sent[0];
}

const stepsOf = (form) =>
  [...document.querySelectorAll("form[data-form=changes]")].filter((each) => each.dataset.api === form.dataset.api);

function changesIn(form) {
  const fields = stepsOf(form).flatMap(namedIn);
  const names = new Set(fields.filter(isChanged).map((field) => field.name));
  const valueNamed = (name) => valueOf(fields.filter((field) => field.name === name));
  return Object.fromEntries([...names].map((name) => [name.replace("[]", ""), valueNamed(name)]));
}

// Lets saved fields take their stored values from the next refresh, unless they have been typed in
// since.
function markSaved(form) {
  for (const step of stepsOf(form)) {
    const fields = namedIn(step);
    const state = () => JSON.stringify(fields.map((field) => [field.value, field.checked]));
    const saved = state();
    document.addEventListener("refreshed", () => state() === saved && step.reset(), { once: true });
  }
}

FORMS.changes = { body: changesIn };
document.addEventListener("done", ({ target }) => target.matches("form[data-form=changes]") && markSaved(target), true);

let goingOn = false;
async function saveFirst(event) {
  const control = event.target.closest("[data-saves-first] :is(a[href], button[data-api]):not(.danger)");
  const form = control?.closest("[data-saves-first]").querySelector("form[data-form=changes]");
  const changes = form && !goingOn ? changesIn(form) : {};
  if (!Object.keys(changes).length) return;
  event.preventDefault();
  event.stopPropagation();
  try {
    await api(...form.dataset.api.split(" "), changes);
  } catch (error) {
    return showProblemAt(error, document) || complain(error);
  }
  markSaved(form);
  goingOn = true;
  control.click();
  goingOn = false;
}
document.addEventListener("click", saveFirst, true);

// A tap on a tab or an alert would drop what was typed. The language link carries it over.
document.addEventListener("click", (event) => {
  if (goingOn || !event.target.closest("a[href]:not([lang], [download], [href^='#'])")) return;
  const forms = [...document.querySelectorAll("main form:is([data-form=changes], [data-then])")];
  if (forms.flatMap(namedIn).some(isChanged) && !confirm(say("js.leave-unsaved"))) event.preventDefault();
});

// Changing language loads the page afresh. Passwords are not carried over.
const drafted = () => namedIn(document.body).filter((field) => !["password", "file", "hidden"].includes(field.type));
const nameOf = (field) => [field.form?.dataset.api, field.name, isTick(field) && field.value].join();
const placeOf = (field, all) => `${nameOf(field)} ${all.filter((each) => nameOf(each) === nameOf(field)).indexOf(field)}`;

document.addEventListener("click", ({ target }) => {
  if (!target.closest("a[lang]")) return;
  const all = drafted();
  const typed = all.filter(isChanged).map((field) => [placeOf(field, all), isTick(field) ? field.checked : field.value]);
  sessionStorage.setItem(DRAFT, JSON.stringify({ path: location.pathname, typed }));
});

const draft = JSON.parse(sessionStorage.getItem(DRAFT));
sessionStorage.removeItem(DRAFT);
if (draft?.path === location.pathname) {
  const [all, typed] = [drafted(), new Map(draft.typed)];
  for (const field of all.filter((each) => typed.has(placeOf(each, all)))) {
    field[isTick(field) ? "checked" : "value"] = typed.get(placeOf(field, all));
  }
}
