// The list of moves with its hints, the move so far, and where the keyboard's focus goes.

import { $, element, percent, setOptions } from "./dom.js";
import * as draft from "./draft.js";
import { ask, attend, onClick, view } from "./session.js";
import { light, markSpots, showSpots } from "./spots.js";

const LONG_LIST = 8;
const WORTH_FOLDING = 4;

let hint = null; // for the view at hand
let listed = null; // the actions that the list was last made of
let home = null; // the box of the spot that was last focused; null for the list

function moveButton(action) {
  const { name } = draft.moveOf(action);
  const button = element("button", "move", name);
  const rank = hint?.advice.findIndex((each) => each.action === action) ?? -1;
  if (rank >= 0) {
    button.classList.toggle("favourite", rank === 0);
    button.append(element("b", "", hint.advice[rank].figure));
  }
  button.dataset.action = action;
  onClick(button, () => {
    if (draft.moveOf(action)?.name !== name) return false;
    draft.pick(action);
    if (draft.last === action) $("confirm").focus({ preventScroll: true });
    $("play").scrollIntoView({ block: "nearest" }); // a narrow page scrolls as a whole
  });
  button.onpointerenter = button.onfocus = () => light(action);
  button.onpointerleave = button.onblur = () => light(null);
  return button;
}

// In a long list, the many moves of one kind fold away behind its name.
function folded(actions) {
  const kindOf = (action) => draft.moveOf(action).kind;
  const kinds = new Set(actions.map(kindOf));
  const folds = actions.length > LONG_LIST && (kinds.size > 1 || view.combinations.length > 0);
  return [...kinds].flatMap((kind) => {
    const theirs = actions.filter((action) => kindOf(action) === kind);
    const buttons = theirs.map(moveButton);
    if (!folds || theirs.length < WORTH_FOLDING) return buttons;
    const fold = element("details");
    fold.append(element("summary", "", `${kind}: ${theirs.length} ways`), ...buttons);
    return [fold];
  });
}

function listMoves() {
  const actions = view.draft ? draft.candidates() : [];
  if (`${actions}` === listed) return;
  listed = `${actions}`;
  let entries = view.moves.map((move) => element("div", "move", move.name));
  if (view.draft) {
    // The agent's own move is listed even where it does not fit the selection.
    const advice = (hint?.advice ?? []).map((each) => each.action);
    const advised = advice.filter((action, rank) => rank === 0 || actions.includes(action));
    const others = actions.filter((action) => !advised.includes(action));
    entries = [...advised.map(moveButton), ...folded(others)];
  } else if (view.sitting) {
    entries = [];
  }
  $("moves").replaceChildren(...entries);
  $("moves").scrollTop = 0;
}

function helpText() {
  if (!view.draft) {
    if (view.sitting) {
      return view.step < view.steps ? "“Latest” goes to the game as it stands, with your picks." : "";
    }
    return view.moves.length ? "The legal moves:" : "";
  }
  if (hint) {
    const chance = hint.chance === null ? "" : ` It puts your chance at ${percent(hint.chance)}.`;
    return `★ marks the move of ${hint.adviser}.${chance}`;
  }
  const framed = view.spots.some((spot) => spot.actions.length)
    ? ", or what is framed in blue"
    : "";
  return `Pick a move below${framed}, and then confirm it. ${view.instruction}`;
}

function showPicked() {
  const labels = view.draft.steps.map((step) => step.label);
  if (draft.last !== null) labels.push(draft.moveOf(draft.last).name);
  const entries = labels.map((label, index) => {
    const [entry, button] = [element("li"), element("button", "", "×")];
    button.ariaLabel = button.title = `Take back: ${label}`;
    button.hidden = index === draft.steps().length && view.moves.length === 1;
    onClick(button, () => {
      if ($("picked").querySelectorAll("span")[index]?.textContent !== label) return false;
      draft.takeBack(index);
    });
    entry.append(element("span", "", label), button);
    return entry;
  });
  if (draft.last === null) {
    entries.push(
      element("li", "", draft.canUndo() ? "The move is not complete yet." : "Nothing is picked."),
    );
  }
  $("picked").replaceChildren(...entries);
  $("picked").scrollTop = $("picked").scrollHeight;
  $("confirm").ariaDisabled = draft.last === null;
  $("undo").ariaDisabled = $("cancel").ariaDisabled = !draft.canUndo();
}

// Run `change`. If that leaves the focus with nothing to do, it goes back to where it last picked.
function keepingFocus(change) {
  const before = document.activeElement;
  const isInPlay = before.closest("#moves, #spots, #draft");
  change();
  const isIdle = before === $("moves") || (before === $("confirm") && draft.last === null);
  if (!isInPlay || (before.getClientRects().length && !isIdle)) return;
  const spot = [...$("spots").children].find((node) => `${node.spot.box}` === home);
  (spot ?? $("moves").querySelector("button, summary") ?? $("moves")).focus({
    preventScroll: true,
  });
}

function showDraft() {
  listMoves();
  for (const button of $("moves").querySelectorAll("button")) {
    button.classList.toggle("picked", Number(button.dataset.action) === draft.last);
  }
  $("help").textContent = helpText();
  markSpots();
  if (view.draft) showPicked();
}

export function showMoves() {
  keepingFocus(() => {
    hint = listed = null;
    draft.begin();
    const advisers = view.sitting?.advisers ?? [];
    setOptions(
      $("adviser"),
      advisers.map((name, index) => [name, index]),
    );
    $("draft").hidden = !view.draft;
    $("hinting").hidden = !view.draft || !advisers.length;
    showSpots();
    showDraft();
  });
}

async function askForHint(current) {
  $("help").textContent = "Thinking… An agent's first hint can take a while to compile.";
  const asked = { adviser: Number($("adviser").value), draft: draft.steps() };
  const answer = await ask("hint", { turn: view.sitting.turn, ...asked });
  if (!current()) return;
  [hint, listed] = [answer, null];
  showDraft();
  light(hint.advice[0].action);
}

document.addEventListener("draft", () => keepingFocus(showDraft));
$("moves").addEventListener("focusin", () => (home = null));
$("spots").addEventListener("focusin", (event) => (home = `${event.target.spot.box}`));
onClick($("confirm"), draft.confirm);
onClick($("undo"), draft.undo);
onClick($("cancel"), draft.cancel);
onClick($("hint"), () => attend(askForHint));
