// Talking to the server: what it last sent, and the way from there to another step or seat.

import { $, tell } from "./dom.js";

export let view = null;
export let running = false; // stepping forwards by itself
export let seenEvents = Infinity; // the log's length before the person's last move

let errand = 0; // rises with each thing asked for, so that an overtaken one stops
let aim = null; // the step and seat that have been asked for, until they are shown
let game = null; // the one that the page expects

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
    // The game may have moved on in another tab.
    await load(current).catch(() => {});
    tell(error.message);
  }
  if (current()) document.body.ariaBusy = "false";
}

// Show the view that these parameters of /api/view name. The event "view" tells the page.
export async function load(current, parameters = {}) {
  const query = new URLSearchParams(parameters);
  if (game) query.set("game", game);
  if ($("board").clientWidth * devicePixelRatio > 1600) query.set("sharp", 1);
  const answer = await ask(`view?${query}`);
  if (!current()) return;
  if (game && answer.game !== game) {
    tell("A new game has begun since this page last heard from the table.");
    running = false;
    aim = null;
    seenEvents = Infinity;
  }
  view = answer;
  game = view.game;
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
  seenEvents = view.log.length;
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
  if (current()) document.body.ariaBusy = "false";
  while (current() && running) {
    await new Promise((resolve) => setTimeout(resolve, $("pace").value));
    if (current()) await load(current, { step: view.step + 1, ...seat });
  }
}

// Change the game, and show what follows.
export function post(path, details) {
  attend(async (current) => {
    const answer = await ask(path, { turn: view.sitting.turn, ...details });
    seenEvents = answer.game ? 0 : view.log.length;
    game = answer.game ?? game;
    if (current()) await runFrom(current, answer.step);
  });
}

export function seatName(seat) {
  const label = seat === view.person ? "you" : view.labels?.[seat];
  return label ? `${view.players[seat]} (${label})` : view.players[seat];
}
