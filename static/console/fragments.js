// The server renders and escapes all markup. Scripts only move it into place, and set other text with textContent.

/** From the cookie, since signing in again in another tab replaces the token that this page came with. */
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "";

/** The page or fragment at an address, or null if it did not come. */
export async function fetchMarkup(url, body) {
  body?.set("csrfmiddlewaretoken", csrfToken());
  const options = { method: body ? "POST" : "GET", body, headers: { "X-Refresh": "1" }, redirect: "manual" };
  const response = await fetch(url, options).catch(() => null);
  const text = response?.ok ? await response.text().catch(() => null) : null;
  return text === null ? null : new DOMParser().parseFromString(text, "text/html").body;
}

export function fromTemplate(parent, name) {
  return parent.querySelector(`template[data-${name}]`).content.cloneNode(true);
}

// A form's token differs on every rendering, and an opened <details> is the reader's doing.
const essence = (element) => element.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"| open=""/g, "");
const FOCUSABLE = "a, button, summary, input";

/** Make `old` like `fresh`, leaving alone the children that are the same, so that selection and focus survive. */
export function update(old, fresh) {
  const key = (child, index) => child.id || index;
  const known = new Map([...old.children].map((child, index) => [key(child, index), child]));
  const pairs = [...fresh.children].map((child, index) => [child, known.get(key(child, index))]);
  const wanted = pairs.map(([child, twin]) => (twin && essence(twin) === essence(child) ? twin : child));
  const focused = document.activeElement;

  for (const child of known.values()) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, index) => old.children[index] === child || old.insertBefore(child, old.children[index]));
  for (const [child, twin] of pairs) if (twin && child.isConnected && !twin.isConnected) carryOver(twin, child, focused);
}

function carryOver(from, to, focused) {
  const all = (root, selector) => [root, ...root.querySelectorAll("*")].filter((each) => each.matches(selector));
  const details = all(from, "details");
  all(to, "details").forEach((each, index) => (each.open = details[index]?.open ?? each.open));
  const again = all(to, FOCUSABLE)[all(from, FOCUSABLE).indexOf(focused)];
  // Only the very same control, in the very same form: a key press must not land on another call's Approve.
  const same = again && again.outerHTML === focused.outerHTML && again.form?.action === focused.form?.action;
  if (same) again.focus({ preventScroll: true });
}
