// Elements marked data-live follow the server: on each event of hers, and every so many seconds if it gives a number.
import { fetchMarkup, update } from "./fragments.js";
import { stayConnected } from "./sockets.js";

const LEAST_PAUSE = 250;
const parts = [...document.querySelectorAll("[data-live]")];
const persona = decodeURIComponent(location.pathname.split("/")[3] ?? "");
let running = Promise.resolve();
let next = null;

/** Resolves once the page shows all that had happened when it was called. Calls that overlap share one request. */
export function refresh() {
  if (!next) {
    next = running.then(async () => {
      next = null;
      const page = await fetchMarkup(location.href);
      for (const part of parts) {
        const fresh = page?.querySelector(`#${part.id}`);
        if (fresh) update(part, fresh);
      }
    });
    running = next.then(() => new Promise((resolve) => setTimeout(resolve, LEAST_PAUSE)));
  }
  return next;
}

if (parts.length) {
  const refreshIfSeen = () => events.isOpen && !document.hidden && refresh();
  const events = stayConnected(() => "/ws/events/", {
    ready: refreshIfSeen,
    other: (frame) => frame.persona === persona && refreshIfSeen(),
  });
  document.addEventListener("visibilitychange", refreshIfSeen);
  const seconds = Math.min(...parts.map((part) => Number(part.dataset.live) || 60));
  setInterval(refreshIfSeen, seconds * 1000);
}
