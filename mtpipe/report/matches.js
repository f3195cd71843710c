// Tokens, and their n-gram matches. A NUL stands where two tokens touch; no input holds one.

const ORDER = 4;

/** Tokens at the even places, and what lies between them at the odd ones. */
function pieces(line) {
  return line.trim().split(/([\s\0]+)/);
}

function tokens(line, lowercase) {
  return pieces(lowercase ? line.toLowerCase() : line).filter((piece, i) => piece && i % 2 === 0);
}

function ngrams(words, n) {
  return words.slice(n - 1).map((_, start) => words.slice(start, start + n).join(" "));
}

/** As in BLEU, an n-gram may match as often as it occurs in any one of the others. */
function allowance(others, n) {
  const most = new Map();
  for (const words of others) {
    const counts = new Map();
    for (const ngram of ngrams(words, n)) counts.set(ngram, (counts.get(ngram) ?? 0) + 1);
    for (const [ngram, count] of counts) most.set(ngram, Math.max(count, most.get(ngram) ?? 0));
  }
  return most;
}

/** For each word, the longest matching n-gram that holds it. The parts of longer ones go first. */
function matchLevels(words, others) {
  const levels = words.map(() => 0);
  let longer = [];
  for (let n = ORDER; n > 0; n--) {
    const left = allowance(others, n), own = ngrams(words, n), matched = [];
    for (const start of new Set([...longer.flatMap((s) => [s, s + 1]), ...own.keys()])) {
      if (!left.get(own[start])) continue;
      left.set(own[start], left.get(own[start]) - 1);
      matched.push(start);
      for (let i = start; i < start + n; i++) levels[i] ||= n;
    }
    longer = matched;
  }
  return levels;
}
