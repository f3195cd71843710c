// Finding a text however it was typed, and marking where it was found.

const GRAPHEMES = new Intl.Segmenter();

/** What is compared. It never looks beyond a grapheme, so that a hit can be traced back. */
function folded(text) {
  return text.replace(/[‘’‚‛ʼ´`′]/g, "'").replace(/[“”„‟«»″]/g, '"').normalize("NFKC").toLowerCase()
    .replace(/[\0\p{Cf}]/gu, "").replace(/\p{Pd}/gu, "-").replaceAll("ς", "σ").replaceAll("i\u0307", "i");
}

const plain = (text) => folded(text).replace(/\s+/g, " ").trim();
const searchable = new Map();

function holds(column, line, query) {
  if (!searchable.has(column)) searchable.set(column, column.map(plain));
  return searchable.get(column)[line].includes(query);
}

/** The start and end of each place where the text has the plain query. */
function hits(text, query) {
  let seen = "";
  const starts = [], ends = [], found = [];
  for (const { segment, index } of GRAPHEMES.segment(text)) {
    const own = folded(segment).replace(/\s+/g, " ");
    seen += seen.endsWith(" ") ? own.trimStart() : own;
    while (starts.length < seen.length) {
      starts.push(index);
      ends.push(index + segment.length);
    }
  }
  for (let at = seen.indexOf(query); at >= 0; at = seen.indexOf(query, at + query.length)) {
    const start = Math.max(starts[at], found.at(-1)?.[1] ?? 0); // one grapheme may hold two hits
    found.push([start, ends[at + query.length - 1]]);
  }
  return found;
}

/** A hit may run over several of the sentence's nodes, and then has a mark in each. */
function markHits(sentence, query) {
  const found = hits(sentence.textContent, query).reverse(); // so that places stay true as nodes split
  let offset = 0;
  for (const node of [...sentence.childNodes].map((child) => child.firstChild ?? child)) {
    const length = node.length;
    for (const [start, end] of found) {
      const [from, to] = [Math.max(start - offset, 0), Math.min(end - offset, length)];
      if (from >= to) continue;
      const range = new Range();
      range.setStart(node, from);
      range.setEnd(node, to);
      range.surroundContents(element("mark"));
    }
    offset += length;
  }
}
