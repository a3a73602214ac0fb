// Sends a video or a record in parts, and shows how it is going on whichever page is open.
//
// Each page of the dashboard is a new document, which ends the requests of the one before. So the
// chosen file is kept in IndexedDB until it has been sent, and the next page sends the rest.

import { api, complain, failure, make, morph, parse, request, say, sleep } from "./page.js";

const PART_BYTES = 1_000_000;
const PART_PATIENCE_MS = 60000;
const RETRY_MS = 2000;
const SHOW_EVERY_MS = 1000;
const strip = document.getElementById("upload");
const box = document.getElementById("job");
const isActive = (state) => ["receiving", "judging"].includes(state);

// A private window or a full phone may refuse. Staff are then asked for the file again.
function withKeptFile(mode, use) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("upload");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", mode);
      const asked = use(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(asked.result);
      transaction.onabort = reject;
      opening.result.close();
    };
  }).catch(() => undefined);
}

const forgetFile = () => withKeptFile("readwrite", (files) => files.clear());

async function sendPart(job, file) {
  // Read the part before sending it, to tell a missing file from a network failure.
  const part = await file.slice(job.received, job.received + PART_BYTES).arrayBuffer();
  const response = await fetch(`/api/imports?id=${job.id}&offset=${job.received}`, {
    method: "PUT",
    headers: { "X-Tenkame": "1" },
    body: part,
    signal: AbortSignal.timeout(PART_PATIENCE_MS),
  }).catch(() => null);
  if (response?.status === 401) throw failure(401, await response.text());
  if (response?.ok) return response.json();
  await sleep(RETRY_MS); // The service may be restarting, or another tab may be sending too.
  return api("GET", "/api/imports").catch(() => job);
}

let sending = null;
async function send(job, file) {
  const { id } = job;
  if (sending === id) return;
  sending = id;
  try {
    while (job.id === id && job.state === "receiving") job = await sendPart(job, file);
    if (sending === id) await forgetFile();
  } catch (error) {
    if (error.status) complain(error); // Otherwise the job is shown as paused.
  } finally {
    if (sending === id) sending = null;
  }
}

let timer;
async function show() {
  try {
    const text = await (await request("GET", "/sheets/upload-progress")).text();
    morph(box, parse(text).getElementById("job"));
  } catch {
    // The bar at the top tells of a lost connection.
  }
  showAgain();
}

// The hands page shows anyone's upload. The others show only this device's.
function showAgain() {
  if (document.getElementById("job-open")?.pathname === location.pathname) localStorage.removeItem("upload");
  strip.hidden = location.pathname !== "/hands" && box.dataset.id !== localStorage.getItem("upload");
  clearTimeout(timer);
  if (!strip.hidden && isActive(box.dataset.state)) timer = setTimeout(show, SHOW_EVERY_MS);
}

async function begin(form) {
  const picker = form.querySelector("[type=file]");
  const [file] = picker.files;
  if (file.size > Number(picker.dataset.most)) throw new Error(say("js.too-large"));
  const { round, ...fields } = Object.fromEntries(new FormData(form));
  [fields.wind, fields.kyoku] = round.split(" ");
  const given = Object.entries(fields).filter(([, value]) => value);
  const about = Object.entries({ name: file.name, size: file.size, modified: file.lastModified });
  const job = await api("POST", `/api/imports?${new URLSearchParams([...given, ...about])}`);
  localStorage.setItem("upload", job.id);
  withKeptFile("readwrite", (files) => files.put({ id: job.id, file }, "latest"));
  send(job, file);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "upload-form") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  form.querySelector(".problem")?.remove();
  try {
    await begin(form);
    form.closest("dialog").close();
    await show();
  } catch (error) {
    form.append(make("p", { className: "problem", role: "alert" }, error.message));
    form.lastChild.scrollIntoView({ block: "nearest" });
  } finally {
    form.ariaBusy = null;
  }
});

document.addEventListener("refreshed", () => strip.hidden || show());

async function resume() {
  if (!localStorage.getItem("upload")) return;
  const kept = await withKeptFile("readonly", (files) => files.get("latest"));
  if (!kept) return;
  const job = await api("GET", "/api/imports");
  await (job.id === kept.id ? send(job, kept.file) : forgetFile());
}

showAgain();
resume().catch(() => {});
