// Each seat's estimated chance over the game, as one small chart a seat.

import { $, element, percent, tell } from "./dom.js";
import { ask, goTo, seatName, view } from "./session.js";

const SVG = "http://www.w3.org/2000/svg";

let askedFor = null; // the game
let rows = []; // one function a seat, which shows the step at hand

function shape(tag, attributes) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// The decision after which the chance fell most, by the seat's next one.
function worstFall(curve) {
  const falls = curve.slice(1).map(([, after], n) => [curve[n][1] - after, curve[n][0]]);
  return falls.reduce((worst, each) => (each[0] > worst[0] ? each : worst), [0, 0]);
}

function addRow(curve, seat) {
  const steps = Math.max(1, view.steps);
  const chart = shape("svg", { viewBox: `0 0 ${steps} 1`, preserveAspectRatio: "none" });
  const outline = curve.length ? [[curve[0][0], 0], ...curve, [curve.at(-1)[0], 0]] : [];
  const cursor = shape("line", { y2: 1 });
  chart.append(
    shape("polygon", { points: outline.map(([x, y]) => `${x},${1 - y}`).join(" ") }),
    cursor,
  );
  chart.ariaHidden = true;
  chart.onclick = (event) => {
    const { left, width } = chart.getBoundingClientRect();
    goTo({ step: Math.round((steps * (event.clientX - left)) / width) });
  };
  const [heading, figure] = [element("p"), element("b")];
  heading.append(element("span", "", seatName(seat)), figure);
  const [fall, fallStep] = worstFall(curve);
  if (percent(fall) !== percent(0)) {
    const button = element("button", "", `−${percent(fall)} at ${fallStep}`);
    button.title = "Go to the decision before this seat's largest fall";
    button.onclick = () => goTo({ step: fallStep });
    heading.append(button);
  }
  $("chances").append(heading, chart);
  return () => {
    const known = curve.findLast(([step]) => step <= view.step);
    figure.textContent = known ? percent(known[1]) : "";
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, view.step);
  };
}

async function fetchChances(game) {
  const { judge, curves } = await ask("chances");
  if (game !== askedFor) return;
  $("chances").replaceChildren(element("b", "", `Chance to win, as ${judge} sees it`));
  rows = (curves ?? []).map(addRow);
  showChances();
}

export function showChances() {
  const game = view.keeps_secrets ? null : view.game;
  if (game !== askedFor) {
    [askedFor, rows] = [game, []];
    if (game) fetchChances(game).catch((error) => tell(error.message));
  }
  $("chances").hidden = !rows.length;
  for (const show of rows) show();
}
