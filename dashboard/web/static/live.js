// Keeps the page current, raises alerts, and says so when it cannot.

import { api, make, refresh, say, sleep } from "./page.js";
import { chime } from "./sound.js";

const SILENCE_MS = 4000; // The server answers within a second.
const QUIET_REFRESH_MS = 1900; // Moves are frequent, and can wait this long.
const SHOWN = 2;
let heardAt = Date.now();

function showConnection() {
  const lost = Date.now() - heardAt > SILENCE_MS;
  document.body.classList.toggle("offline", lost);
  document.getElementById("offline").hidden = !lost;
}

function showNotices(id, notices, rest) {
  const links = notices.slice(0, SHOWN).map(({ link, text }) => make("a", { href: link }, text));
  if (notices.length > SHOWN) links.push(make("a", { href: rest }, say("js.more", notices.length - SHOWN)));
  const box = document.getElementById(id);
  const told = (each) => [...each].map((link) => link.outerHTML).join();
  if (told(box.children) !== told(links)) box.replaceChildren(...links);
}

function show(news) {
  const elsewhere = (notices) => notices.filter(({ link }) => link !== location.pathname);
  showNotices("alerts", elsewhere(news.alerts), "/review?certainty=sure");
  showNotices("unwell", location.pathname === "/" ? [] : elsewhere(news.unwell), "/");
  Object.assign(document.getElementById("waiting"), {
    textContent: news.waiting > 99 ? "99+" : news.waiting,
    hidden: !news.waiting,
  });
  const heard = JSON.parse(sessionStorage.getItem("alerts") ?? "[]");
  const links = news.alerts.map(({ link }) => link);
  if (links.some((link) => !heard.includes(link))) chime();
  sessionStorage.setItem("alerts", JSON.stringify([...new Set([...links, ...heard])].slice(0, 200)));
}

async function follow() {
  let urgent = "";
  let drawn = { stamp: "", urgent: "", at: 0 };
  for (;;) {
    try {
      const news = await api("GET", `/api/live?after=${urgent}`, undefined, SILENCE_MS);
      if ((news.playing_at ?? "") !== document.querySelector(".bar").dataset.playingAt) {
        return location.reload();
      }
      urgent = news.urgent;
      show(news);
      const quiet = news.stamp !== drawn.stamp && Date.now() - drawn.at > QUIET_REFRESH_MS;
      if ((quiet || urgent !== drawn.urgent) && !document.hidden && document.querySelector("[data-live]")) {
        await refresh();
        drawn = { ...news, at: Date.now() };
      }
      heardAt = Date.now();
    } catch {
      urgent = "";
      drawn = { stamp: "", urgent: "", at: 0 }; // Whatever failed to load meanwhile is loaded again.
      await sleep(1000);
    }
    showConnection();
  }
}

// Check at once on waking, or the phone would show a green light from before it slept.
document.addEventListener("visibilitychange", showConnection);
setInterval(showConnection, 1000);
follow();
