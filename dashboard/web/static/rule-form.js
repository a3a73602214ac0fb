// A rule book's form. Only what was changed is sent, so a page left open undoes nobody's work.
// Changes are kept as a draft, which outlives a reload, a change of language and a new sign-in.

import { failure, make, say, toastOnNextPage } from "./page.js";

const form = document.getElementById("rule-form");
const sheet = document.getElementById("sheet");
const settings = new Map([...form.querySelectorAll("[data-key]")].map((each) => [each.dataset.key, each]));
const draftOf = (book) => `rule-draft/${book}`;

const fieldsOf = (parent) => [...parent.querySelectorAll("input, select, textarea")];
const stateOf = (setting) => fieldsOf(setting).map((field) => (field.type === "checkbox" ? field.checked : field.value));
const byPart = (parent) => Object.fromEntries(fieldsOf(parent).map((field) => [field.dataset.part, field.value.trim()]));
const asLoaded = new Map([...settings].map(([key, setting]) => [key, JSON.stringify(stateOf(setting))]));
const changedKeys = () => [...settings.keys()].filter((key) => JSON.stringify(stateOf(settings.get(key))) !== asLoaded.get(key));
let textVersion = form.dataset.version;

function valueOf(setting) {
  const fields = fieldsOf(setting);
  switch (setting.dataset.kind) {
    case "switch":
      return fields[0].checked;
    case "any-of":
    case "tiles":
      return fields.filter((field) => field.checked).map((field) => field.value);
    case "in-order":
    case "uma":
      return fields.map((field) => field.value.trim());
    case "red-fives":
      return byPart(setting);
    case "table":
      return [...setting.querySelectorAll("[data-han]")].map((row) => ({ han: row.dataset.han, ...byPart(row) }));
    default:
      return fields[0].value;
  }
}

function noteChanges() {
  const changed = changedKeys();
  for (const [key, setting] of settings) setting.classList.toggle("changed", changed.includes(key));
  const count = changed.filter((key) => key !== "name").length;
  document.getElementById("change-count").textContent = count ? say("js.rule-changes", count) : say("js.rule-unchanged");
  form.querySelector("[type=reset]").hidden = !count;
  const states = Object.fromEntries(changed.map((key) => [key, stateOf(settings.get(key))]));
  sessionStorage.setItem(draftOf(form.dataset.base), JSON.stringify({ states, textVersion }));
}

function unfold(setting) {
  for (let fold = setting.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem(draftOf(form.dataset.base)) ?? '{"states": {}}');
  for (const [key, state] of Object.entries(draft.states)) {
    if (!settings.has(key)) continue;
    fieldsOf(settings.get(key)).forEach((field, i) => (field[field.type === "checkbox" ? "checked" : "value"] = state[i]));
    unfold(settings.get(key));
  }
  if ("text" in draft.states) textVersion = draft.textVersion;
}

function edit() {
  const { name, text, ...changes } = Object.fromEntries(changedKeys().map((key) => [key, valueOf(settings.get(key))]));
  const saveAs = settings.has("name") ? valueOf(settings.get("name")) : form.dataset.base;
  return { base: form.dataset.base, name: saveAs, settings: changes, text, version: textVersion };
}

// Resolves to the answer, or to undefined if it was refused and the reason has been shown.
async function send(from, method, url, body) {
  if (from.ariaBusy) return;
  for (const old of document.querySelectorAll(".problem")) old.remove();
  from.ariaBusy = "true";
  let message = say("js.unreachable");
  let field;
  try {
    const headers = { "X-Tenkame": "1", "Content-Type": "application/json" };
    const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(60000) });
    const text = await response.text();
    if (response.ok) return text ? JSON.parse(text) : {};
    ({ message, field } = failure(response.status, text));
  } catch {
    // The message already says that the PC cannot be reached.
  } finally {
    from.ariaBusy = null;
  }
  const problem = make("p", { className: "problem", role: "alert" }, message);
  if (settings.has(field) && !from.dataset.bookApi) {
    sheet.close();
    unfold(settings.get(field));
    settings.get(field).append(problem);
  } else if (from === form) form.querySelector(".save-bar").before(problem);
  else from.append(problem);
  problem.scrollIntoView({ block: "center" });
}

function show(book) {
  document.body.ariaBusy = "true";
  toastOnNextPage(say("js.rule-saved"));
  sheet.inert = true; // A second tap must not save again while the page loads.
  location.replace(`/settings/rules?name=${encodeURIComponent(book)}`);
}

async function preview() {
  const wanted = edit();
  const answer = await send(form, "POST", "/api/rule-books/edits", { ...wanted, preview: true });
  if (!answer) return;
  sheet.replaceChildren(document.getElementById("preview").content.cloneNode(true));
  const rows = answer.changes.map(({ label, before, after }) =>
    make("li", {}, make("b", {}, label), make("span", {}, make("del", {}, before), " → ", make("ins", {}, after))),
  );
  if (!rows.length) rows.push(make("li", {}, say(answer.text_changes ? "js.rule-text-only" : "js.rule-unchanged")));
  if (answer.name !== wanted.base) rows.unshift(make("li", {}, say("js.rule-saved-as", answer.name)));
  sheet.querySelector(".rule-changes").append(...rows);
  sheet.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    const tables = fieldsOf(event.target).filter((box) => box.checked).map((box) => box.value);
    if (!(await send(event.target, "POST", "/api/rule-books/edits", { ...wanted, tables }))) return;
    sessionStorage.removeItem(draftOf(wanted.base));
    show(answer.name);
  };
  sheet.showModal();
}

form.addEventListener("input", ({ target }) => {
  target.closest(".setting")?.querySelector(".problem")?.remove();
  if (target.id === "only-to-confirm" && target.checked) form.querySelectorAll(".to-confirm").forEach(unfold);
  noteChanges();
});

form.addEventListener("reset", (event) => {
  if (!confirm(say("js.rule-discard-sure"))) return event.preventDefault();
  textVersion = form.dataset.version;
  setTimeout(noteChanges); // The fields go back only after this event.
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  preview();
});

// The sheets that copy, rename and put back.
sheet.addEventListener("submit", async (event) => {
  const { bookApi, takesDraft } = event.target.dataset;
  if (!bookApi) return;
  event.preventDefault();
  const answer = await send(event.target, ...bookApi.split(" "), Object.fromEntries(new FormData(event.target)));
  if (!answer) return;
  if (takesDraft !== undefined && answer.name !== form.dataset.base) {
    sessionStorage.setItem(draftOf(answer.name), sessionStorage.getItem(draftOf(form.dataset.base)));
    sessionStorage.removeItem(draftOf(form.dataset.base));
  }
  show(answer.name ?? form.dataset.base);
});

restoreDraft();
noteChanges();
