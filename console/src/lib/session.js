// The token, and unsent text. There is no cookie, so no other site can make a call as the user.

const TOKEN = "scrubjay.token";
const DRAFT = "scrubjay.draft.";

export function token() {
  return sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN) ?? "";
}

/** @param {string} value @param {boolean} outlastsTab */
export function keepToken(value, outlastsTab) {
  sessionStorage.setItem(TOKEN, value);
  if (outlastsTab) localStorage.setItem(TOKEN, value);
  else localStorage.removeItem(TOKEN);
}

export function signOut() {
  sessionStorage.clear();
  localStorage.removeItem(TOKEN);
  location.replace(location.pathname);
}

export function dropDrafts() {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(DRAFT)) sessionStorage.removeItem(key);
  }
}

/** @param {string} name @returns {Record<string, string> | undefined} */
export function draft(name) {
  return JSON.parse(sessionStorage.getItem(DRAFT + name) ?? "null") ?? undefined;
}

/** @param {string} name @param {Record<string, string>} [values] None to drop it. */
export function keepDraft(name, values) {
  if (values) sessionStorage.setItem(DRAFT + name, JSON.stringify(values));
  else sessionStorage.removeItem(DRAFT + name);
}

/** Notes who is signed in, and says whether it was somebody else before. @param {string} name */
export function changesUser(name) {
  const before = sessionStorage.getItem("scrubjay.user");
  sessionStorage.setItem("scrubjay.user", name);
  return before !== null && before !== name;
}
