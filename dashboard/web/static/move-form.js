// The forms that change a move, and add one.

import { tilesIn } from "./tile-field.js";

const SEATS = ["actor", "target"];
const LISTS = ["consumed", "tiles", "ura_markers"];
// Two fields of a new move are asked for under another name, so that they can start out filled in.
const SENT_AS = { called: "pai", won_from: "target" };

const valueOf = (name, text) => (SEATS.includes(name) ? Number(text) : LISTS.includes(name) ? tilesIn(text) : text);

export const change = {
  body(form) {
    const changed = [...form.querySelectorAll("input")].filter((input) =>
      input.type === "radio" ? input.checked && !input.defaultChecked : input.value !== input.defaultValue,
    );
    if (!changed.length) return null;
    return { fields: Object.fromEntries(changed.map(({ name, value }) => [name, valueOf(name, value)])) };
  },
};

export const add = {
  // A pon or a kan is most often made of plain copies of the tile that it calls.
  update(form, changed) {
    const values = new FormData(form);
    const type = values.get("type");
    if (!["type", "called"].includes(changed?.name) || !values.has("called")) return;
    const copies = Array({ pon: 2, daiminkan: 3 }[type] ?? 0).fill(values.get("called").replace(/[rw]$/, ""));
    form.querySelector("[name=consumed]:enabled").value = copies.join(" ");
  },
  body(form) {
    const move = {};
    for (const [field, text] of new FormData(form)) {
      const name = SENT_AS[field] ?? field;
      move[name] = valueOf(name, text);
    }
    if (move.type === "kakan") move.consumed = Array(3).fill(move.pai.replace(/[rw]$/, ""));
    return { move };
  },
};
