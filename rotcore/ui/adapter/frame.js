// What leans on Streamlit's front end. It is one module with browser.js and app.js.

const frame = () => new Promise(requestAnimationFrame);
const scroller = () => one('[data-testid="stMain"]');

// The page says "not running" also while a request is on its way, and between a run and the rerun
// that it asks for. So this notes which of Streamlit's numbered requests was last answered in full.
const app = (() => {
  let [, fiber] = Object.entries(one(".stApp")).find(([key]) => key.startsWith("__reactFiber"));
  while (!fiber.stateNode?.handleScriptFinished) fiber = fiber.return;
  return fiber.stateNode;
})();
const FINISHED_EARLY_FOR_RERUN = 2;
let answered = app.hasReceivedNewSession ? app.rerunEpoch : null;
const handleScriptFinished = app.handleScriptFinished.bind(app);
app.handleScriptFinished = (status, ...more) => {
  handleScriptFinished(status, ...more);
  const request = app.hasReceivedNewSession && status !== FINISHED_EARLY_FOR_RERUN ? app.rerunEpoch : null;
  app.setState({}, () => (answered = request)); // once what came before it is on the page
};

const isAnswered = () =>
  answered === app.rerunEpoch && !app.widgetMgr.hasPendingFlush() && app.state.scriptRunState === "notRunning";

const isDrawn = () =>
  isAnswered() && !one('[data-testid="stSkeleton"], .stPlotlyChart:not(:has(.main-svg))');

// Whether nothing more will happen unless the visitor does something. tools/browser.py waits for it.
window.isRotcoreIdle = () =>
  isDrawn() && !returningTo && !tending && isCurrent(server.heard) && !one('[data-testid="stFileChipIconSpinner"]');

// Streamlit follows Back and Forward, so a history entry is all that a link needs.
function go(address) {
  const url = new URL(address, location.href);
  if (url.href === location.href) return;
  const isNewScreen = url.pathname !== location.pathname;
  addEntry(url);
  dispatchEvent(new PopStateEvent("popstate"));
  if (isNewScreen) scroller()?.scrollTo(0, 0);
}

// A browser restores only the window's scrolling, and Streamlit scrolls an element. So each
// history entry gets a name, under which its place is kept.
const pushState = history.pushState.bind(history), replaceState = history.replaceState.bind(history);
const places = new Map();
let entry, returningTo;

function nameEntry() {
  entry = history.state?.entry ?? random();
  replaceState({ entry }, "");
}
nameEntry();
history.replaceState = (_, title, url) => replaceState({ entry }, title, url);

// It is noted as it changes, because on Back Streamlit empties the screen before this script hears.
const notePlace = () => returningTo || places.set(entry, scroller()?.scrollTop);
document.addEventListener("scroll", notePlace, { capture: true, passive: true });

function addEntry(url) {
  notePlace();
  returningTo = undefined;
  pushState({}, "", url);
  nameEntry();
  notePlace();
}

// The screen comes back piece by piece, so the place is held until all of it is there.
addEventListener("popstate", async ({ isTrusted }) => {
  if (!isTrusted) return;
  nameEntry();
  const mine = (returningTo = entry);
  for (await frame(); returningTo === mine; await frame()) {
    scroller()?.scrollTo(0, places.get(mine) ?? 0);
    if (isDrawn()) returningTo = undefined;
  }
});
for (const type of ["wheel", "pointerdown", "keydown"]) {
  document.addEventListener(type, () => (returningTo = undefined), { capture: true, passive: true });
}

// Community Cloud serves the app in a frame, under /~/+/.
const publicAddress = (address) => address.replace("/~/+/", "/");

const isOurs = (element) => element.closest(".stHtml");

let typedIn;
document.addEventListener("input", ({ target }) => (typedIn = target.closest('[class*="st-key-setting-"]') && target));
const hasUnsentText = () => typedIn === document.activeElement;

// Resolves when the server has answered the text, or the wait `isOver` for another reason.
async function sendText(isOver) {
  typedIn.blur();
  typedIn = undefined;
  do await frame();
  while (!isAnswered() && !isOver());
}

// Streamlit adds a history entry whenever the app writes the address. Back must not stop at one
// that was only waiting for its defaults, its new numbers or a training, since it would lead
// forward again.
history.pushState = (state, title, url) => {
  const now = new URLSearchParams(location.search);
  const isSettled = now.has("rows") || ["words", "dims", "threshold"].every((name) => now.has(name));
  const isBeingSealed = ["model", "a", "b"].some((name) =>
    now.get(name)?.startsWith("erased:") && new URL(url, location.href).searchParams.get(name)?.startsWith("cleaned:"));
  const isPassing = now.has("training") || now.has("was") || isBeingSealed || !isSettled;
  const isSameScreen = new URL(url, location.href).pathname === location.pathname;
  if (isSameScreen && (isPassing || new URL(url, location.href).href === location.href)) history.replaceState(state, title, url);
  else addEntry(url);
};

// A choice made with the pointer would keep the focus, and with it the arrow keys.
document.addEventListener("click", (event) => {
  if (event.detail && event.target.closest('[role="radiogroup"], [role="tablist"]')) {
    setTimeout(() => document.activeElement?.blur());
  }
}, true);

// Streamlit draws a changed figure from scratch, so small changes go to its own copy of Plotly.
const relayout = (plot, changes) => window.Plotly.relayout(plot, changes);

// Set from Python, an icon makes Streamlit import its image libraries before the first word.
const icon = one('link[rel~="icon"]');
if (icon) icon.href = `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 32 32'%3E
  %3Ccircle cx='9' cy='23' r='8' fill='%233583c9'/%3E%3Ccircle cx='23' cy='9' r='8' fill='%23dd7a1c'/%3E%3C/svg%3E`;

export default function ({ data, setTriggerValue }) {
  answer(JSON.parse(new TextDecoder().decode(data)), (message) => setTriggerValue("told", message));
}
