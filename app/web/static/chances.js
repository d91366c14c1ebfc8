// Each seat's estimated chance over the game, as one small chart a seat.

import { $, element, percent, tell } from "./dom.js";
import { ask, goTo, seatName, view } from "./session.js";

const SVG = "http://www.w3.org/2000/svg";

const NO_JUDGE = "For a chart of the chances to win, start the command with --judge search:50 or another agent.";

let askedFor = null; // the game and the seat whose view it is
let rows = []; // one function a seat, which shows the step at hand

function shape(tag, attributes) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// The decision after which the chance fell most, by the seat's next one.
function largestFall(estimates) {
  const falls = estimates.slice(1).map(([, after], n) => [estimates[n][1] - after, estimates[n][0]]);
  return falls.reduce((largest, each) => (each[0] > largest[0] ? each : largest), [0, 0]);
}

function addRow(seat, curve, isOver) {
  const steps = Math.max(1, view.steps);
  const chart = shape("svg", { viewBox: `0 0 ${steps} 1`, preserveAspectRatio: "none" });
  const [area, cursor] = [shape("polygon", {}), shape("line", { y2: 1 })];
  chart.append(area, cursor);
  chart.ariaHidden = true;
  chart.onclick = (event) => {
    const { left, width } = chart.getBoundingClientRect();
    goTo({ step: Math.round((steps * (event.clientX - left)) / width) });
  };
  const [heading, figure, button] = [element("p"), element("b"), element("button")];
  button.title = "Go to the decision before this seat's largest fall";
  heading.append(element("span", "", seatName(seat)), figure, button);
  $("chances").append(heading, chart);
  return () => {
    const past = curve.filter(([step]) => step <= view.step);
    const shown = view.seat === null ? curve : past; // a seat does not know how the game goes on
    const outline = shown.length ? [[shown[0][0], 0], ...shown, [shown.at(-1)[0], 0]] : [];
    area.setAttribute("points", outline.map(([x, y]) => `${x},${1 - y}`).join(" "));
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, view.step);
    figure.textContent = past.length ? percent(past.at(-1)[1]) : "";
    // Every loser's curve drops to 0 at the result, which points at no mistake.
    const [fall, step] = largestFall(shown.filter(([each]) => !isOver || each < view.steps));
    button.hidden = percent(fall) === percent(0);
    button.textContent = `−${percent(fall)} at ${step}`;
    button.onclick = () => goTo({ step });
  };
}

async function fetchChances(wanted) {
  $("chances").replaceChildren("Estimating the chances to win…");
  const { judge, curves, is_over } = await ask(`chances?seat=${view.seat ?? "all"}`);
  if (wanted !== askedFor) return;
  const heading = curves ? element("b", "", `Chance to win, as ${judge} sees it`) : NO_JUDGE;
  $("chances").replaceChildren(heading);
  rows = Object.entries(curves ?? {}).map(([seat, curve]) => addRow(Number(seat), curve, is_over));
  showChances();
}

export function showChances() {
  const wanted = view.keeps_secrets ? null : `${view.game} ${view.seat}`;
  if (wanted !== askedFor) {
    [askedFor, rows] = [wanted, []];
    const report = (error) => wanted === askedFor && $("chances").replaceChildren(error.message);
    if (wanted) fetchChances(wanted).catch(report);
  }
  $("chances").hidden = !wanted;
  for (const show of rows) show();
}
