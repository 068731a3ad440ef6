// The code that depends on Streamlit's front end. It is joined into one module with browser.js and app.js.

const frame = () => new Promise(requestAnimationFrame);
const scroller = () => one('[data-testid="stMain"]');

// Streamlit's "not running" does not mean that it has finished: it says so also while a request is
// on its way, and between a run and the rerun that this asks for. So `answered` records which of
// its numbered requests was last answered in full.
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
  app.setState({}, () => (answered = request)); // React calls this once the answer is on the page
};

const isAnswered = () =>
  answered === app.rerunEpoch && !app.widgetMgr.hasPendingFlush() && app.state.scriptRunState === "notRunning";

const isDrawn = () =>
  isAnswered() && !one('[data-testid="stSkeleton"], .stPlotlyChart:not(:has(.main-svg))');

// Returns whether nothing more will happen until the visitor acts. tools/browser.py waits for that.
window.isRotcoreIdle = () =>
  isDrawn() && !returningTo && !tending && isCurrent(server.heard) && !one('[data-testid="stFileChipIconSpinner"]');

// Opens an address without a reload. Streamlit follows Back and Forward, so a history entry is enough.
function go(address) {
  const url = new URL(address, location.href);
  if (url.href === location.href) return;
  const isNewScreen = url.pathname !== location.pathname;
  addEntry(url);
  dispatchEvent(new PopStateEvent("popstate"));
  if (isNewScreen) scroller()?.scrollTo(0, 0);
}

// A browser restores only the window's scrolling, and Streamlit scrolls an element. So each
// history entry gets a name, under which its scroll position is kept in `places`.
const pushState = history.pushState.bind(history), replaceState = history.replaceState.bind(history);
const places = new Map();
let entry, returningTo;

function nameEntry() {
  entry = history.state?.entry ?? random();
  replaceState({ entry }, "");
}
nameEntry();
history.replaceState = (_, title, url) => replaceState({ entry }, title, url);

// The position is recorded at every scroll, because on Back Streamlit empties the screen before
// this script hears of it.
const notePlace = () => returningTo || places.set(entry, scroller()?.scrollTop);
document.addEventListener("scroll", notePlace, { capture: true, passive: true });

function addEntry(url) {
  notePlace();
  returningTo = undefined;
  pushState({}, "", url);
  nameEntry();
  notePlace();
}

// The screen comes back piece by piece, so the position is set again until all of it is there.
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

// Sends the typed text by leaving its box. Resolves when the server has answered, or `isOver()` is true.
async function sendText(isOver) {
  typedIn.blur();
  typedIn = undefined;
  do await frame();
  while (!isAnswered() && !isOver());
}

// Streamlit adds a history entry whenever the app writes the address. But some addresses are only
// passed through, while they wait for their defaults, their components' new numbers, a cleaned
// model's private id or a training. Back would lead forward again from those, so they are replaced.
history.pushState = (state, title, url) => {
  // The app never changes the screen itself, so this is a late answer from one that has been left.
  if (new URL(url, location.href).pathname !== location.pathname) return;
  const now = new URLSearchParams(location.search);
  const isSettled = now.has("rows") || ["words", "dims", "threshold"].every((name) => now.has(name));
  const isBeingSealed = ["model", "a", "b"].some((name) =>
    now.get(name)?.startsWith("erased:") && new URL(url, location.href).searchParams.get(name)?.startsWith("cleaned:"));
  const isPassing = now.has("training") || now.has("was") || isBeingSealed || !isSettled;
  if (isPassing || new URL(url, location.href).href === location.href) history.replaceState(state, title, url);
  else addEntry(url);
};

// A clicked choice gives up the focus, or it would take the arrow keys from the stepper.
document.addEventListener("click", (event) => {
  if (event.detail && event.target.closest('[role="radiogroup"], [role="tablist"]')) {
    setTimeout(() => document.activeElement?.blur());
  }
}, true);

// Streamlit draws a changed figure from scratch, so small changes go to its own copy of Plotly.
const relayout = (plot, changes) => window.Plotly.relayout(plot, changes);

// The icon is set here, because from Python it makes Streamlit import its image libraries at the start.
const icon = one('link[rel~="icon"]');
if (icon) icon.href = `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 32 32'%3E
  %3Ccircle cx='9' cy='23' r='8' fill='%233583c9'/%3E%3Ccircle cx='23' cy='9' r='8' fill='%23dd7a1c'/%3E%3C/svg%3E`;

export default function ({ data, setTriggerValue }) {
  answer(JSON.parse(new TextDecoder().decode(data)), (message) => setTriggerValue("told", message));
}
