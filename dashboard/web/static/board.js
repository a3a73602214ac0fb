// The table as it stood after some events, and a drawing of that.

import { draw, say } from "./page.js";

const W = 28; // A tile's width and height, on a table 600 wide.
const H = 37;
const ORDER = "mpsESWNPFC";

const kindOf = (name) => name.replace(/[rw]$/, "");
const rank = (name) =>
  /^\d/.test(name) ? 10 * ORDER.indexOf(name[1]) + Number(name[0]) : 10 * (ORDER + name[0]).indexOf(name[0]);

export function tileName(name) {
  if (!/^\d/.test(name)) return say(`tile.${name}`);
  const plain = say(`tile.${name[1]}`, name[0]);
  return name.endsWith("r") ? say("tile.red", plain) : plain;
}

export function face(name, attributes = {}) {
  return draw("use", { href: `/static/tiles.svg#t${name === "?" ? "unread" : name}`, ...attributes });
}

export const tilePicture = (name) =>
  draw("svg", { class: "tile", role: "img", "aria-label": tileName(name) }, face(name));

function give(player, names) {
  player.held.push(...player.drawn.splice(0));
  for (const name of names) {
    const index = [name, "?"].map((each) => player.held.indexOf(each)).find((at) => at >= 0);
    player.held.splice(index ?? -1, 1);
  }
}

function discard(player, event) {
  give(player, [event.pai]);
  // A camera misses draws, so a wholly unknown hand is always drawn at its correct size.
  if (player.held.every((name) => name === "?")) {
    player.held = Array(Math.max(13 - 3 * player.melds.length, 1)).fill("?");
  }
  const last = Math.max(player.river.length - 1, 0);
  const row = event.row ?? last + (player.river[last]?.length >= 6 ? 1 : 0);
  (player.river[row] ??= []).push({ name: event.pai, event, sideways: player.declaring });
  player.declaring = false;
}

function call(player, from, event) {
  const latest = from.river.flat().sort((a, b) => b.event.index - a.event.index)[0];
  if (latest) {
    from.river = from.river.map((row) => row.filter((tile) => tile !== latest));
    from.declaring ||= latest.sideways;
  }
  give(player, event.consumed);
  const meld = event.consumed.map((name) => ({ name, event }));
  const place = { 3: 0, 2: 1 }[(event.target - event.actor + 4) % 4] ?? meld.length;
  meld.splice(place, 0, { name: event.pai, event, sideways: true });
  player.melds.push(meld);
}

export function tableAfter(events, seats) {
  const players = [0, 1, 2, 3].map((seat) => {
    const held = [...(events[0].tehais?.[seats.indexOf(seat)] ?? Array(13).fill("?"))];
    return { held, drawn: [], river: [], melds: [], aside: [], riichi: false, declaring: false };
  });
  const dora = [];
  for (const event of events) {
    const player = players[event.actor];
    if (event.dora_marker) dora.push({ name: event.dora_marker, event });
    switch (event.type) {
      case "tsumo":
        give(player, []);
        player.drawn = [event.pai ?? "?"];
        break;
      case "dahai":
        discard(player, event);
        break;
      case "reach":
      case "reach_withdrawn":
        player.riichi = player.declaring = event.type === "reach";
        break;
      case "chi":
      case "pon":
      case "daiminkan":
        call(player, players[event.target], event);
        break;
      case "ankan":
        give(player, event.consumed);
        player.melds.push(event.consumed.map((name, at) => ({ name: at % 3 ? name : "back", event })));
        break;
      case "kakan": {
        give(player, [event.pai]);
        const pon = player.melds.find((meld) => meld.every(({ name }) => kindOf(name) === kindOf(event.pai)));
        (pon ?? player.aside).push({ name: event.pai, event });
        break;
      }
      case "nukidora":
        give(player, [event.pai]);
        player.aside.push({ name: event.pai, event });
        break;
      case "show":
        if (event.tiles) Object.assign(player, { held: [...event.tiles], shown: event });
        break;
      case "hora":
        if (event.actor === event.target && (event.pai ?? "?") !== "?") player.drawn = [event.pai];
    }
  }
  return { players, dora, latest: events.at(-1) };
}

const widthOf = (tiles) => tiles.reduce((sum, tile) => sum + (tile.sideways ? H : W), 0);

function line(tiles, x, y, latest) {
  return tiles.map(({ name, event, sideways }) => {
    const transform = sideways ? `translate(${x} ${y + H}) rotate(-90)` : `translate(${x} ${y})`;
    x += sideways ? H : W;
    const marks = [event?.doubtful && "doubtful", event && event === latest && "latest"].filter(Boolean);
    const size = { width: W, height: H };
    const tile = draw("g", { transform, class: marks.join(" ") }, face(name, size));
    if (marks.length) tile.append(draw("rect", { ...size, rx: 3 }));
    if (event) Object.assign(tile.dataset, { index: event.index, tile: name });
    return tile;
  });
}

function side(seat, { players, latest }, hand) {
  const player = players[seat];
  const { dealer, scores } = hand.standing;
  const count = hand.seats.length;
  const wind = (hand.seats.indexOf(seat) - hand.seats.indexOf(dealer) + count) % count;
  const concealed = (name) => ({ name: name === "?" && !player.shown ? "back" : name, event: player.shown });
  const held = (player.shown ? player.held : [...player.held].sort((a, b) => rank(a) - rank(b))).map(concealed);
  const melds = [...player.melds].reverse().flat();
  const left = Math.min(-6.5 * W, 286 - widthOf(melds) - widthOf(held) - W - 6);
  // The far seat's writing is turned to face the reader, as a W upside down is an M.
  const upright = (y) => ({ y, transform: seat === 2 ? `rotate(180 0 ${y - 6})` : "" });
  const label = draw("text", { ...upright(76), class: latest.actor === seat ? "score acting" : "score" });
  if (dealer !== null) label.append(draw("tspan", { class: wind ? "" : "dealer" }, say(`initial.${wind}`), " "));
  if (scores) label.append(String(scores[seat] - (player.riichi ? 1000 : 0)));
  const group = draw(
    "g",
    { transform: `rotate(${-90 * seat})`, "data-seat": seat },
    label,
    draw("text", { ...upright(250), class: "name" }, hand.names[seat]),
    ...player.river.flatMap((row, number) => line(row, -3 * W, 89 + number * H, latest)),
    ...line(held, left, 258, latest),
    ...line(player.drawn.map(concealed), left + widthOf(held) + 6, 258, latest),
    ...line(melds, 295 - widthOf(melds), 258, latest),
    ...line(player.aside, 250 - widthOf(player.aside), 214, latest),
  );
  if (player.riichi) {
    group.append(draw("rect", { class: "stick", x: -32, y: 50, width: 64, height: 7, rx: 3 }));
    group.append(draw("circle", { class: "dealer", cy: 53.5, r: 2.5 }));
  }
  return group;
}

export function drawTable(board, table, hand) {
  const dora = table.dora.length ? table.dora : [{ name: "back" }];
  board.replaceChildren(
    draw("rect", { class: "console", x: -85, y: -85, width: 170, height: 170, rx: 10 }),
    draw("text", { class: "round", y: -18 }, hand.round),
    draw("text", { class: "name", y: 0 }, hand.counters),
    draw("g", { transform: "scale(0.72)" }, ...line(dora, -widthOf(dora) / 2, 16, table.latest)),
    ...hand.seats.map((seat) => side(seat, table, hand)),
  );
}
