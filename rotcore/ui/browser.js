// What the visitor's browser keeps: who they are, and their edits to annotations.
//
// Every keystroke is stored here at once, and the server is told soon after. On a person's own
// machine an edit is dropped when the server has saved it. On a shared server it stays.

const one = (selector) => document.querySelector(selector);
const random = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
const TELL_AFTER = 250, TELL_AGAIN_AFTER = 3000, TYPING = 1500;

let server, send, untoldStamp;

// A browser may refuse storage, or be full. Then things last as long as the tab.
const unstored = new Map();
const attempt = (use) => { try { return use(); } catch { return null; } };
const full = (key) => `rotcore/${server.mode}/${key}`;
const get = (key) => unstored.get(key) ?? attempt(() => localStorage.getItem(full(key)));

function set(key, value) {
  unstored.set(key, value);
  attempt(() => (localStorage.setItem(full(key), value), unstored.delete(key)));
}

function remove(key) {
  unstored.delete(key);
  attempt(() => localStorage.removeItem(full(key)));
}

const edit = (key) => attempt(() => JSON.parse(get(key)));

function edits() {
  const stored = (attempt(() => Object.keys(localStorage)) ?? [])
    .filter((key) => key.startsWith(full("")))
    .map((key) => key.slice(full("").length));
  const keys = [...new Set([...stored, ...unstored.keys()])].filter((key) => key.startsWith("edit/"));
  return keys.map(edit).filter((each) => each?.annotation).sort((a, b) => a.time - b.time);
}

// Each edit has a key of its own, so that two tabs never write over each other.
let lastTime = 0;
function write({ model, annotation, replaces }) {
  const before = replaces.flatMap((id) => edit(`edit/${id}`)?.replaces ?? []);
  lastTime = Math.max(Date.now(), lastTime + 0.01);
  const entry = { model, annotation, replaces: server.saves ? [...before, ...replaces] : [], time: lastTime };
  if (server.saves || annotation.name || annotation.text) set(`edit/${annotation.id}`, JSON.stringify(entry));
  for (const id of replaces) remove(`edit/${id}`);
  set("stamp", random());
}

// Whether a server that last heard this stamp knows all that is stored here.
const isCurrent = (heard) => (heard ?? untoldStamp) === (get("stamp") ?? "");

let telling, lastTold = {};
function tell(more = {}) {
  clearTimeout(telling);
  const stamp = get("stamp") ?? "", visitor = get("visitor");
  const isKnown = isCurrent(server.heard) && (server.saves || server.visitor === visitor);
  const isOnItsWay = lastTold.state === stamp + visitor && Date.now() - lastTold.time < TELL_AGAIN_AFTER;
  if (!more.download && (isKnown || isOnItsWay)) return;
  lastTold = { state: stamp + visitor, time: Date.now() };
  send({ stamp, visitor, edits: edits(), written: [...written], ...more });
}

const written = new Set(), downloaded = new Set();

// The server calls this on every change of what it knows.
function answer(data, sender) {
  const isFirst = !server;
  [server, send] = [data, sender];
  if (isFirst) start();
  for (const id of data.saved) remove(`edit/${id}`);
  for (const each of data.outbox.filter(({ annotation }) => !written.has(annotation.id))) {
    written.add(each.annotation.id);
    write(each);
  }
  if (data.download && !downloaded.has(data.download.id)) save(data.download);
  if (!isTyping()) tell();
  fillEditor();
}

function start() {
  // The first release kept the visitor's name in a cookie.
  const earlier = document.cookie.match(/rotcore_visitor=([0-9a-f]{32})/)?.[1];
  // Two new tabs may each store a name. The last stays, and both then tell the server that one.
  if (!server.saves && !/^[0-9a-f]{32}$/.test(get("visitor"))) set("visitor", earlier ?? server.visitor);
  if (!edits().length) untoldStamp = get("stamp") ?? "";
  setInterval(() => document.hidden || isTyping() || (tell(), fillEditor()), 1000);
  document.addEventListener("pointerdown", () => tell(), true);
  addEventListener("storage", ({ key }) => key === full("visitor") && tell());
  addEventListener("popstate", fillEditor);
  addEventListener("pagehide", () => tell());
}

function save({ id, text }) {
  downloaded.add(id);
  const link = Object.assign(document.createElement("a"), { download: "notes.csv" });
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.click();
}

// The request travels with the edits, so the file has all that was typed.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-download]");
  if (button) tell({ download: button.dataset.download || one("[data-editor]").shown.model });
});

let lastTyped = -Infinity;
const isTyping = () => performance.now() - lastTyped < TYPING;
const fields = (editor) => ({ name: editor.querySelector("input"), text: editor.querySelector("textarea") });

document.addEventListener("input", ({ target }) => {
  const editor = target.closest("[data-editor]");
  if (!editor?.shown) return;
  const { name, text } = fields(editor), { shown } = editor;
  const annotation = { ...shown.annotation, name: name.value, text: text.value, id: random() };
  write({ model: shown.model, annotation, replaces: shown.ids });
  shown.ids = [annotation.id];
  lastTyped = performance.now();
  clearTimeout(telling);
  telling = setTimeout(tell, TELL_AFTER);
  fillEditor();
});

// The server draws the editor empty, so that no answer of its can overwrite what is being typed.
function fillEditor() {
  const editor = one("[data-editor]"), drawn = one("[data-annotation]")?.dataset.annotation;
  if (!server || !editor || !drawn) return;
  const next = JSON.parse(drawn), { name, text } = fields(editor);
  const isElsewhere = editor.shown?.place !== next.place;
  if (isElsewhere || (editor.drawn !== drawn && isCurrent(next.heard) && !isTyping())) {
    [editor.drawn, editor.shown] = [drawn, next];
    if (name.value !== next.annotation.name) name.value = next.annotation.name;
    if (text.value !== next.annotation.text) text.value = next.annotation.text;
  }
  // After a step, the editor is the last component's until the server answers.
  const asked = new URLSearchParams(location.search);
  name.disabled = text.disabled = !asked.has("anchor") && Number(asked.get("k")) !== next.k;
  const count = Math.max(next.count, name.value || text.value ? 1 : 0);
  const button = editor.querySelector("[data-download]"), label = `Download ${count} note${count === 1 ? "" : "s"}`;
  button.hidden = !count;
  if (button.textContent !== label) button.textContent = label;
  editor.querySelector("[data-unstored]").hidden = server.saves || !unstored.size;
}
