// The move that the person is building. Nothing here changes the game but `confirm`.
//
// A move is some steps, which the server shows as if they were played, and a last action. To pick
// an action on the picture, the person selects spots or pieces until only that one is left.

import { attend, load, post, view } from "./session.js";

export let last = null;
let spots = []; // the indices of the selected ones, each of which stands for several actions
let pieces = []; // selected, in rising order
let pickedFor = null; // the turn and the steps after which all this was picked

export const steps = () => view.draft?.steps.map((step) => step.action) ?? [];
export const moveOf = (action) => view.moves.find((move) => move.action === action);
const hasSelection = () => spots.length + pieces.length > 0;
const changed = () => document.dispatchEvent(new Event("draft"));

// An action that leaves no choice is picked from the start.
function forced() {
  const [only, ...others] = view.draft ? view.moves : [];
  return only && !only.goes_on && !others.length ? only.action : null;
}

function clear() {
  [last, spots, pieces] = [forced(), [], []];
}

// The picks outlast a look at earlier steps.
export function begin() {
  if (!view.draft) return;
  const place = `${view.sitting.turn} ${steps()}`;
  if (place !== pickedFor) clear();
  pickedFor = place;
  last = view.draft.last ?? last;
}

const holdsPieces = (combination) => pieces.every((piece) => combination.pieces.includes(piece));
const isJustPieces = (combination) => `${combination.pieces}` === `${pieces}`;

// The actions that fit the selected spots, and a combination of pieces that passes `test`.
function fitting(test) {
  const lists = spots.map((index) => view.spots[index].actions);
  if (pieces.length) lists.push(view.combinations.filter(test).flatMap((each) => each.actions));
  const fits = (action) => lists.every((list) => list.includes(action));
  return view.moves.map((move) => move.action).filter(fits);
}

// What the selection stands for. If it is no move yet, what further pieces would make of it.
export function candidates() {
  const exact = fitting(isJustPieces);
  return exact.length ? exact : fitting(holdsPieces);
}

export function piecesOf(action) {
  const theirs = view.combinations.filter((each) => each.actions.includes(action));
  return (theirs.find(holdsPieces) ?? theirs[0])?.pieces ?? [];
}

const pickedPieces = () => (last === null ? pieces : piecesOf(last));

export function actionsOf(spot) {
  if (!view.draft) return [];
  const combined = view.combinations.filter((each) => each.pieces.includes(spot.piece));
  return [...spot.actions, ...combined.flatMap((each) => each.actions)];
}

// The step that a spot was picked for, unless it can be picked anew; else −1.
export function stepOf(spot) {
  return actionsOf(spot).length ? -1 : steps().findLastIndex((each) => spot.own.includes(each));
}

const isSelected = (spot) => spots.includes(view.spots.indexOf(spot));

export function isPicked(spot) {
  if (spot.piece !== null) return pickedPieces().includes(spot.piece);
  return stepOf(spot) >= 0 || (last === null ? isSelected(spot) : spot.own.includes(last));
}

function preview(actions, more = {}) {
  pickedFor = null;
  attend((current) => load(current, { draft: actions, ...more }));
}

export function pick(action) {
  if (moveOf(action).goes_on) return preview([...steps(), action]);
  if (!candidates().includes(action)) clear(); // a hint may name a move outside the selection
  last = action;
  changed();
}

export function select(spot) {
  if (stepOf(spot) >= 0) return takeBack(stepOf(spot));
  const index = view.spots.indexOf(spot);
  if (spot.piece !== null) {
    const others = pickedPieces().filter((piece) => piece !== spot.piece);
    pieces = isPicked(spot) ? others : [...others, spot.piece].sort((a, b) => a - b);
    // Where no move has all this, the older picks give way.
    if (!candidates().length) spots = [];
    if (!candidates().length) pieces = [spot.piece];
  } else if (isPicked(spot) || isSelected(spot)) {
    clear();
    return changed();
  } else {
    spots.push(index);
    if (last !== null || !candidates().length) [spots, pieces] = [[index], []];
  }
  const [only, ...others] = hasSelection() ? fitting(isJustPieces) : [];
  last = forced();
  if (only !== undefined && !others.length && !moveOf(only).only_listed) pick(only);
  else changed();
}

export function takeBack(index) {
  if (index < steps().length) {
    const actions = [null, forced()].includes(last) ? steps() : [...steps(), last];
    return preview(actions, { without: index });
  }
  clear();
  changed();
}

const hasOwnPick = () => hasSelection() || last !== forced();
export const canUndo = () => Boolean(view.draft) && (hasOwnPick() || steps().length > 0);

export function undo() {
  if (canUndo()) takeBack(steps().length - (hasOwnPick() ? 0 : 1));
}

export function cancel() {
  if (!canUndo()) return;
  if (steps().length) preview([]);
  else takeBack(0);
}

export function confirm() {
  if (view.draft && last !== null) post("move", { draft: steps(), action: last });
}
