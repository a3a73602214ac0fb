// The sheet on which a misread tile is put right, or an event struck out.

import { face, tileName } from "./board.js";
import { api, complain, draw, make, refresh, say, toast } from "./page.js";

const sheet = document.getElementById("sheet");

export const tilePicture = (name) =>
  draw("svg", { class: "tile", role: "img", "aria-label": tileName(name) }, face(name));

// Each tile that an event names, and where in the event it is.
export function slotsOf(event) {
  const told = event.type === "start_kyoku" ? { dora_marker: "?", ...event } : event;
  return ["dora_marker", "pai", "consumed", "tiles", "ura_markers"].flatMap((key) =>
    Array.isArray(told[key])
      ? told[key].map((name, place) => ({ key, place, name }))
      : (told[key] ? [{ key, name: told[key] }] : []),
  );
}

export function correct(hand, event, tapped) {
  const slots = slotsOf(event);
  let chosen = slots.find(({ name }) => name === tapped) ?? slots[0];
  const put = (tiles) => api("PUT", `/api/hands/${hand.id}/events/${event.index}`, { tiles, t: event.t });
  const send = async (tiles, asItWas) => {
    sheet.close();
    await put(tiles).then(() => toast(say("js.judged"), { undo: () => put(asItWas) }), complain);
    await refresh();
  };
  const buttons = slots.map((slot) => {
    const onclick = () => {
      chosen = slot;
      buttons.forEach((button, index) => (button.ariaPressed = String(slots[index] === slot)));
    };
    return make("button", { onclick, ariaPressed: String(slot === chosen) }, tilePicture(slot.name));
  });
  sheet.replaceChildren(document.getElementById("correction").content.cloneNode(true));
  const what = event.type === "start_kyoku" ? say("js.dora") : say(`event.${event.type}`);
  sheet.querySelector("[data-slots]").append(make("b", {}, `${hand.names[event.actor] ?? ""} ${what}`), ...buttons);
  for (const part of sheet.querySelectorAll(".tile-grid, .hint")) part.hidden = !slots.length;
  for (const button of sheet.querySelectorAll("[data-tile]")) {
    button.onclick = () => {
      const { key, place } = chosen;
      const name = button.dataset.tile;
      const right = place === undefined ? name : event[key].map((own, at) => (at === place ? name : own));
      send({ [key]: right }, { [key]: event[key] ?? "?" });
    };
  }
  Object.assign(sheet.querySelector("[data-strike]"), { hidden: event.index === 0, onclick: () => send(null, {}) });
  sheet.showModal();
}
