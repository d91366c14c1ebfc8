// Talking to the server: what it last sent, and the way from there to another step or seat.

import { $, tell } from "./dom.js";

export let view = null;
export let running = false; // stepping forwards by itself
export let log = []; // the events up to the step that is shown
export let seenEvents = Infinity; // the log's length before the person's last move

const POLL_INTERVAL = 1000; // milliseconds
const OTHER_TAB = "The game has moved on in another tab.";

let errand = 0; // rises with each thing asked for, so that an overtaken one stops
let aim = null; // the step and seat that have been asked for, until they are shown
let game = null; // the one that the page expects
let built = null; // the turn and the steps of the person's move, kept while an earlier step is shown
let waiting = []; // clicks that came while an answer was on its way

const isBusy = () => document.body.ariaBusy === "true";
const playableTurn = () => view?.draft && view.sitting.turn;

export async function ask(path, posted) {
  const headers = { "Content-Type": "application/json" };
  const options = posted && { method: "POST", headers, body: JSON.stringify(posted) };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The table does not answer: is its command still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Each waiting click acts on the page as those before it have left it, but never in another turn.
function becomeReady() {
  document.body.ariaBusy = "false";
  while (waiting.length && !isBusy()) {
    const { turn, act } = waiting.shift();
    if (turn !== playableTurn()) waiting = [];
    else if (act() === false) {
      waiting = [];
      tell("What you clicked next was no longer there, so the move stops here.");
    }
  }
}

// `act` returns false if what was clicked is gone by the time that it runs.
export function onClick(target, act) {
  target.addEventListener("click", (event) => {
    // The second click of a double click would undo the first, or land on the next move's buttons.
    if (event.detail > 1) return;
    if (!isBusy()) act();
    else if (playableTurn()) waiting.push({ turn: playableTurn(), act });
  });
}

// Run `work`, which is given a test of whether it is still the latest errand.
export async function attend(work) {
  const mine = ++errand;
  const current = () => mine === errand;
  running = false;
  aim = null;
  document.body.ariaBusy = "true";
  tell(null);
  try {
    await work(current);
  } catch (error) {
    if (!current()) return;
    running = false;
    aim = null;
    waiting = [];
    // The game may have moved on in another tab.
    await load(current).catch(() => {});
    tell(error.message);
  }
  if (current()) becomeReady();
}

// Show the view that these parameters of /api/view name. The event "view" tells the page.
export async function load(current, parameters = {}) {
  const query = new URLSearchParams({ ...built, ...parameters });
  if (game) query.set("game", game);
  // Each seat has a log of its own, which only grows. At a table the seat is the person's.
  const seat = parameters.seat ?? (view?.sitting && view.person);
  const logged = view && `${seat}` === `${view.seat ?? "all"}` ? log : [];
  query.set("logged", logged.length);
  if ($("board").clientWidth * devicePixelRatio > 1600) query.set("sharp", 1);
  const answer = await ask(`view?${query}`);
  if (!current()) return;
  if (game && answer.game !== game) {
    tell("A new game has begun since this page last heard from the table.");
    running = false;
    aim = null;
    seenEvents = Infinity;
  } else if (parameters.draft && answer.sitting.turn !== built.turn) {
    tell(OTHER_TAB);
  }
  view = answer;
  game = view.game;
  log = logged.slice(0, view.log_start).concat(view.log);
  if (view.draft) built = { turn: view.sitting.turn, draft: view.draft.steps.map((each) => each.action) };
  running &&= view.step < view.steps;
  document.dispatchEvent(new Event("view"));
}

export const place = () => aim ?? { step: view.step, seat: view.seat ?? "all" };

// Steps count from the one last asked for, so no key is lost while a picture is on its way.
export function goTo(changes) {
  const [from, to] = [place(), { ...place(), ...changes }];
  to.step = Math.max(0, Math.min(to.step, view.steps));
  if (!running && to.step === from.step && to.seat === from.seat) return;
  if (aim) {
    aim = to;
    return;
  }
  seenEvents = log.length;
  attend(async (current) => {
    aim = to;
    for (let asked; current() && aim && asked !== aim;) await load(current, (asked = aim));
    if (current()) aim = null;
  });
}

export async function runFrom(current, step, seat = {}) {
  if (view.sitting && $("pace").value === "0") return load(current, seat);
  running = true;
  await load(current, { step, ...seat });
  if (current()) becomeReady();
  while (current() && running) {
    await new Promise((resolve) => setTimeout(resolve, $("pace").value));
    if (current()) await load(current, { step: view.step + 1, ...seat });
  }
}

// Change the game, and show what follows.
export function post(path, details) {
  attend(async (current) => {
    const answer = await ask(path, { turn: view.sitting.turn, ...details });
    seenEvents = answer.game ? 0 : log.length;
    if (answer.game) log = [];
    game = answer.game ?? game;
    if (current()) await runFrom(current, answer.step);
  });
}

// Another tab may play, or another command may take the port.
export async function keepUp() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL));
    if (!view?.sitting || document.hidden || isBusy() || running) continue;
    const before = errand;
    const answer = await ask("turn").catch(() => null);
    if (!answer || before !== errand || answer.turn === view.sitting.turn) continue;
    const [{ step, steps }, earlierGame] = [view, game];
    seenEvents = log.length;
    await attend(async (current) => {
      await load(current, step < steps ? place() : {});
      if (current() && game === earlierGame) tell(OTHER_TAB);
    });
  }
}

export function seatName(seat) {
  const label = seat === view.person ? "you" : view.labels?.[seat];
  return label ? `${view.players[seat]} (${label})` : view.players[seat];
}
