// Links that keep the session, arrow keys, "Copy link", and plots that can be clicked.
(() => {
  if (window.rotcoreIsReady) return;
  window.rotcoreIsReady = true;
  const one = (selector) => document.querySelector(selector);

  // Streamlit follows Back and Forward, so a history entry is all that a link needs.
  function go(address) {
    const url = new URL(address, location.href);
    if (url.href === location.href) return;
    const isNewScreen = url.pathname !== location.pathname;
    history.pushState({}, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
    if (isNewScreen) one('[data-testid="stMain"]')?.scrollTo(0, 0);
  }

  async function copy(link) {
    // Community Cloud serves the app in a frame, under /~/+/.
    const address = link.href.replace("/~/+/", "/");
    try {
      await navigator.clipboard.writeText(address);
      link.classList.add("copied");
      setTimeout(() => link.classList.remove("copied"), 1500);
    } catch {
      prompt("Copy this link", address);
    }
  }

  document.addEventListener("click", (event) => {
    if (event.button || event.metaKey || event.ctrlKey || event.shiftKey) return;
    if (!event.target.closest(".stHtml")) return;
    const rowLink = () => !getSelection().toString() && event.target.closest("tbody")?.querySelector("a.row");
    const link = event.target.closest("a[href]") || rowLink();
    if (!link || link.origin !== location.origin) return;
    event.preventDefault();
    if ("copy" in link.dataset) copy(link);
    else if (link.dataset.step) step(Number(link.dataset.step));
    // A note that was being typed is sent on blur, and must arrive before the page changes.
    else setTimeout(() => go(link.href), wasTyping() ? 250 : 0);
  });

  let lastTyping = -Infinity;
  const wasTyping = () => 500 > performance.now() - lastTyping;
  document.addEventListener("focusout", (event) => {
    if (event.target.matches("input, textarea")) lastTyping = performance.now();
  });

  // A text area is sent only on blur or Ctrl+Enter, so a reload would lose the note being typed.
  let saving;
  document.addEventListener("input", ({ target }) => {
    if (!target.matches(".st-key-notes textarea")) return;
    clearTimeout(saving);
    const send = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true });
    saving = setTimeout(() => target.dispatchEvent(send), 250);
  });

  // Counted from the address, which is ahead of the page when steps come quickly.
  function step(by) {
    const stepper = one("[data-steps]");
    if (!stepper) return;
    const asked = new URLSearchParams(location.search);
    const k = by + Number(asked.has("anchor") ? stepper.dataset.k : (asked.get("k") ?? 0));
    if (0 > k || k >= Number(stepper.dataset.count)) return;
    const address = stepper.dataset.steps.replace("%7Bx%7D", k);
    if (wasTyping()) setTimeout(() => go(address), 250);
    else go(address);
  }

  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isTaken = event.target.closest('input, textarea, [role="radiogroup"], [role="tablist"]');
    if (by && !isTaken && !(event.altKey || event.metaKey || event.ctrlKey || event.shiftKey)) step(by);
  });

  function follow(plot, event) {
    const { x, y } = event.points[0];
    const address = plot.layout.meta.leads_to;
    if (address) go(address.replaceAll("%7Bx%7D", x).replace("%7By%7D", y));
  }

  function mark(plot, k) {
    if (plot.layout.shapes?.find((shape) => shape.name === "mark")?.x0 === k) return;
    const label = { text: ` ${k}`, textposition: "end", textangle: 0, xanchor: "left", yanchor: "top" };
    const line = { color: "#8d929b", width: 1.5 };
    const shape = { name: "mark", type: "line", x0: k, x1: k, y0: 0, y1: 1, yref: "paper", line, label };
    window.Plotly.relayout(plot, { shapes: [shape] });
  }

  function tend() {
    const k = one("[data-steps]")?.dataset.k;
    for (const plot of document.querySelectorAll(".js-plotly-plot")) {
      if (!plot.on || !plot.layout?.meta) continue;
      plot.follow ??= (event) => follow(plot, event);
      plot.removeListener("plotly_click", plot.follow);
      plot.on("plotly_click", plot.follow);
      plot.classList.toggle("leads", Boolean(plot.layout.meta.leads_to));
      if (plot.layout.meta.marked && k) mark(plot, Number(k));
    }
  }

  let tending;
  new MutationObserver(() => {
    clearTimeout(tending); // so that the words are painted first
    tending = setTimeout(tend, 40);
  }).observe(document.body, { childList: true, subtree: true });

  // Set from Python, an icon makes Streamlit import its image libraries before the first word.
  const icon = document.querySelector('link[rel~="icon"]');
  if (icon) icon.href = `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 32 32'%3E
    %3Ccircle cx='9' cy='23' r='8' fill='%233583c9'/%3E%3Ccircle cx='23' cy='9' r='8' fill='%23dd7a1c'/%3E%3C/svg%3E`;

  const visitor = one("[data-visitor]")?.dataset.visitor;
  if (visitor) document.cookie = `rotcore_visitor=${visitor}; path=/; max-age=2592000; samesite=lax`;
})();
