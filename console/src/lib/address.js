// Addresses within the console, which live in the fragment.

/** @param {string} page @param {Record<string, string>} [query] */
export function pageAddress(page, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return given.size ? `#/${page}?${given}` : `#/${page}`;
}

/** @param {string} id */
export const memoryAddress = (id) => `#/memory/${encodeURIComponent(id)}`;

export function currentAddress() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  const [page, id = ""] = path.split("/");
  return { page, id, query: new URLSearchParams(query) };
}
