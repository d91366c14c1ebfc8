// The page knows no game: it shows the server's picture, and the moves that come with it.

import { showChances } from "./chances.js";
import { $, element, setOptions, tell } from "./dom.js";
import { canUndo } from "./draft.js";
import { showMoves } from "./moves.js";
import * as session from "./session.js";
import { attend, goTo, load, log, onClick, place, running, seatName, view } from "./session.js";
import { hideTip } from "./spots.js";

// Only the lines that changed are touched, as a long game has thousands.
function showLog() {
  for (let spare = $("log").children.length - view.log_start; spare > 0; spare--) {
    $("log").lastChild.remove();
  }
  const entries = new DocumentFragment();
  for (let number = view.log_start; number < log.length; number++) {
    const entry = entries.appendChild(element("li", "", log[number].text));
    entry.classList.toggle("other-seat", log[number].seat !== log[number - 1]?.seat);
  }
  $("log").append(entries);
  for (const entry of $("log").querySelectorAll(".new")) entry.classList.remove("new");
  for (const entry of [...$("log").children].slice(session.seenEvents)) entry.classList.add("new");
  $("log").scrollTop = $("log").scrollHeight;
}

function showScores() {
  $("scores").hidden = !view.results;
  const rows = (view.results?.scores ?? []).map((score, seat) => {
    const share = view.results.shares[seat];
    const row = element("tr", share ? "winner" : "");
    const verdict = share === 1 ? "wins" : share ? "shares the win" : "";
    row.append(...[seatName(seat), score, verdict].map((text) => element("td", "", text)));
    return row;
  });
  $("scores").tBodies[0].replaceChildren(...rows);
}

function showControls() {
  const { step, seat } = place();
  const seats = view.players.map((_, each) => [seatName(each), each]);
  setOptions($("seat"), [["all hands open", "all"], ...seats]);
  $("seat").value = seat;
  for (const id of ["seat", "save"]) {
    $(id).disabled = view.keeps_secrets;
    $(id).title = view.keeps_secrets ? "Once the game is over: it would show hidden cards" : "";
  }
  $("deal").hidden = !view.sitting || view.sitting.may_move || step < view.steps;
  for (const id of ["first", "back"]) $(id).ariaDisabled = step === 0;
  for (const id of ["last", "forward", "run"]) $(id).ariaDisabled = step === view.steps;
  $("run").textContent = running ? "Pause" : "Watch";
  Object.assign($("slider"), { max: view.steps, value: step });
  $("counter").value = `${step} / ${view.steps}`;
  // If it grew with the step, the slider would shift under a drag.
  $("counter").style.minWidth = `${2 * `${view.steps}`.length + 2}ch`;
}

document.addEventListener("view", () => {
  document.body.classList.toggle("replay", !view.sitting);
  document.title = `${view.title} · vexzoo`;
  Object.assign($("picture"), { src: view.picture, alt: view.text });
  const seats = view.players.map((_, seat) => seatName(seat)).join(", ");
  $("words").textContent = `${seats}\n\n${view.text}`;
  $("status").textContent = view.status;
  const saved = view.sitting?.saved_to && `Saved to ${view.sitting.saved_to}`;
  $("note").textContent = [view.note, saved].filter(Boolean).join("\n");
  if (view.sitting?.problem) tell(view.sitting.problem);
  showScores();
  showChances();
  showMoves();
  showControls();
  showLog();
  // A replay keeps its place through a reload; a game comes back as it stands.
  const address = view.sitting ? "/" : `#${view.step}/${view.seat ?? "all"}`;
  if (!running) history.replaceState(null, "", address);
});

function stepTo(step) {
  goTo({ step });
  showControls();
}

$("first").onclick = () => stepTo(0);
$("back").onclick = () => stepTo(place().step - 1);
$("forward").onclick = () => stepTo(place().step + 1);
$("last").onclick = () => stepTo(view.steps);
$("slider").oninput = () => stepTo(Number($("slider").value));
$("seat").onchange = () => goTo({ seat: $("seat").value });
$("run").onclick = () => {
  const { step, seat } = place();
  if (running) stepTo(step);
  else if (step < view.steps) attend((current) => session.runFrom(current, step + 1, { seat }));
};

// These keys press their buttons wherever the focus is. Lists and the slider still have ↑ and ↓.
const KEYS = {
  Home: "first",
  ArrowLeft: "back",
  ArrowRight: "forward",
  End: "last",
  Backspace: "undo",
};
const ESCAPE_WARNING = "Press Escape again to take back all your picks.";

// People also press it to close a tip, so by itself it costs no picks.
function escape() {
  hideTip();
  if (!canUndo()) return;
  const isWarned = $("message").textContent === ESCAPE_WARNING;
  tell(isWarned ? null : ESCAPE_WARNING);
  if (isWarned) $("cancel").click();
}

document.addEventListener("draft", () => $("message").textContent === ESCAPE_WARNING && tell(null));
document.onkeydown = (event) => {
  if (!view || $("rules").open || event.altKey || event.metaKey) return;
  if (event.key === "Escape" && !event.repeat) escape();
  if (event.key === "Enter" && event.repeat) return event.preventDefault(); // it would play on
  const id = event.key === "Enter" && event.ctrlKey ? "confirm" : KEYS[event.key];
  if (!id) return;
  event.preventDefault();
  $(id).click();
};

// A switch that the browser remembers. The body has its id as a class while it is on.
function displaySwitch(id, isOnAtFirst) {
  const set = (isOn) => ($(id).ariaPressed = document.body.classList.toggle(id, isOn));
  set(JSON.parse(localStorage[id] ?? isOnAtFirst));
  $(id).onclick = () => (localStorage[id] = set());
}
displaySwitch("zoom", false);
displaySwitch("in-words", matchMedia("(max-width: 900px)").matches);
$("pace").value = localStorage.pace ?? $("pace").value;
$("pace").onchange = () => (localStorage.pace = $("pace").value);

$("save").onclick = () =>
  Object.assign(element("a"), { href: "/api/replay", download: "" }).click();
onClick($("deal"), () => session.post("deal"));
$("open-rules").onclick = async () => {
  try {
    $("rules").querySelector("article").innerHTML = (await session.ask("rules")).html;
    $("rules").showModal();
  } catch (error) {
    tell(error.message);
  }
};

const kept = location.hash.match(/^#(?<step>\d+)\/(?<seat>\w+)$/)?.groups;
attend((current) => load(current, { ...kept })).then(session.keepUp);
