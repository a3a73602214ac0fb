// What is set for this device alone: keeping its screen on, and its push notifications.

import { api, complain, toast } from "./page.js";

const TABLET_PX = 600;
const [awakeBox, pushBox, testButton] = ["awake", "push", "push-test"].map((id) => document.getElementById(id));

function staysAwake() {
  const chosen = localStorage.getItem("awake");
  return chosen ? chosen === "on" : Math.min(screen.width, screen.height) >= TABLET_PX;
}

let wakeLock = null;
let asking = false;
async function holdScreen() {
  if (!staysAwake()) return wakeLock?.release();
  if (asking || document.hidden || wakeLock?.released === false) return;
  asking = true;
  wakeLock = await navigator.wakeLock?.request().catch(() => null); // Refused on a low battery.
  asking = false;
}

// The browser releases the wake lock whenever the page is hidden. Safari grants it only after a
// tap.
document.addEventListener("visibilitychange", holdScreen);
document.addEventListener("click", holdScreen);
holdScreen();

if (awakeBox) {
  awakeBox.checked = staysAwake();
  awakeBox.addEventListener("change", () => {
    localStorage.setItem("awake", awakeBox.checked ? "on" : "off");
    holdScreen();
  });
}

const canPush = "serviceWorker" in navigator && "PushManager" in window;

async function subscription() {
  const registration = await navigator.serviceWorker.getRegistration();
  return registration?.pushManager.getSubscription();
}

// Tells the PC where to reach this device, under the current sign-in and language.
async function subscribe() {
  const { enabled, public_key: applicationServerKey } = await api("GET", "/api/push");
  if (!enabled) return;
  await navigator.serviceWorker.register("/static/service-worker.js", { scope: "/" });
  const { pushManager } = await navigator.serviceWorker.ready;
  const ask = () => pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
  const made = await ask().catch(async (error) => {
    if (error.name !== "InvalidStateError") throw error;
    await (await subscription())?.unsubscribe(); // It was for the key of a PC that has been replaced.
    return ask();
  });
  await api("PUT", "/api/push/phones", made.toJSON());
}

async function switchPush() {
  pushBox.disabled = true;
  try {
    if (pushBox.checked) {
      if ((await Notification.requestPermission()) !== "granted") throw new DOMException();
      await subscribe();
      localStorage.setItem("push", "on");
    } else {
      localStorage.removeItem("push");
      const old = await subscription();
      await old?.unsubscribe();
      if (old) await api("DELETE", "/api/push/phones", { endpoint: old.endpoint });
    }
  } catch (error) {
    complain(error instanceof DOMException ? new Error(pushBox.dataset.denied) : error);
  }
  showPush(localStorage.getItem("push") === "on");
}

function showPush(on) {
  if (!pushBox) return;
  Object.assign(pushBox, { checked: on, disabled: !canPush });
  testButton.hidden = !on;
  document.getElementById("push-impossible").hidden = canPush;
}

pushBox?.addEventListener("change", switchPush);
testButton?.addEventListener("click", async () => {
  const { endpoint } = (await subscription()) ?? { endpoint: "" };
  await api("POST", "/api/push/test", { endpoint }).then(() => toast(testButton.dataset.sent), complain);
});

// The box is ticked only once the PC has confirmed this device.
if (canPush && localStorage.getItem("push") === "on" && Notification.permission === "granted") {
  subscribe().then(() => showPush(true), () => showPush(false));
} else showPush(false);
