// Building the page. Users' text only ever becomes text nodes and attribute values.

const byId = (id) => document.getElementById(id);

function element(tag, attributes = {}, ...children) {
  const node = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

/** The line with a class on each token. A space between two tokens of one class has it too. */
function marked(line, classes) {
  const runs = [];
  pieces(line).forEach((piece, i) => {
    const own = classes[Math.floor(i / 2)], text = piece.replaceAll("\0", "");
    const name = i % 2 && own !== classes[(i + 1) / 2] ? "" : own;
    if (runs.length && runs.at(-1).name === name) runs.at(-1).text += text;
    else runs.push({ name, text });
  });
  return runs.map(({ name, text }) => (name && text ? element("span", { class: name }, text) : text));
}

function signed(number) {
  const size = Math.abs(number).toFixed(2);
  return (Number(size) === 0 ? "" : number < 0 ? "−" : "+") + size;
}

const percent = (part) => (part > 0 && part < 0.005 ? "<1%" : `${Math.round(100 * part)}%`);
