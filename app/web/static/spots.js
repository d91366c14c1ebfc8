// The parts of the picture: their tips, and the clicks that pick them.

import { $, element } from "./dom.js";
import * as draft from "./draft.js";
import { onClick, view } from "./session.js";

const MARGIN = 4; // pixels between a tip and the window's edge
const ROUNDING = 0.001; // of a box's shares

const isClickable = (spot) => draft.actionsOf(spot).length > 0 || draft.stepOf(spot) >= 0;

function holds([x, y, width, height], [innerX, innerY, innerWidth, innerHeight]) {
  const spare = [innerX - x, innerY - y, x + width - innerX - innerWidth];
  return Math.min(...spare, y + height - innerY - innerHeight) >= -ROUNDING;
}

// A click on a piece that has no move goes to the tile beneath it.
function targetOf(spot) {
  if (isClickable(spot)) return spot;
  return view.spots.findLast((each) => isClickable(each) && holds(each.box, spot.box));
}

// The click may have waited for a newer picture, in which the part has moved or says more.
function click(clicked) {
  const title = (spot) => spot.tip.split("\n")[0];
  const alike = view.spots.filter((each) => title(each) === title(clicked));
  const spot = alike.find((each) => `${each.box}` === `${clicked.box}`) ?? alike[0];
  const target = spot && targetOf(spot);
  if (target) draft.select(target);
  return Boolean(spot);
}

function tipOf(spot, target) {
  if (!target || target.piece !== null) return spot.tip;
  if (draft.stepOf(target) >= 0) return `${spot.tip}\n▶ take this pick back`;
  const [first, ...more] = target.actions;
  return `${spot.tip}\n▶ ${more.length ? `${more.length + 1} moves` : draft.moveOf(first).name}`;
}

export const hideTip = () => ($("tip").hidden = true);

function showTip(node, text) {
  const tip = Object.assign($("tip"), { textContent: text, hidden: false });
  const { left, top, bottom } = node.getBoundingClientRect();
  const fitsBelow = bottom + tip.offsetHeight + 2 * MARGIN <= innerHeight;
  const room = document.documentElement.clientWidth - tip.offsetWidth - MARGIN;
  tip.style.left = `${Math.max(MARGIN, Math.min(left, room))}px`;
  tip.style.top = `${fitsBelow ? bottom + MARGIN : Math.max(0, top - tip.offsetHeight - MARGIN)}px`;
}

function spotElement(spot) {
  const target = targetOf(spot);
  const node = Object.assign(element(target === spot ? "button" : "div", "spot"), { spot });
  const tip = tipOf(spot, target);
  const [left, top, width, height] = spot.box.map((share) => `${100 * share}%`);
  Object.assign(node.style, { left, top, width, height });
  Object.assign(node, { tabIndex: 0, ariaLabel: tip, role: target === spot ? null : "img" });
  node.classList.toggle("passes-on", Boolean(target) && target !== spot);
  node.onpointerenter = node.onclick = () => showTip(node, tip); // a finger cannot hover
  node.onfocus = () => node.matches(":focus-visible") && showTip(node, tip);
  node.onpointerleave = node.onblur = hideTip;
  onClick(node, () => click(spot));
  return node;
}

export function showSpots() {
  $("spots").replaceChildren(...view.spots.map(spotElement));
  hideTip();
}

export function markSpots() {
  if (!view.draft) return;
  const left = draft.candidates();
  for (const node of $("spots").querySelectorAll("button")) {
    const isPicked = draft.isPicked(node.spot);
    const fits = node.spot.piece !== null || node.spot.actions.some((each) => left.includes(each));
    node.ariaPressed = isPicked;
    node.classList.toggle("picked", isPicked);
    node.classList.toggle("aside", !isPicked && !fits);
  }
}

// Light up what an action is made with.
export function light(action) {
  const pieces = draft.piecesOf(action);
  for (const node of $("spots").querySelectorAll("button")) {
    node.classList.toggle(
      "lit",
      node.spot.own.includes(action) || pieces.includes(node.spot.piece),
    );
  }
}
