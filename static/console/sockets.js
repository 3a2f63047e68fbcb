/** Keep a socket open. `address` is asked anew for each try, so that it can say where the last one stopped. */
export function stayConnected(address, handlers) {
  const link = { send: (text) => link.isOpen && socket.send(text), isOpen: false };
  let socket;
  let pause = 400;
  let isLeaving = false;
  addEventListener("beforeunload", () => (isLeaving = true));

  function connect() {
    socket = new WebSocket(location.origin.replace("http", "ws") + address());
    socket.onmessage = (event) => {
      const frame = JSON.parse(event.data);
      if (frame.type === "ready") {
        [pause, link.isOpen] = [400, true];
        showOffline(link, false);
      }
      (handlers[frame.type] ?? handlers.other)?.(frame);
    };
    socket.onclose = () => {
      showOffline(link, !isLeaving);
      link.isOpen = isLeaving = false;
      handlers.closed?.();
      setTimeout(connect, (pause = Math.min(pause * 1.5, 5000)));
    };
  }
  connect();
  return link;
}

const lost = new Set();

function showOffline(link, isOffline) {
  lost[isOffline ? "add" : "delete"](link);
  document.getElementById("offline").hidden = !lost.size;
}
