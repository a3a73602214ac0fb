// The form that answers a hand's question or gives its result: templates/sheets/result.html.

import { make, say } from "./page.js";
import { tilesIn } from "./tile-field.js";

// The han and fu whose payments get a button of their own. A book may pay some of them alike.
const USUAL = {
  ron: ["1/30", "1/40", "2/25", "2/30", "2/40", "3/25", "3/30", "3/40", "4/25", "4/30"],
  tsumo: ["1/30", "2/20", "2/30", "3/20", "3/25", "3/30", "4/20", "4/25", "4/30"],
  any: ["1", "2", "3", "4", "5", "6", "8", "11", "13"],
};
const knownOf = (form) => JSON.parse(form.dataset.known);
const numberIn = (values, name) => (values.get(name) ? Number(values.get(name)) : null);
const winsIn = (values) => [0, 1, 2].filter((n) => values.has(`by${n}`));
const all = (form, name) => [...form.querySelectorAll(`[name=${name}]`)];

// Whether the `n`th winner deals: [false], [true], or both where that is not known.
function dealings(form, values, n) {
  const dealer = form.elements.dealer ? numberIn(values, "dealer") : knownOf(form).dealer;
  const winner = numberIn(values, `winner${n}`);
  if (winner === null) return [false];
  return dealer === null ? [false, true] : [winner === dealer];
}

// What is typed for a price, and how players say it.
function paymentOf([ron, fromOther, fromDealer], selfDraw, deals) {
  if (!selfDraw) return { points: ron, text: String(ron) };
  if (deals) return { points: fromOther, text: say("form.all", fromOther) };
  return { points: fromOther, dealerPays: fromDealer, text: `${fromOther}-${fromDealer}` };
}

function showPayment(form, values, n) {
  const { prices } = knownOf(form);
  const selfDraw = values.get("how") === "tsumo";
  const deals = dealings(form, values, n);
  const [points, dealerPays] = [form.elements[`points${n}`], form.elements[`dealer_pays${n}`]];
  const shared = selfDraw && deals.includes(false);
  const layout = `${selfDraw} ${deals}`;
  const box = form.querySelector(`[data-payment="${n}"] [data-usual]`);
  points.required = true;
  points.previousElementSibling.textContent = say(shared ? "form.others-pay" : selfDraw ? "form.each-pays" : "form.payment");
  dealerPays.previousElementSibling.textContent = say("form.dealer-pays");
  dealerPays.disabled = dealerPays.parentElement.hidden = !shared;
  dealerPays.required = deals.length === 1;
  if (box.dataset.layout !== layout) {
    // Clear the amounts on a switch between ron and self-draw, or a ron's payment would be charged
    // to all three players.
    if (box.dataset.layout && !box.dataset.layout.startsWith(String(selfDraw))) points.value = dealerPays.value = "";
    box.dataset.layout = layout;
    const keys = [...USUAL[selfDraw ? "tsumo" : "ron"], ...USUAL.any].filter((key) => key in prices);
    const payments = deals.flatMap((own) => keys.map((key) => paymentOf(prices[key][Number(own)], selfDraw, own)));
    const usual = [...new Map(payments.map((each) => [each.text, each])).values()].sort((a, b) => a.points - b.points);
    box.replaceChildren(...usual.map((each) => paymentButton(each, points, dealerPays)));
  }
  const chosen = `${points.value} ${shared ? dealerPays.value : ""}`;
  for (const button of box.children) button.ariaPressed = String(button.value === chosen);
}

function paymentButton(payment, points, dealerPays) {
  const onclick = () => {
    [points.value, dealerPays.value] = [payment.points, payment.dealerPays ?? ""];
    points.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return make("button", { type: "button", value: `${payment.points} ${payment.dealerPays ?? ""}`, onclick }, payment.text);
}

function showPrice(form, values, n) {
  const { prices } = knownOf(form);
  const han = values.get(`han${n}`);
  form.querySelector(`[data-fu="${n}"]`).disabled = (han ?? "1") in prices;
  const price = prices[han] ?? prices[`${han}/${form.elements[`fu${n}`].value}`];
  const texts = dealings(form, values, n).map((own) => price && paymentOf(price[Number(own)], values.get("how") === "tsumo", own).text);
  form.querySelector(`[data-price="${n}"]`).value = !price ? "" : texts.length > 1 ? say("form.either", ...texts) : texts[0];
}

// Nobody wins twice, or on their own discard. The seat that was tapped last keeps its place.
function keepSeatsApart(form, changed) {
  const roles = ["winner0", "winner1", "winner2", "from"];
  if (!roles.includes(changed?.name)) return;
  for (const role of roles.filter((each) => each !== changed.name)) {
    for (const input of all(form, role)) input.checked &&= input.value !== changed.value;
  }
}

function checkTenpai(form, changed) {
  const [seats, nobody] = [all(form, "tenpai"), form.elements.no_tenpai];
  if (!nobody) return;
  if (changed === nobody) for (const seat of seats) seat.checked = false;
  if (seats.includes(changed)) nobody.checked = false;
  seats[0].setCustomValidity([...seats, nobody].some((box) => box.checked) ? "" : say("form.choose-tenpai"));
}

export function update(form, changed) {
  keepSeatsApart(form, changed);
  checkTenpai(form, changed);
  if (changed?.name === "before") for (const seat of all(form, "dealer")) seat.checked = false;
  if (!form.elements.priced) return;
  const values = new FormData(form);
  for (const n of winsIn(values)) {
    showPayment(form, values, n);
    showPrice(form, values, n);
  }
  const byTiles = winsIn(values).filter((n) => values.get(`by${n}`) === "tiles");
  form.elements.priced.value = byTiles.length ? "tiles" : "";
  const ura = form.querySelector("[data-ura]");
  if (ura) ura.disabled = !byTiles.some((n) => values.getAll("riichi").includes(values.get(`winner${n}`)));
}

function winOf(values, n, known) {
  const actor = numberIn(values, `winner${n}`);
  const win = { actor, target: numberIn(values, "from") ?? actor };
  for (const name of ["points", "dealer_pays", "han", "fu", "chips"]) win[name] = numberIn(values, name + n);
  if (values.has(`tiles${n}`)) Object.assign(win, { tiles: tilesIn(values.get(`tiles${n}`)), pai: values.get(`pai${n}`) });
  else if (values.get(`by${n}`) === "seen") Object.assign(win, known.tiles[actor]);
  return win;
}

function standingOf(form, values) {
  const standing = {};
  for (const name of ["wind", "kyoku", "dealer", "honba"]) {
    if (values.has(name)) standing[name] = numberIn(values, name);
  }
  if (values.has("sticks")) standing.pot = 1000 * numberIn(values, "sticks");
  // Always send the dealer with the round, or the ledger would forget who deals.
  if (values.has("kyoku")) standing.dealer ??= knownOf(form).dealer;
  return Object.keys(standing).length ? standing : null;
}

export function body(form) {
  const values = new FormData(form);
  const known = knownOf(form);
  const how = values.get("how");
  const answer = { standing: standingOf(form, values) };
  if (values.has("before")) answer.before = numberIn(values, "before");
  if (how === "ron" || how === "tsumo") answer.wins = winsIn(values).map((n) => winOf(values, n, known));
  else if (how) answer.ending = how;
  if (values.has("pai")) answer.wins = known.wins.map((actor) => ({ actor, target: known.from, ...known.tiles[actor], pai: values.get("pai") }));
  if (values.has("tenpai") || values.has("no_tenpai")) answer.tenpai = values.getAll("tenpai").map(Number);
  if (answer.tenpai && form.elements.nagashi) answer.nagashi = values.getAll("nagashi").map(Number);
  // Send the riichi sticks only if staff changed them. Otherwise the ledger works them out from the
  // ending, as a riichi discard that is won on costs no stick.
  if (all(form, "riichi").some((box) => !box.matches(":disabled") && box.checked !== box.defaultChecked)) {
    answer.riichi = values.getAll("riichi").map(Number);
  }
  for (const name of ["dora_markers", "ura_markers"]) {
    if (values.has(name)) answer[name] = tilesIn(values.get(name));
  }
  if (values.has("no_ura")) answer.ura_markers = [];
  if (values.has("red_fives")) answer.red_fives = numberIn(values, "red_fives");
  if (values.has("forced")) answer.forced = values.get("forced") === "true";
  return answer;
}
