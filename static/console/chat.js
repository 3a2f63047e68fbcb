// Sending, and what she is typing. The stored messages are rendered by the server, like any channel's.
import { offerAttachments } from "./attaching.js";
import { refresh } from "./live.js";
import { stayConnected } from "./sockets.js";

const [chat, unsent, draft, typing, problem, text, composer, newcomer] =
  ["chat", "unsent", "draft", "typing", "problem", "text", "composer", "newcomer"].map((id) => document.getElementById(id));
const unacknowledged = new Map(); // sent again after a reconnect; the server stores each id once
let after = chat.dataset.after;
let isDraftOver = false;

function show(element, words) {
  element.textContent = words;
  element.hidden = !words;
}

/** The draft stays until the stored reply is there to take its place. */
async function endDraft() {
  isDraftOver = true;
  await refresh();
  if (isDraftOver) show(draft, "");
}

const socket = stayConnected(() => `${chat.dataset.socket}&after=${after}`, {
  ready: () => unacknowledged.forEach(({ frame }) => socket.send(frame)),
  async ack({ id }) {
    const waiting = unacknowledged.get(id);
    unacknowledged.delete(id);
    await refresh();
    waiting?.bubble.remove();
  },
  message(frame) {
    after = frame.seq;
    return frame.from_persona ? endDraft() : refresh();
  },
  draft(frame) {
    if (!frame.text) return endDraft();
    isDraftOver = false;
    show(draft, frame.text);
  },
  typing: (frame) => (typing.hidden = !frame.on),
  error({ id, error }) {
    const refused = unacknowledged.get(id);
    unacknowledged.delete(id);
    refused?.bubble.remove();
    text.value ||= refused?.bubble.querySelector(".bubble").textContent ?? "";
    show(problem, error.message);
  },
  forgotten: () => location.reload(), // its positions may have started again
  closed() {
    show(draft, "");
    typing.hidden = true;
  },
});

function speaker() {
  const name = composer.elements.speaker?.value;
  return name ? { sender: { id: chat.dataset.invented + name, name } } : {};
}

function addSpeaker() {
  const name = newcomer?.value.trim();
  if (!name) return;
  if (![...composer.elements.speaker].some((choice) => choice.value === name)) {
    const label = composer.querySelector("label").cloneNode(true);
    label.firstChild.value = label.lastChild.textContent = name;
    newcomer.before(label);
  }
  composer.elements.speaker.value = name;
  newcomer.value = "";
}

function send(event) {
  event.preventDefault();
  addSpeaker();
  text.focus();
  if (text.value.trim()) post([]);
}

function post(attachments) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const frame = JSON.stringify({ type: "message", id, text: text.value, attachments, ...speaker() });
  const bubble = document.getElementById("submitted").content.firstElementChild.cloneNode(true);
  bubble.querySelector(".bubble").textContent = text.value;
  bubble.classList.toggle("own", !speaker().sender);
  unsent.append(bubble);
  unacknowledged.set(id, { frame, bubble });
  socket.send(frame);
  text.value = "";
  show(problem, "");
  chat.querySelector(".scroller").scrollTop = 0; // it is laid out from the bottom up
}

composer.addEventListener("submit", send);
offerAttachments((attachment) => post([attachment]), (cause) => void show(problem, cause));
text.addEventListener("keydown", (event) => {
  // The Enter that picks a Chinese character in an input method must not send. Safari reports it as key 229.
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229) send(event);
});
text.value = sessionStorage.getItem(chat.dataset.socket) ?? "";
addEventListener("pagehide", () => sessionStorage.setItem(chat.dataset.socket, text.value));
addEventListener("beforeunload", (event) => unacknowledged.size && event.preventDefault());
