// The move that the person is building. Nothing here changes the game but `confirm`.
//
// A move is some steps, which the server shows as if they were played, and a last action. To pick
// an action on the picture, the person selects spots or pieces until only that one is left.

import { attend, load, post, view } from "./session.js";

export let last = null;
let spots = []; // selected, each of which stands for several actions
let pieces = []; // selected, in rising order

export const steps = () => view.draft?.steps.map((step) => step.action) ?? [];
export const moveOf = (action) => view.moves.find((move) => move.action === action);
export const hasSelection = () => spots.length + pieces.length > 0;
const changed = () => document.dispatchEvent(new Event("draft"));

// An action that leaves no choice is picked from the start.
function forced() {
  const [only, ...others] = view.draft ? view.moves : [];
  return only && !only.goes_on && !others.length ? only.action : null;
}

function clear() {
  [last, spots, pieces] = [forced(), [], []];
}

export function begin() {
  clear();
  last = view.draft?.last ?? last;
}

// The actions that fit all that is selected.
export function candidates() {
  const lists = spots.map((spot) => spot.actions);
  if (pieces.length) {
    lists.push(view.combinations.find((each) => `${each.pieces}` === `${pieces}`)?.actions ?? []);
  }
  const fits = (action) => lists.every((list) => list.includes(action));
  return view.moves.map((move) => move.action).filter(fits);
}

export function piecesOf(action) {
  return view.combinations.find((each) => each.actions.includes(action))?.pieces ?? [];
}

const pickedPieces = () => (pieces.length ? pieces : piecesOf(last));

export function actionsOf(spot) {
  if (!view.draft) return [];
  const combined = view.combinations.filter((each) => each.pieces.includes(spot.piece));
  return [...spot.actions, ...combined.flatMap((each) => each.actions)];
}

// The step that a spot was picked for, unless it can be picked anew; else −1.
export function stepOf(spot) {
  return actionsOf(spot).length ? -1 : steps().findLastIndex((each) => spot.own.includes(each));
}

export function isPicked(spot) {
  if (spot.piece !== null) return pickedPieces().includes(spot.piece);
  return stepOf(spot) >= 0 || (last === null ? spots.includes(spot) : spot.own.includes(last));
}

function preview(actions, more = {}) {
  attend((current) => load(current, { draft: actions, turn: view.sitting.turn, ...more }));
}

export function pick(action) {
  if (moveOf(action).goes_on) return preview([...steps(), action]);
  last = action;
  changed();
}

export function select(spot) {
  if (stepOf(spot) >= 0) return takeBack(stepOf(spot));
  if (spot.piece !== null) {
    const others = pickedPieces().filter((piece) => piece !== spot.piece);
    pieces = isPicked(spot) ? others : [...others, spot.piece].sort((a, b) => a - b);
    spots = spots.filter((each) => each.actions.some((action) => actionsOf(spot).includes(action)));
  } else if (isPicked(spot) || spots.includes(spot)) {
    clear();
    return changed();
  } else if (last === null && candidates().some((action) => spot.actions.includes(action))) {
    spots.push(spot);
  } else {
    [spots, pieces] = [[spot], []];
  }
  const left = candidates();
  last = forced();
  if (hasSelection() && left.length === 1) pick(left[0]);
  else changed();
}

export function takeBack(place) {
  if (place < steps().length) {
    return preview([null, forced()].includes(last) ? steps() : [...steps(), last], {
      without: place,
    });
  }
  clear();
  changed();
}

const hasOwnPick = () => hasSelection() || last !== forced();
export const canUndo = () => hasOwnPick() || steps().length > 0;

export function undo() {
  if (canUndo()) takeBack(steps().length - (hasOwnPick() ? 0 : 1));
}

export function cancel() {
  if (steps().length) preview([]);
  else takeBack(0);
}

export function confirm() {
  post("move", { draft: steps(), action: last });
}
