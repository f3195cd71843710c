// One sentence's explanation. Tuples have the fields of those in explanation.py, in order.

const COLOURS = 5;

function drawExplanation(explanation, directions, shownRivals) {
  const [source, target, links, unknown, phrases, shares, runnersUp, attention] = explanation;
  const sides = { source, target, directions, unknown: new Set(unknown) };
  const nodes = nodesOf(phrases), roots = nodes.filter((node) => !node.parent), nested = roots.length < nodes.length;
  const panel = element("div", { class: "explanation" },
    links.length > 0 && part("Links to the source", "", diagram(sides, roots)),
    nested && part("Derivation", "", derivation(sides, roots)),
    nodes.length > 0 && part(`${nested ? "Rules" : "Phrases"}, and the options that lost`, "",
      phraseTable(sides, nodes, shownRivals)),
    shares.length > 0 && part("Each feature’s share of the score", "half", shareTable(shares)),
    runnersUp.length > 0 && part("Runners-up", "half", [runnersUp.map((r) => runnerUp(r, sides)),
      note(element("span", { class: "changed" }, "Orange words"), " differ from the translation, or stand elsewhere in it.")]),
    attention && part("Attention", "", heatMap(attention, directions)));
  for (const event of ["mouseover", "focusin"]) {
    panel.addEventListener(event, (e) => light(panel, e.target.closest("[data-phrase]")));
  }
  const drawn = panel.querySelector(".diagram");
  // Links are drawn from the words' places, which are known once the panel is in the page.
  if (drawn) new ResizeObserver(() => drawLinks(drawn, links)).observe(drawn);
  return panel;
}

function part(title, name, content) {
  return element("section", { class: name, "aria-label": title }, element("h3", {}, title), content);
}

const note = (...text) => element("p", { class: "note" }, text);

function light(panel, chosen) {
  for (const node of panel.querySelectorAll("[data-phrase]")) {
    node.classList.toggle("lit", node.dataset.phrase === chosen?.dataset.phrase);
  }
}

function wordsOf(sides, side, [start, end]) {
  return sides[side].slice(start, end).map((word, i) => {
    const unknown = side === "source" && sides.unknown.has(start + i);
    return element("bdi", unknown ? { class: "unknown", title: "Unknown word" } : {}, word);
  });
}

/** The phrases as nodes of trees. A node's children are in the order of the translation. */
function nodesOf(phrases) {
  const nodes = [];
  for (const [n, [source, target, gain, chosen, rivals, losses, above]] of phrases.entries()) {
    const parent = nodes[above], depth = parent ? parent.depth + 1 : 0;
    nodes.push({ n, source, target, gain, chosen, rivals, losses, parent, depth, children: [] });
    parent?.children.push(nodes[n]);
  }
  return nodes;
}

const inOrder = (nodes, side) => [...nodes].sort((a, b) => a[side][0] - b[side][0]);
const gapOf = (node) => `[${inOrder(node.parent.children, "source").indexOf(node) + 1}]`;
const marksOf = (node, name) => ({ class: `${name} c${node.n % COLOURS}`, "data-phrase": node.n });

/** The words of a span, with what `draw` makes of each of the nodes that lie in it. */
function around(sides, side, [at, end], nodes, draw) {
  const parts = inOrder(nodes.filter((node) => node[side][0] < node[side][1]), side).flatMap((node) => {
    const before = wordsOf(sides, side, [at, node[side][0]]);
    at = node[side][1];
    return [...before, draw(node)];
  });
  return [...parts, ...wordsOf(sides, side, [at, end])];
}

function sourceSide(sides, node) {
  const parts = around(sides, "source", node.source, node.children, gapOf);
  return element("bdi", { dir: sides.directions.source }, parts.map((part) => [part, " "]));
}

function derivation(sides, roots) {
  const { target } = sides.directions;
  const tree = (node) => element("li", {},
    element("div", marksOf(node, "rule"), node.parent?.children.length > 1 && element("small", {}, gapOf(node)),
      sourceSide(sides, node), element("b", { dir: target }, node.chosen[0] || "(nothing)")),
    node.children.length > 0 && element("ul", {}, node.children.map(tree)));
  return [
    element("div", { tabindex: 0, dir: target, style: "overflow-x: auto" }, element("ul", { class: "trees" }, roots.map(tree))),
    note("Each rule has its source side above its target side, and below it what fills its gaps, [1] and [2]. " +
      "Separate trees are joined in the order of the source."),
  ];
}

/** Both rows run the translation's way, so that links cross only where words were reordered. */
function diagram(sides, roots) {
  const rows = ["source", "target"].map((side) => {
    const box = (node) => element("span", marksOf(node, "phrase"), around(sides, side, node[side], node.children, box));
    const parts = around(sides, side, [0, sides[side].length], roots, box);
    return element("div", {}, roots.length ? parts : parts.map((word) => element("span", { class: "phrase" }, word)));
  });
  const { source, target } = sides.directions;
  return [
    element("div", { tabindex: 0, dir: target, style: "overflow-x: auto" },
      element("div", { class: "diagram" }, rows[0], element("svg", { "aria-hidden": true }), rows[1])),
    source !== target && note(`The source’s words run from the ${target === "rtl" ? "right" : "left"} here, as the translation’s do.`),
    sides.unknown.size > 0 && note(element("span", { class: "unknown" }, "Orange words"), " are unknown to the model."),
  ];
}

function drawLinks(drawn, links) {
  const [source, svg, target] = drawn.children, { left, height } = svg.getBoundingClientRect();
  const [from, to] = [source, target].map((row) => row.querySelectorAll("bdi"));
  const middle = (word) => {
    const box = word.getBoundingClientRect();
    return box.left + box.width / 2 - left;
  };
  svg.replaceChildren(...links.map(([i, j]) => {
    const [a, b] = [middle(from[i]), middle(to[j])], n = to[j].parentNode.dataset.phrase;
    const d = `M${a} 0C${a} ${height / 2} ${b} ${height / 2} ${b} ${height}`;
    return element("path", n ? { d, class: `c${n % COLOURS}`, "data-phrase": n } : { d });
  }));
}

function optionText([text, score, probability], direction) {
  return [element("bdi", { dir: direction }, text || "(nothing)"), " ",
    element("small", { dir: "ltr" }, signed(score), probability !== null && `, ${percent(probability)}`)];
}

function lossText([margin, feature]) {
  const cause = margin < 0 ? feature : margin ? "missed by the search" : "a tie";
  return element("small", { class: "reason" }, ` here ${signed(margin)}: ${cause}`);
}

/** Any that outscore the chosen option are always in sight. */
function lostOptions(rivals, losses, least, direction) {
  const shown = Math.max(least, losses.length);
  const all = rivals.map((rival, n) =>
    element("span", { class: "rival" }, optionText(rival, direction), losses[n] && lossText(losses[n])));
  return [all.slice(0, shown), all.length > shown &&
    element("details", {}, element("summary", {}, `and ${all.length - shown} more`), all.slice(shown))];
}

function phraseTable(sides, nodes, shownRivals) {
  const { target } = sides.directions;
  const rows = nodes.map((node) =>
    element("tr", { "data-phrase": node.n, tabindex: 0 },
      element("td", { class: "text", style: `padding-left: ${0.7 * node.depth}rem` },
        element("i", { class: `key c${node.n % COLOURS}` }), sourceSide(sides, node)),
      element("td", { class: "text" }, element("b", {}, optionText(node.chosen, target))),
      element("td", {}, signed(node.gain)),
      element("td", { class: "text" }, lostOptions(node.rivals, node.losses, shownRivals, target))));
  const titles = ["Source", "Chosen", "In place", "Lost"];
  return [
    element("table", { class: "dense phrases" },
      element("thead", {}, element("tr", {}, titles.map((t, i) => element("th", i === 2 ? {} : { class: "text" }, t)))),
      element("tbody", {}, rows)),
    note("Each option has its score out of context, and its probability in the phrase table. The score in place " +
      "adds word order and the neighbouring words. For an option that scores higher than the chosen one, “here” " +
      "gives the change in the sentence’s score if it stood there, and the feature that would lose most."),
  ];
}

function shareTable(shares) {
  const largest = Math.max(...shares.map(([, , share]) => share));
  const rows = shares.map(([feature, score, share]) => element("tr", {},
    element("th", { scope: "row" }, feature), element("td", {}, signed(score)),
    element("td", {}, element("small", {}, share === null ? "fixed" : percent(share))),
    element("td", { class: "bar" },
      element("i", { class: score < 0 ? "loss" : "", style: `width: ${100 * share / largest}%` }))));
  const total = element("tr", {}, element("th", { scope: "row" }, "Score"),
    element("td", {}, signed(shares.reduce((sum, [, score]) => sum + score, 0))), element("td", { colspan: 2 }));
  return [element("table", { class: "dense shares" }, element("tbody", {}, rows), element("tfoot", {}, total)),
    note("An orange bar lowers the score.")];
}

function runnerUp([words, margin, reasons], sides) {
  const changed = changedWords(words, sides.target);
  const text = words.map((word, i) => [element("span", changed[i] ? { class: "changed" } : {}, word), " "]);
  return element("div", { class: "runner-up" }, element("div", { dir: sides.directions.target }, text),
    element("small", {}, element("b", {}, signed(margin)), reasons.length > 0 && ": ",
      reasons.map(([feature, score]) => `${feature} ${signed(score)}`).join(", ")));
}

/** Words that the winner lacks or, where there are none, those that have new neighbours. */
function changedWords(words, winner) {
  const levels = matchLevels(words, [winner]);
  if (levels.includes(0)) return levels.map((level) => level === 0);
  const pairs = new Set(ngrams(["", ...winner, ""], 2));
  const broken = ngrams(["", ...words, ""], 2).map((pair) => !pairs.has(pair));
  return words.map((_, i) => broken[i] || broken[i + 1]);
}

function heatMap([source, target, weights], directions) {
  const head = source.map((word) => element("th", { scope: "col" }, element("bdi", {}, word)));
  const rows = target.map((word, j) => element("tr", {},
    element("th", { scope: "row" }, element("bdi", {}, word)),
    weights[j].map((weight, i) => element("td", {
      style: `background: rgb(var(--heat) / ${weight})`,
      title: `${source[i]} → ${word}: ${percent(weight)}`,
    }))));
  return element("div", { tabindex: 0, style: "overflow-x: auto" },
    element("table", { class: "heat", dir: directions.source },
      element("thead", {}, element("tr", {}, element("td"), head)), element("tbody", {}, rows)));
}
