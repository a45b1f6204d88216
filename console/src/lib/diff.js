// The differences between two texts, word by word.

/** Past this many pairs of words, all between the first change and the last counts as changed. */
const MOST_PAIRS = 4_000_000;

/** @typedef {{change: "same" | "removed" | "added", text: string}} Piece */

/** @param {string} before @param {string} after @returns {Piece[]} */
export function diff(before, after) {
  const [old, now] = [before, after].map((text) => text.match(/\s+|[\p{L}\p{N}]+|./gsu) ?? []);
  const shortest = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === now[head]) head++;
  while (tail < shortest - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;

  /** @type {Piece[]} */
  const pieces = [];
  /** @param {Piece["change"]} change @param {string} text */
  const add = (change, text) => {
    const last = pieces.at(-1);
    if (last?.change === change) last.text += text;
    else if (text) pieces.push({ change, text });
  };
  add("same", old.slice(0, head).join(""));
  align(old.slice(head, old.length - tail), now.slice(head, now.length - tail), add);
  add("same", old.slice(old.length - tail).join(""));
  return pieces;
}

/**
 * Follows a longest common subsequence.
 * @param {string[]} old @param {string[]} now
 * @param {(change: Piece["change"], text: string) => void} add
 */
function align(old, now, add) {
  let [i, j] = [0, 0];
  if (old.length * now.length <= MOST_PAIRS) {
    const common = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
    for (let a = old.length - 1; a >= 0; a--) {
      for (let b = now.length - 1; b >= 0; b--) {
        common[a][b] =
          old[a] === now[b]
            ? common[a + 1][b + 1] + 1
            : Math.max(common[a + 1][b], common[a][b + 1]);
      }
    }
    while (i < old.length && j < now.length) {
      if (old[i] === now[j]) {
        add("same", old[i++]);
        j++;
      } else if (common[i + 1][j] >= common[i][j + 1]) add("removed", old[i++]);
      else add("added", now[j++]);
    }
  }
  add("removed", old.slice(i).join(""));
  add("added", now.slice(j).join(""));
}
