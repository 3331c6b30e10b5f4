// Talking to boa. The page keeps no work of its own, so a reload or a second tab loses nothing.

import { alertWith } from "./dom.js";

const CLOSED =
  "boa is not running, so nothing more can be changed here. Your work is saved: " +
  "run `boa open` again, and use the new address.";

let version = [-1, 0];
let queue = Promise.resolve();
let waiting = 0;
let changes = 0;
let listeners;

// Calls go one at a time, so that edits arrive in the order in which they were typed.
function inTurn(task) {
  document.body.ariaBusy = String(++waiting > 0);
  const done = queue.then(task).catch((error) => {
    console.error(error);
    alertWith([error.message]);
  });
  queue = done.then(() => (document.body.ariaBusy = String(--waiting > 0)));
  return done;
}

async function fetched(path, options) {
  const response = await fetch(path, options).catch(() => null);
  if (!response || response.status === 403) throw new Error(CLOSED);
  if (response.status >= 500) throw new Error("boa could not do that. Its terminal says why.");
  return response.json();
}

async function refresh() {
  const view = await fetched("view");
  version = view.version;
  listeners.view(view);
}

export function send(action, args = {}, opening = version[0]) {
  return fetched("act", { method: "POST", body: JSON.stringify({ action, opening, arguments: args }) });
}

// Change something. It gives the answer, or nothing if boa refused.
export function act(action, args, refused = alertWith) {
  const opening = version[0];
  alertWith([]);
  changes++;
  return inTurn(async () => {
    const answer = await send(action, args, opening).catch((error) => ({ faults: [error.message] }));
    // Of several edits in the queue only the last is drawn, which keeps up with fast typing.
    if (--changes === 0) await refresh();
    if (!answer.faults) return answer;
    const confirm = () => act(action, { ...args, confirm: answer.claims }, refused);
    return void refused(answer.faults, answer.claims?.length > 0 && confirm);
  });
}

// Ask something. It gives nothing if boa refused, or if the question is no longer `wanted`.
export function ask(question, args, wanted = () => true) {
  return inTurn(async () => {
    if (!wanted()) return undefined;
    const answer = await send(question, args);
    if (answer.faults) return void alertWith(answer.faults);
    return wanted() ? answer : undefined;
  });
}

export function connect(given) {
  listeners = given;
  const socket = new WebSocket(new URL("pulses", location.href.replace("http", "ws")));
  let latest;
  socket.onmessage = ({ data }) => {
    latest = JSON.parse(data);
    if (latest.version[1] >= version[1]) listeners.solving(latest.solving);
    const isStale = () => latest.version[0] !== version[0] || latest.version[1] > version[1];
    if (isStale()) inTurn(() => isStale() && !changes && refresh());
  };
  socket.onclose = () => {
    const again = () => connect(given);
    fetched("view").then(again, () => alertWith([CLOSED]));
  };
  inTurn(refresh);
}
