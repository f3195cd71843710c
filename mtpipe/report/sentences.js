// The list of sentences. Only one page of them is ever drawn, so its length costs little.

const PAGE = 50;
const data = JSON.parse(byId("data").textContent);
const lines = [...data.outputs[0].keys()];
const texts = [...(data.source ? [data.source] : []), ...data.references];
let listed = lines, first = 0, explanations;

const shownSystems = () =>
  [...byId("shown").elements].flatMap((box, system) => (box.checked ? [system] : []));

const size = (line) => (texts[0] ?? data.outputs[0])[line].length;

/** A sentence's score, made so that higher is better. */
function merit(system, line) {
  const metric = data.metrics[byId("metric").selectedIndex];
  return metric.sign * metric.sentences[system][line];
}

/** With no reference: the share of words that one output has and another lacks. */
function disagreement(line, systems) {
  const words = systems.map((system) => tokens(data.outputs[system][line], false));
  const all = words.flat(), sets = words.map((own) => new Set(own));
  return all.filter((word) => !sets.every((set) => set.has(word))).length / (all.length || 1);
}

function spread(line, systems) {
  if (!data.metrics.length) return disagreement(line, systems);
  const merits = systems.map((system) => merit(system, line));
  return Math.max(...merits) - Math.min(...merits);
}

function lead(line, systems, chosen) {
  const others = systems.filter((system) => system !== chosen);
  return merit(chosen, line) - others.reduce((sum, s) => sum + merit(s, line), 0) / (others.length || 1);
}

// Each order puts the highest key first. One that takes three arguments is for a chosen system.
const several = data.outputs.length > 1, scored = data.metrics.length > 0;
const ORDERS = [
  several && ["Largest difference", spread],
  several && ["Difference × length", (line, systems) => spread(line, systems) * size(line)],
  ["Line", (line) => -line],
  scored && ["Worst score", (line, _, chosen) => -merit(chosen, line)],
  scored && ["Best score", (line, _, chosen) => merit(chosen, line)],
  several && scored && ["Furthest ahead", lead],
  several && scored && ["Furthest behind", (line, systems, chosen) => -lead(line, systems, chosen)],
  ["Longest", size],
].filter(Boolean);

function list() {
  const systems = shownSystems(), query = plain(byId("search").value);
  const columns = [...texts, ...systems.map((system) => data.outputs[system])];
  const [, key] = ORDERS[byId("order").selectedIndex], chosen = byId("system").selectedIndex;
  byId("system").disabled = key.length < 3;
  listed = lines.filter((line) => !query || columns.some((column) => holds(column, line, query)))
    .map((line) => [line, key(line, systems, chosen) || 0])
    .sort((a, b) => b[1] - a[1] || 0).map(([line]) => line);
}

function draw(start) {
  first = start;
  const page = listed.slice(first, first + PAGE), count = (n) => n.toLocaleString("en");
  byId("list").replaceChildren(...page.map(card));
  const query = plain(byId("search").value);
  if (query) for (const sentence of byId("list").querySelectorAll(".sentence")) markHits(sentence, query);
  byId("count").textContent = page.length
    ? `${count(first + 1)}–${count(first + page.length)} of ${count(listed.length)}`
    : "No sentence has that text.";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE >= listed.length;
  byId("pager").hidden = listed.length <= PAGE;
}

function row(label, text, direction, ...more) {
  return element("div", { class: "row" }, element("span"), element("small", {}, label),
    element("div", { class: "sentence", dir: direction }, text), more);
}

function card(line) {
  const systems = shownSystems(), words = (column) => tokens(column[line], data.lowercase);
  const references = data.references.map(words), outputs = data.outputs.map(words);
  const { directions } = data, rows = [];
  if (data.source) rows.push(row("Source", data.source[line], directions.source[line]));
  data.references.forEach((column, n) => {
    const levels = matchLevels(references[n], systems.map((system) => outputs[system]));
    const text = marked(column[line], levels.map((level) => (level ? "" : "missed")));
    const label = references.length > 1 ? `Reference ${n + 1}` : "Reference";
    rows.push(row(label, text, directions.references[n][line]));
  });
  for (const system of systems) {
    const classes = matchLevels(outputs[system], references).map((level) => (level ? `m${level}` : ""));
    const label = [element("i", { class: `key c${system % 12}` }), element("bdi", {}, data.names[system])];
    rows.push(row(label, marked(data.outputs[system][line], classes), directions.outputs[system][line],
      score(system, line), explainButton(system, line) ?? whyUnexplained(system, line)));
  }
  rows[0]?.firstChild.replaceWith(element("a", { href: address(`line-${line + 1}`) }, `${line + 1}`));
  return element("article", { class: "card", "data-line": line + 1, tabindex: -1 }, rows);
}

function score(system, line) {
  const own = (metric) => metric.sentences[system][line].toFixed(1);
  const title = data.metrics.map((metric) => `${metric.name} ${own(metric)}`).join(", ");
  return element("span", { class: "score", title }, scored && own(data.metrics[byId("metric").selectedIndex]));
}

function unpacked(place) {
  explanations ??= byId("explanations").textContent.split("\n");
  const bytes = Uint8Array.from(atob(explanations[place]), (character) => character.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

function explainButton(system, line) {
  const place = data.explained[system][line];
  if (place === undefined) return null;
  const button = element("button", { "aria-expanded": false }, "Explain");
  let panel;
  button.onclick = async () => {
    const opens = button.getAttribute("aria-expanded") === "false";
    button.setAttribute("aria-expanded", opens);
    if (panel) return void (panel.hidden = !opens);
    button.parentNode.after(panel = element("div", { "aria-busy": true }));
    const sides = { source: data.directions.source[line], target: data.directions.outputs[system][line] };
    panel.append(...(await unpacked(place)).map((own) => drawExplanation(own, sides, data.rivals)));
    panel.removeAttribute("aria-busy");
  };
  return button;
}

function whyUnexplained(system, line) {
  const limit = data.limits[system];
  if (!limit || !data.outputs[system][line]) return null;
  return element("small", { class: "unexplained" }, line < limit
    ? "Not explained: the model had no part in this line, or now translates it otherwise."
    : `Not explained: only lines up to ${limit.toLocaleString("en")} are. mt-report --explain ${lines.length} explains all.`);
}
