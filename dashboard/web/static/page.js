// What every script uses: words, requests, messages, and bringing the page up to date.

const words = JSON.parse(document.getElementById("words").textContent);
const TOAST_MS = 6000;
const SETTLE_MS = 700;
const CARRIED_TOAST = "carried-toast";

export function say(key, ...values) {
  return words[key].replaceAll("{}", () => values.shift());
}

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function draw(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

export function failure(status, text) {
  if (status === 401 && location.pathname !== "/sign-in") {
    location.assign(`/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`);
  }
  const { detail, field, code } = text.startsWith("{") ? JSON.parse(text) : {};
  const message = detail ?? (status === 413 ? say("js.too-large") : say("js.failed", status));
  return Object.assign(new Error(message), { status, field, code });
}

export async function request(method, url, body, patienceMs = 60000) {
  const response = await fetch(url, {
    method,
    headers: { "X-Tenkame": "1", "Content-Type": "application/json" },
    body: body === undefined ? undefined : JSON.stringify(body),
    signal: AbortSignal.timeout(patienceMs),
  }).catch(() => {
    throw new Error(say("js.unreachable"));
  });
  if (!response.ok) throw failure(response.status, await response.text());
  return response;
}

export async function api(...given) {
  const response = await request(...given);
  return response.status === 204 ? null : response.json();
}

// Sets a class for a moment, during which base.css makes parts of the page ignore taps.
const settling = new Map();
export function settle(name, ms = SETTLE_MS) {
  document.body.classList.add(name);
  clearTimeout(settling.get(name));
  settling.set(name, setTimeout(() => document.body.classList.remove(name), ms));
}

export const hideToast = () => (document.getElementById("toast").hidden = true);

let toastTimer;
export function toast(text, { bad = false, undo = null } = {}) {
  const box = document.getElementById("toast");
  box.replaceChildren(make("span", {}, text));
  if (undo) {
    const onclick = async () => {
      hideToast();
      settle("acted");
      await undo().then(() => toast(say("js.undone")), complain);
      await refresh();
    };
    box.append(make("button", { onclick }, say("js.undo")));
  }
  Object.assign(box, { hidden: false, className: bad ? "bad" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hideToast, TOAST_MS);
}

export const toastOnNextPage = (text) => sessionStorage.setItem(CARRIED_TOAST, text);
if (sessionStorage.getItem(CARRIED_TOAST)) toast(sessionStorage.getItem(CARRIED_TOAST));
sessionStorage.removeItem(CARRIED_TOAST);

export const complain = (error) => toast(error.message, { bad: true });

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// Updates `old` to match `fresh`, without disturbing a playing video, a field being typed into or
// an unfolded section.
export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  const kept = fresh.hasAttribute("data-keep"); // A script owns it, and reads its data attributes.
  for (const { name, value } of fresh.attributes) {
    const ours = kept ? name.startsWith("data-") : name !== "open";
    if (ours && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (kept) return;
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !["open", "data-keep"].includes(name)) old.removeAttribute(name);
  }
  const idOf = (node) => node.getAttribute?.("id") ?? null;
  const spare = [...old.childNodes];
  const pairs = [...fresh.childNodes].map((node) => {
    const index = spare.findIndex((own) => own.nodeName === node.nodeName && idOf(own) === idOf(node));
    return [index < 0 ? null : spare.splice(index, 1)[0], node];
  });
  for (const node of spare) node.remove();
  // Only what is new or has no id is moved, since moving a video stops it.
  let next = old.firstChild;
  for (const [own, node] of pairs) {
    if (own && idOf(own)) next = own.nextSibling;
    else if (own && own === next) next = next.nextSibling;
    else old.insertBefore(own ?? node, next);
    if (own) morph(own, node);
  }
}

let latest = 0;
export async function refresh() {
  const turn = ++latest;
  const response = await fetch(location.href, { signal: AbortSignal.timeout(10000) });
  if (response.redirected) return location.reload();
  const fresh = parse(await response.text()).querySelector("main");
  if (turn !== latest || !fresh) return;
  const main = document.querySelector("main");
  const places = () => [...main.querySelectorAll(":is(.facts, .changes) button[id]")].map((button) => button.id).join();
  const before = places();
  morph(main, fresh);
  // If buttons have moved, ignore taps for a moment, so that a tap meant for one cannot hit
  // another.
  if (places() !== before) settle("settling");
  document.dispatchEvent(new Event("refreshed"));
}
