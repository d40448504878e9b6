"use strict";
// Users' text enters the page only through `element`, which makes text nodes.
const games = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);
const SUITS = { S: "♠", H: "♥", D: "♦", C: "♣" };
const SUIT_WORDS = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };
const MOST_UNFANNED = 5; // cards in a zone
const MOST_BESIDE_OTHERS = 9; // on a phone
const LEAST_SWIPE = 40; // pixels
const MARGIN = { left: 36, right: 8, top: 9, bottom: 9 };
const SHAPES = { mistake: "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0", good: "m-6-5h12l-6 11z", bad: "m-6 5h12l-6-11z" };

let game, marks, slots, at;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function shape(tag, attributes, text = "") {
  const node = document.createElementNS($("graph").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

/** Remove one such item from a list, and return whether there was one. */
function take(list, item) {
  const place = list.indexOf(item);
  return place >= 0 && list.splice(place, 1).length > 0;
}

function drawCard(name, isHidden, marked) {
  const isBack = name === "?" || (isHidden && !$("reveal").checked);
  const [, rank, suit] = /^(10|[2-9JQKA])([SHDC])$/.exec(name) ?? [name, name];
  const face = /^(joker|JK)$/.test(name) ? "★" : suit ? `${rank}\n${SUITS[suit]}\ufe0e` : name;
  const card = element("span", isBack ? "card back" : "card", isBack ? "" : face);
  if (!isBack) {
    card.classList.toggle("red", suit === "H" || suit === "D");
    card.classList.toggle("suited", Boolean(suit));
    card.classList.toggle("special", Object.hasOwn(game.special, name));
    card.classList.toggle("unseen", isHidden);
    card.classList.add(...marked);
    card.dataset.card = name;
  }
  const spoken = (suit ? `${rank} of ${SUIT_WORDS[suit]}` : name) + (isHidden ? ", hidden" : "");
  card.setAttribute("role", "img");
  card.setAttribute("aria-label", isBack ? "a hidden card" : spoken);
  return card;
}

/** Draw a zone. `earlier` is the same zone a step ago, and `move` has the cards of the move, which it uses up. */
function drawZone(zone, earlier, move) {
  const all = [...zone.cards, ...zone.hidden];
  const stayed = earlier ? [...earlier.cards, ...earlier.hidden] : [...all];
  const cardOf = (isHidden) => (name) => {
    const marked = take(stayed, name) || (isHidden && zone.seat === null) ? [] : ["new"];
    if (!isHidden && zone.seat === game.seat) {
      if (take(move.made, name)) marked.push("made", ...(move.isMistake ? ["wrong"] : []));
      if (take(move.better, name)) marked.push("better");
    }
    return drawCard(name, isHidden, marked);
  };
  const known = zone.cards.map(cardOf(false));
  const hidden = zone.hidden.map(cardOf(true));
  const cards = zone.seat === null ? [...hidden, ...known] : [...known, ...hidden];
  const isFanned = all.length > MOST_UNFANNED;
  const node = element("div", "zone", element("span", "zone-name", zone.name + (isFanned && !zone.note ? ` (${all.length})` : "")));
  if (all.length || !zone.note) {
    node.append(element("div", isFanned ? "cards fanned" : "cards", ...(all.length ? cards : [element("span", "gap")])));
  }
  if (zone.seat !== null && slots.get(zone.name) <= MOST_UNFANNED) node.style.setProperty("--slots", slots.get(zone.name));
  if (zone.note) node.append(element("div", "note", zone.note));
  node.classList.toggle("stacked", zone.by_arrival);
  node.classList.toggle("long", all.length > MOST_BESIDE_OTHERS);
  node.dataset.zone = zone.name;
  node.setAttribute("role", "group");
  node.setAttribute("aria-label", zone.name);
  return node;
}

function drawTable(step) {
  const zonesOf = (each) => (each?.zones ?? []).map((index) => game.zones[index]);
  const [zones, earlier] = [zonesOf(step), zonesOf(game.steps[at - 1])];
  const words = (text) => (text ?? "").split(" ");
  const move = { made: words(step.made), better: words(step.better), isMistake: Boolean(step.better) };
  const drawn = (seat) =>
    zones
      .filter((zone) => zone.seat === seat)
      .map((zone) => drawZone(zone, earlier.find((each) => each.seat === seat && each.name === zone.name), move));
  const seats = game.names.map((name, seat) => {
    const row = element("div", seat === step.seat ? "seat acting" : "seat", element("div", "zones", ...drawn(seat)));
    // A plug-in's own description of the table may count the seats from 0.
    const number = zones.some((zone) => zone.seat !== null) ? `${seat + 1} ` : "";
    const title = element("span", "name", element("small", "", number), element("bdi", "", name));
    title.title = name;
    (row.querySelector(".zone-name") ?? row).prepend(title);
    row.dataset.seat = seat + 1;
    return row;
  });
  const centre = drawn(null);
  $("felt").replaceChildren(...(centre.length ? [element("div", "centre", element("div", "zones", ...centre))] : []), ...seats);
}

function labelled(remark, text) {
  return [element("span", `label-of ${remark.kind}`, remark.label), " ", text];
}

function tellStory(step) {
  const heading = element("h3", "", element("span", "", step.when), element("span", "", `${at + 1} of ${game.steps.length}`));
  const lines = step.lines.length || step.remarks.length ? step.lines : at ? [] : ["The cards are dealt."];
  const remarks = step.remarks.map((remark) => element("p", "", ...labelled(remark, remark.text)));
  $("story").replaceChildren(heading, element("p", "", lines.join(" ")), ...remarks);
  $("story").scrollTop = 0;
  $("slider").value = at;
  $("slider").setAttribute("aria-valuetext", `${step.when}, step ${at + 1} of ${game.steps.length}`);
}

function drawGraph() {
  const { width, height } = $("graph").getBoundingClientRect();
  const x = (index) => MARGIN.left + ((width - MARGIN.left - MARGIN.right) * index) / Math.max(1, game.steps.length - 1);
  const y = (chance) => MARGIN.top + (height - MARGIN.top - MARGIN.bottom) * (1 - chance);
  const points = game.steps.flatMap((step, index) => (step.chances ?? []).map((chance) => ({ index, ...chance })));
  const along = (end) => points.map((point) => `${x(point.index)},${y(point[end])}`);
  const grid = [0, 0.5, 1].flatMap((chance) => [
    shape("line", { class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(chance), y2: y(chance) }),
    shape("text", { x: MARGIN.left - 5, y: y(chance) }, `${100 * chance}%`),
  ]);
  const marked = marks.map(({ index, remark }) => {
    const chance = game.steps[index].chances.at(remark.kind === "mistake" ? -1 : 0).value;
    return shape("path", { class: `mark ${remark.kind}`, d: `M${x(index)} ${y(chance)}${SHAPES[remark.kind]}` });
  });
  const proved = points
    .filter((point) => point.low === point.high && game.steps[point.index].made)
    .map((point) => shape("rect", { class: "proved", x: x(point.index) - 3, y: y(point.value) - 3, width: 6, height: 6 }));
  const costs = game.steps.flatMap((step, index) => {
    const chance = step.chances?.at(-1).value;
    const ends = { x1: x(index), x2: x(index), y1: y(chance), y2: y(Math.max(0, chance - step.cost)) };
    return step.cost ? [shape("line", { class: "cost", ...ends })] : [];
  });
  $("graph").replaceChildren(
    ...grid,
    shape("polygon", { class: "band", points: [...along("high"), ...along("low").reverse()].join(" ") }),
    shape("line", { class: "cursor", x1: x(at), x2: x(at), y1: 0, y2: height }),
    shape("polyline", { class: "curve", points: along("value").join(" ") }),
    ...proved,
    ...costs,
    ...marked,
  );
}

const markAfter = () => marks.find((mark) => mark.index > at)?.index;
const markBefore = () => marks.findLast((mark) => mark.index < at)?.index;

function show(index = at) {
  const last = game.steps.length - 1;
  at = Math.max(0, Math.min(last, index));
  const step = game.steps[at];
  const measured = game.steps.findLast((each, place) => place <= at && each.reading);
  $("reading").textContent = measured === step ? step.reading.join(" → ") : (measured?.reading.at(-1) ?? "");
  drawTable(step);
  tellStory(step);
  if (game.graph) drawGraph();
  // A button that is truly disabled would lose the focus.
  const isIdle = { first: !at, back: !at, forward: at === last, last: at === last };
  for (const [id, value] of Object.entries(isIdle)) $(id).setAttribute("aria-disabled", value);
  for (const mark of marks) mark.button.setAttribute("aria-current", mark.index === at && "step");
}

function openGame(chosen) {
  game = chosen;
  // A seat's small zones keep room for the most cards that they ever hold, so that the table stands still.
  slots = new Map();
  for (const zone of game.zones) {
    slots.set(zone.name, Math.max(slots.get(zone.name) ?? 0, zone.cards.length + zone.hidden.length));
  }
  marks = game.steps.flatMap((step, index) =>
    step.remarks
      .filter((remark) => remark.mark)
      .reverse() // luck leads up to a position, and the move follows it
      .map((remark) => {
        const button = element("button", "", ...labelled(remark, `${step.when}: ${remark.mark}`));
        button.onclick = () => {
          show(index);
          $("felt").scrollIntoView({ block: "nearest" });
        };
        return { index, remark, button };
      }),
  );
  $("marks").replaceChildren(...marks.map((mark) => element("li", "", mark.button)));
  $("marks-title").hidden = $("next-mark").hidden = !marks.length;
  $("chart").hidden = !game.graph;
  $("graph-title").textContent = game.graph ?? "";
  $("notes").replaceChildren(...game.notes.map((note) => element("p", "", note)));
  $("reveal-text").textContent = `Show the cards that were hidden from ${game.player} (striped)`;
  $("reveal").parentElement.hidden = !game.zones.some((zone) => zone.hidden.length);
  const special = Object.entries(game.special).map((pair) => pair.join(" "));
  $("special").textContent = special.length ? `Yellow cards are special: ${special.join(", ")}.` : "";
  $("slider").max = game.steps.length - 1;
  show(0);
}

const ACTIONS = {
  first: () => show(0),
  back: () => show(at - 1),
  forward: () => show(at + 1),
  last: () => show(Infinity),
  "next-mark": () => show(markAfter() ?? marks[0]?.index),
};
const KEYS = {
  Home: ACTIONS.first,
  ArrowLeft: ACTIONS.back,
  ArrowRight: ACTIONS.forward,
  End: ACTIONS.last,
  n: ACTIONS["next-mark"],
  p: () => show(markBefore() ?? marks.at(-1)?.index),
  h: () => $("reveal").click(),
};

for (const [id, action] of Object.entries(ACTIONS)) $(id).onclick = action;
document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (action && !(event.altKey || event.ctrlKey || event.metaKey || event.target === $("games"))) {
    event.preventDefault();
    action();
  }
});
$("slider").oninput = () => show(Number($("slider").value));
$("reveal").onchange = () => show();

/** Go to the step under the pointer. A tap near a mark goes to that, since a finger is wider than a step. */
function pointAt(event, reach) {
  const box = $("graph").getBoundingClientRect();
  const pixelsPerStep = (box.width - MARGIN.left - MARGIN.right) / Math.max(1, game.steps.length - 1);
  const index = (event.clientX - box.left - MARGIN.left) / pixelsPerStep;
  const [nearest] = marks.map((mark) => mark.index).sort((a, b) => Math.abs(a - index) - Math.abs(b - index));
  show(Math.abs(nearest - index) * pixelsPerStep < reach ? nearest : Math.round(index));
}
$("graph").onpointerdown = (event) => pointAt(event, event.pointerType === "touch" ? 14 : 7);
$("graph").onpointermove = (event) => event.buttons && pointAt(event, 3);

let touchedAt;
$("felt").onpointerdown = (event) => (touchedAt = event.clientX);
$("felt").onpointerup = (event) => {
  const distance = event.clientX - touchedAt;
  if (event.pointerType === "touch" && Math.abs(distance) > LEAST_SWIPE) show(at - Math.sign(distance));
};

$("games").append(...games.map((each) => element("option", "", String(each.number))));
$("games").onchange = () => openGame(games[$("games").selectedIndex]);
$("games-label").hidden = games.length === 1;
$("game").hidden = false;
openGame(games[0]);
new ResizeObserver(() => game.graph && drawGraph()).observe($("chart"));
