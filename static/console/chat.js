// The console's chat. Whatever people or models wrote goes in through textContent, never as markup.
const [chat, log, draft, typing, notice, connection, text, scroller] =
  ["chat", "log", "draft", "typing", "notice", "connection", "text", "scroller"].map((id) => document.getElementById(id));

let socket;
let after = Number(chat.dataset.after);
let pause = 500;
let awaitsTurn = false;
let lastTrace = null;
const unacknowledged = new Map(); // sent again after a reconnect; the server stores each id once

function keepingBottom(change) {
  const wasAtBottom = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  change();
  if (wasAtBottom) scroller.scrollTop = scroller.scrollHeight;
}

function show(element, words) {
  element.textContent = words;
  element.hidden = !words;
}

const handlers = {
  ready() {
    pause = 500;
    show(connection, "");
    unacknowledged.forEach((frame) => socket.send(frame));
  },
  ack: (frame) => unacknowledged.delete(frame.id),
  draft: (frame) => show(draft, frame.text),
  error: (frame) => show(connection, frame.error.message),
  forgotten: () => location.reload(), // some of what is on the page no longer exists
  typing(frame) {
    typing.hidden = !frame.on;
    if (!frame.on) setTimeout(refreshState, 300);
  },
  message(frame) {
    after = frame.seq;
    const bubble = document.createElement("div");
    bubble.className = frame.from_persona ? "bubble hers" : "bubble";
    bubble.title = new Date(frame.time).toLocaleString();
    bubble.textContent = frame.text;
    log.append(bubble);
    if (frame.from_persona) show(draft, "");
  },
};

function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}${chat.dataset.socket}?after=${after}`);
  socket.onmessage = (event) => {
    const frame = JSON.parse(event.data);
    keepingBottom(() => handlers[frame.type]?.(frame));
  };
  socket.onclose = () => {
    show(connection, "The connection was lost. Reconnecting… What you send meanwhile is kept.");
    show(draft, "");
    typing.hidden = true;
    setTimeout(connect, (pause = Math.min(pause * 1.5, 5000)));
  };
}

async function refreshState() {
  if (document.hidden || socket.readyState > WebSocket.OPEN) return;
  const state = await fetch(chat.dataset.state).then((response) => response.json()).catch(() => null);
  if (!state) return;
  document.getElementById("model").textContent = state.model.detail;
  if (state.trace !== lastTrace) awaitsTurn = false;
  lastTrace = state.trace;
  notice.hidden = !state.notice || (awaitsTurn && state.trace !== null);
  notice.querySelector("a").hidden = !state.trace;
  notice.querySelector("span").textContent = state.notice;
  notice.querySelector("a").href = state.trace;
}

function send(event) {
  event.preventDefault();
  if (!text.value.trim()) return;
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  unacknowledged.set(id, JSON.stringify({ type: "message", id, text: text.value }));
  if (socket.readyState === WebSocket.OPEN) socket.send(unacknowledged.get(id));
  text.value = "";
  notice.hidden = awaitsTurn = true;
  scroller.scrollTop = scroller.scrollHeight;
}

document.getElementById("composer").addEventListener("submit", send);
text.addEventListener("keydown", (event) => {
  // The Enter that picks a Chinese character in an input method must not send. Safari reports it as key 229.
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229) send(event);
});
connect();
refreshState();
setInterval(refreshState, 2000);
