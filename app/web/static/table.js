// The page knows no game: it shows the server's picture, and offers the moves that come with it.
// Every name is set as text. Only the rules, which are our own page, are set as HTML.

const $ = (id) => document.getElementById(id);

let view = null; // what the server last sent
let errand = 0; // rises with each thing asked for, so that an overtaken one stops
let running = false; // stepping forwards by itself
let seenEvents = Infinity; // the log's length before the person's last move

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function tell(message) {
  $("message").hidden = !message;
  $("message").textContent = message ?? "";
}

async function ask(path, posted) {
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
async function attend(work) {
  const mine = ++errand;
  const current = () => mine === errand;
  running = false;
  document.body.ariaBusy = "true";
  $("menu").hidden = true;
  tell(null);
  try {
    await work(current);
  } catch (error) {
    // The game may have moved on in another tab.
    await load(current).catch(() => {});
    tell(error.message);
  }
  if (current()) document.body.ariaBusy = "false";
}

async function load(current, step, seat) {
  const query = new URLSearchParams();
  if (step !== undefined) query.set("step", step);
  if (seat !== undefined) query.set("seat", seat ?? "all");
  if ($("board").clientWidth * devicePixelRatio > 1600) query.set("sharp", 1);
  const answer = await ask(`view?${query}`);
  if (!current()) return;
  view = answer;
  running &&= view.step < view.steps;
  show();
}

async function runFrom(current, step, seat) {
  if (view.sitting && $("pace").value === "0") return load(current, undefined, seat);
  running = true;
  await load(current, step, seat);
  document.body.ariaBusy = "false";
  while (current() && running) {
    await new Promise((resolve) => setTimeout(resolve, $("pace").value));
    if (current()) await load(current, view.step + 1, seat);
  }
}

function goTo(step, seat = view.seat) {
  seenEvents = view.log.length;
  attend((current) => load(current, Math.max(0, Math.min(step, view.steps)), seat));
}

// The second click of a double click would land on the next move's buttons.
function onSingleClick(target, act) {
  target.addEventListener("click", (event) => {
    event.stopPropagation();
    if (event.detail <= 1 && document.body.ariaBusy === "false") act(event);
  });
}

function post(path, details) {
  attend(async (current) => {
    const { step } = await ask(path, { turn: view.sitting.turn, ...details });
    seenEvents = path === "deal" ? 0 : view.log.length;
    if (current()) await runFrom(current, step);
  });
}

const mayMove = () => Boolean(view.sitting?.may_move) && view.step === view.steps;

function light(action) {
  for (const spot of $("spots").querySelectorAll("button")) {
    spot.classList.toggle("lit", spot.actions.includes(action));
  }
}

function moveButton(action) {
  const button = element("button", "move", view.moves.find((each) => each.action === action).name);
  button.dataset.action = action;
  onSingleClick(button, () => post("move", { action }));
  button.onpointerenter = button.onfocus = () => light(action);
  button.onpointerleave = button.onblur = () => light(null);
  return button;
}

const percent = (share) => `${100 * share}%`;

function openMenu({ box: [x, y, width, height], actions }) {
  const menu = $("menu");
  menu.replaceChildren(...actions.map(moveButton));
  menu.style.inset = "auto";
  if (x < 0.5) menu.style.left = percent(x);
  else menu.style.right = percent(1 - x - width);
  if (y + height / 2 < 0.5) menu.style.top = percent(Math.min(y + height, 0.52));
  else menu.style.bottom = percent(Math.min(1 - y, 0.52));
  menu.hidden = false;
  $("tip").hidden = true;
  menu.firstChild.focus();
}

function showTip(event, text) {
  const tip = Object.assign($("tip"), { textContent: text, hidden: !$("menu").hidden });
  const above = event.clientY + 24 + tip.offsetHeight > innerHeight;
  tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${above ? event.clientY - tip.offsetHeight - 12 : event.clientY + 20}px`;
}

function spotElement(spot) {
  const actions = mayMove() ? spot.actions : [];
  const node = Object.assign(element(actions.length ? "button" : "div", "spot"), { actions });
  const [left, top, width, height] = spot.box.map(percent);
  Object.assign(node.style, { left, top, width, height });
  let tip = spot.tip;
  if (actions.length === 1) {
    tip += `\n▶ ${view.moves.find((each) => each.action === actions[0]).name}`;
    onSingleClick(node, () => post("move", { action: actions[0] }));
  } else if (actions.length) {
    tip += `\n▶ choose among ${actions.length} moves`;
    onSingleClick(node, () => openMenu(spot));
  }
  if (actions.length) node.ariaLabel = tip;
  node.onpointermove = (event) => showTip(event, tip);
  node.onpointerleave = () => ($("tip").hidden = true);
  return node;
}

// In a long list, the many moves of one kind fold away behind its name.
function foldedMoves() {
  const kinds = Map.groupBy(view.moves, (move) => move.kind);
  const isLong = view.moves.length > 8 && kinds.size > 1;
  return [...kinds].flatMap(([kind, moves]) => {
    const buttons = moves.map((move) => moveButton(move.action));
    if (!isLong || moves.length < 4) return buttons;
    const fold = element("details", "");
    fold.append(element("summary", "", `${kind}: ${moves.length} ways`), ...buttons);
    return [fold];
  });
}

function showMoves() {
  let help = "";
  let moves = [];
  if (mayMove()) {
    const framed = view.spots.some((spot) => spot.actions.length);
    help = `Your move: pick one below${framed ? ", or click what is framed in blue" : ""}.`;
    moves = foldedMoves();
  } else if (view.sitting && view.step < view.steps) {
    help = "“Latest” skips ahead to the game as it stands.";
  } else if (view.moves.length) {
    help = "The legal moves:";
    moves = view.moves.map((move) => element("div", "move", move.name));
  }
  $("help").textContent = help;
  $("moves").replaceChildren(...moves);
  $("moves").scrollTop = 0;
  $("hinting").hidden = !mayMove();
}

function showAdvice(advice) {
  const buttons = new Map(view.moves.map(({ action }) => [action, moveButton(action)]));
  const ranked = advice.map(({ action, figure }, place) => {
    const button = buttons.get(action);
    button.classList.toggle("favourite", place === 0);
    button.append(element("b", "", `${place === 0 ? "★ " : ""}${figure}`));
    return button;
  });
  $("moves").replaceChildren(...new Set([...ranked, ...buttons.values()]));
  $("moves").scrollTop = 0;
  $("help").textContent = `★ marks the favourite of ${$("adviser").selectedOptions[0].text}.`;
  light(advice[0].action);
}

function showLog() {
  const entries = view.log.map(({ seat, text }, place) => {
    const entry = element("li", place >= seenEvents ? "new" : "", text);
    entry.classList.toggle("other-seat", seat !== view.log[place - 1]?.seat);
    return entry;
  });
  const all = new DocumentFragment();
  entries.forEach((entry) => all.append(entry));
  $("log").replaceChildren(all);
  $("log").scrollTop = $("log").scrollHeight;
}

function showScores() {
  $("scores").hidden = !view.results;
  const rows = (view.results?.scores ?? []).map((score, seat) => {
    const share = view.results.shares[seat];
    const row = element("tr", share ? "winner" : "");
    const verdict = share === 1 ? "wins" : share ? "shares the win" : "";
    row.append(...[view.players[seat], score, verdict].map((text) => element("td", "", text)));
    return row;
  });
  $("scores").tBodies[0].replaceChildren(...rows);
}

function showPlayers() {
  const seats = Map.groupBy(view.labels?.keys() ?? [], (seat) => view.labels[seat]);
  const lines = [...seats].map(
    ([label, theirs]) => `${theirs.map((seat) => view.players[seat]).join(", ")}: ${label}`,
  );
  $("players").textContent = [...lines, view.note ?? ""].join("\n").trim();
}

function showControls() {
  if (!$("seat").length) {
    $("seat").append(new Option("all hands open", "all"));
    view.players.forEach((name, seat) => $("seat").append(new Option(name, seat)));
    view.sitting?.advisers.forEach((name, place) => $("adviser").append(new Option(name, place)));
  }
  $("seat").value = view.seat ?? "all";
  for (const id of ["seat", "save"]) {
    $(id).disabled = view.keeps_secrets;
    $(id).title = view.keeps_secrets ? "Once the game is over: it would show hidden cards" : "";
  }
  $("deal").hidden = !view.sitting || view.sitting.may_move || view.step < view.steps;
  $("first").disabled = $("back").disabled = view.step === 0;
  $("last").disabled = $("forward").disabled = $("run").disabled = view.step === view.steps;
  $("run").textContent = running ? "Pause" : "Watch";
  Object.assign($("slider"), { max: view.steps, value: view.step });
  $("counter").value = `${view.step} / ${view.steps}`;
}

function show() {
  document.title = `${view.title} · vexzoo`;
  Object.assign($("picture"), { src: view.picture, alt: view.text });
  $("spots").replaceChildren(...view.spots.map(spotElement));
  $("tip").hidden = true;
  $("status").textContent = view.status;
  if (view.sitting?.problem) tell(view.sitting.problem);
  showPlayers();
  showScores();
  showMoves();
  showControls();
  showLog();
  // A replay keeps its place through a reload; a game comes back as it stands.
  const place = view.sitting ? "/" : `#${view.step}/${$("seat").value}`;
  if (!running) history.replaceState(null, "", place);
}

const STEPPERS = [
  ["first", "Home", () => 0],
  ["back", "ArrowLeft", () => view.step - 1],
  ["forward", "ArrowRight", () => view.step + 1],
  ["last", "End", () => view.steps],
];
for (const [id, , target] of STEPPERS) $(id).onclick = () => goTo(target());
document.onkeydown = (event) => {
  if (event.key === "Escape") $("menu").hidden = true;
  const elsewhere = event.altKey || $("rules").open || event.target.matches("input, select, ol");
  const id = STEPPERS.find(([, key]) => key === event.key)?.[0];
  if (id && view && !elsewhere) $(id).click();
};
document.onclick = () => ($("menu").hidden = true);

$("slider").oninput = () => ($("counter").value = `${$("slider").value} / ${view.steps}`);
$("slider").onchange = () => goTo(Number($("slider").value));
$("seat").onchange = () => goTo(view.step, $("seat").value);
$("run").onclick = () =>
  running ? goTo(view.step) : attend((current) => runFrom(current, view.step + 1, view.seat));
$("pace").value = localStorage.pace ?? $("pace").value;
$("pace").onchange = () => (localStorage.pace = $("pace").value);
$("save").onclick = () => Object.assign(element("a"), { href: "/api/replay", download: "" }).click();
onSingleClick($("deal"), () => post("deal"));
onSingleClick($("hint"), () =>
  attend(async (current) => {
    $("help").textContent = "Thinking… An agent's first hint can take a while to compile.";
    const adviser = Number($("adviser").value);
    const { advice } = await ask("hint", { turn: view.sitting.turn, adviser });
    if (current()) showAdvice(advice);
  }),
);
$("open-rules").onclick = async () => {
  try {
    $("rules").querySelector("article").innerHTML = (await ask("rules")).html;
    $("rules").showModal();
  } catch (error) {
    tell(error.message);
  }
};

const [, keptStep, keptSeat] = location.hash.match(/^#(\d+)\/(\w+)$/) ?? [];
attend((current) => load(current, keptStep, keptSeat));
