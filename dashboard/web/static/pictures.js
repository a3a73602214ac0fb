// Live pictures. Only those on the screen are fetched, and an old one is taken down.

const STALE_MS = 6000;
const asked = new WeakMap();

function inView(box) {
  const { top, bottom } = box.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

async function renew(box, state) {
  const image = box.querySelector("img");
  state.busy = true;
  try {
    const response = await fetch(box.dataset.picture, { signal: AbortSignal.timeout(STALE_MS) });
    if (response.status !== 200) throw new Error("no fresh picture");
    const old = image.src;
    image.src = URL.createObjectURL(await response.blob());
    await image.decode().finally(() => URL.revokeObjectURL(old));
    image.hidden = false;
  } catch {
    image.hidden = true;
  }
  Object.assign(state, { busy: false, at: Date.now() });
}

function look() {
  for (const box of document.querySelectorAll("[data-picture]")) {
    if (!asked.has(box)) asked.set(box, { at: 0 });
    const state = asked.get(box);
    const age = Date.now() - state.at;
    if (age > STALE_MS) box.querySelector("img").hidden = true;
    if (!state.busy && age > 1000 * box.dataset.every && !document.hidden && inView(box)) renew(box, state);
  }
}

setInterval(look, 200);
look();
