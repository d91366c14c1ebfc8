// Every name is set as text. Only the rules, which the server has escaped, are set as HTML.

export const $ = (id) => document.getElementById(id);

export function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export function tell(message) {
  $("message").hidden = !message;
  $("message").textContent = message ?? "";
}

// Keeps the choice if it is still there. An open list is left alone unless its entries change.
export function setOptions(select, entries) {
  if (select.dataset.entries === JSON.stringify(entries)) return;
  select.dataset.entries = JSON.stringify(entries);
  const chosen = select.value;
  select.replaceChildren(
    ...entries.map(([text, value]) => new Option(text, value, false, `${value}` === chosen)),
  );
}
