// Buttons and forms say in their attributes what they do:
//   data-api="POST /api/…"  send the form's fields and data-body's JSON there
//   data-ask, data-done     a question first, and a message afterwards, with data-undo if it can be
//   data-ask-if-lower       a question first, only if one of the form's numbers has been lowered
//   data-undo-in="GAME"     the message offers to undo the entry that this made in that game's log
//   data-form               the script in FORMS that runs this form and builds its request
//   data-then               where to go next, with {id} from the answer; by default, stay
//   data-warns-once="CODE"  after that error, the next try goes without the data-body that drew it
//   data-sheet              open this address over the page

import { api, complain, failure, hideToast, refresh, say, settle, toast, toastOnNextPage } from "./page.js";
import "./player-names.js";
import "./settings-forms.js";
import { FORMS, openSheet, reopenSheet, sheet, showProblem, showProblemAt } from "./sheet.js";

function valueOf(field) {
  const type = field.dataset.type ?? field.type;
  if (type === "checkbox") return field.checked;
  if (type === "boolean") return field.value === "true";
  if (field.value === "" && ["number", "optional"].includes(type)) return null;
  return type === "number" ? Number(field.value) : field.value;
}

// A name like scores[] adds to a list, and one like penalties/conduct to an object.
function fieldsOf(form) {
  const body = {};
  for (const field of form.querySelectorAll("[name]")) {
    const [name, key] = field.name.replace("[]", "").split("/");
    if (field.name.endsWith("[]")) {
      body[name] ??= [];
      if (field.type !== "checkbox") body[name].push(valueOf(field));
      else if (field.checked) body[name].push(field.value);
    } else if (key) (body[name] ??= {})[key] = valueOf(field);
    else if (field.type !== "radio" || field.checked) body[name] = valueOf(field);
  }
  return body;
}

// Sends a file as the request's body. Only XMLHttpRequest reports upload progress.
function upload(url, fields, picker, progress) {
  const [file] = picker.files;
  if (file.size > Number(picker.dataset.most)) throw new Error(say("js.too-large"));
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", `${url}?${new URLSearchParams({ ...fields, name: file.name })}`);
    sending.setRequestHeader("X-Tenkame", "1");
    sending.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total);
    sending.onload = () =>
      sending.status < 300 ? resolve(null) : reject(failure(sending.status, sending.responseText));
    sending.onerror = () => reject(new Error(say("js.unreachable")));
    sending.onloadend = () => (progress.hidden = true);
    progress.hidden = false;
    sending.send(file);
  });
}

// The way to take back what `element` has just done, or null.
async function undoingOf({ undo, undoIn }, answer) {
  if (undo !== undefined) {
    return () => api("POST", `/api/incidents/${answer.id}/decisions`, { action: undo || "undo", version: answer.version });
  }
  const log = undoIn ? await api("GET", `/api/games/${undoIn}/log`).catch(() => []) : [];
  const entry = log.findLast(({ who }) => who === document.querySelector(".bar").dataset.account);
  return entry ? () => api("POST", `/api/games/${undoIn}/undo`, { entry: entry.id }) : null;
}

const lowersANumber = (form) =>
  [...form.querySelectorAll("[type=number]")].some((box) => box.valueAsNumber < Number(box.defaultValue));

const busy = new WeakSet();

async function act(element, submitter) {
  const { then } = element.dataset;
  const done = submitter?.dataset.done ?? element.dataset.done;
  const ask = element.dataset.ask ?? (lowersANumber(element) && element.dataset.askIfLower);
  if (busy.has(element) || (ask && !confirm(ask))) return;
  const [method, url] = element.dataset.api.split(" ");
  const isForm = element.matches("form");
  const fields = isForm ? (FORMS[element.dataset.form]?.body ?? fieldsOf)(element) : {};
  if (fields === null) return sheet.close(); // Nothing was changed.
  const given = [element, submitter].map((source) => JSON.parse(source?.dataset.body ?? "{}"));
  const body = Object.assign(fields, ...given);
  const picker = element.querySelector("[type=file]");
  element.querySelector(".problem")?.remove();
  busy.add(element);
  element.ariaBusy = "true";
  try {
    const answer = await (picker
      ? upload(url, body, picker, element.querySelector("progress"))
      : api(method, url, body));
    if (then && done) toastOnNextPage(done);
    if (then === "reload") return location.reload();
    if (then) return location.assign(then.replace("{id}", encodeURIComponent(answer?.id)));
    const undo = await undoingOf(element.dataset, answer);
    settle("acted");
    if (sheet.contains(element)) sheet.close(); // Another sheet may have been opened meanwhile.
    if (done) toast(done, { undo });
    else hideToast(); // It told of an earlier step, which this one may have undone.
    element.dispatchEvent(new Event("done"));
  } catch (error) {
    if (error.code && error.code === element.dataset.warnsOnce) {
      delete element.dataset.body;
      settle("opening"); // The second tap of a double tap must not overrule a colleague.
    }
    const inSheet = sheet.open && sheet.contains(element);
    if (inSheet && error.status === 409 && "version" in body) await reopenSheet(error.message).catch(complain);
    else if (isForm && showProblemAt(error, element.closest("[data-saves-first]") ?? element)) return;
    else if (inSheet || (isForm && element.checkVisibility?.() !== false)) return showProblem(isForm ? element : sheet, error.message);
    else complain(error);
  } finally {
    busy.delete(element);
    element.ariaBusy = null;
  }
  await refresh().catch(() => {}); // The bar at the top tells of a lost connection.
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api) return;
  event.preventDefault();
  act(event.target, event.submitter);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const does = button?.dataset ?? {};
  if (does.api) act(button);
  else if (does.sheet) openSheet(does.sheet).catch(complain);
  else if (does.fill) button.form.querySelector(`[name=${does.fill}]`).value = button.value;
  else if ("print" in does) print();
  else if ("close" in does) sheet.close();
});
