// Measures a running server's page in Chromium: the size of the first load, and the time from each
// keystroke to the frame that shows its results.
//
//     node scripts/measure.js http://127.0.0.1:PORT/ [QUERY...]

import { chromium } from "@playwright/test";

import { launchOptions } from "./chromium.js";

const QUERIES = [
  "kmalloc_array",
  "NewSharedInfromer",
  "ImmutableList",
  "getAnalysisUsage",
  "pod add new",
  "http.Server.Shutdown",
  "out of memory",
];
/** With the wait for results, about the pace of a quick typist. */
const PAUSE_MILLISECONDS = 80;

const [address, ...given] = process.argv.slice(2);
if (!address) throw new Error("Usage: node scripts/measure.js ADDRESS [QUERY...]");

/** In the page: times the next keystroke, from its event to the task after the paint of its results. */
function timeNextKey(query) {
  window.timing = new Promise((resolve) => {
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), { once: true, capture: true });
    const observer = new MutationObserver(() => {
      if (document.querySelector(".results")?.dataset.query !== query) return;
      observer.disconnect();
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => {
          const request = performance
            .getEntriesByType("resource")
            .findLast(({ name }) => name.includes("/search?"));
          resolve({ painted: performance.now() - pressed, server: request.serverTiming[0].duration });
          performance.clearResourceTimings();
        };
        port2.postMessage(0);
      });
    });
    observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-query"] });
  });
}

const browser = await chromium.launch(launchOptions);
const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
const sizes = [];
page.on("requestfinished", (request) => sizes.push(request.sizes()));
await page.goto(address, { waitUntil: "networkidle" });
const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + size.responseBodySize, 0);
console.log(`First load: ${(bytes / 1000).toFixed(1)} kB in ${sizes.length} requests`);
page.removeAllListeners();

const timings = [];
for (const query of given.length ? given : QUERIES) {
  await page.fill("#query", "");
  let typed = "";
  for (const key of query) {
    typed += key;
    // A space changes no query, so nothing is asked or painted.
    if (key !== " ") await page.evaluate(timeNextKey, typed);
    await page.keyboard.type(key);
    if (key !== " ") timings.push(await page.evaluate(() => window.timing));
    await page.waitForTimeout(PAUSE_MILLISECONDS);
  }
}
await browser.close();

for (const [field, label] of [
  ["painted", "Keystroke to painted results"],
  ["server", "Of which searching"],
]) {
  const sorted = timings.map((timing) => timing[field]).sort((a, b) => a - b);
  const at = (share) => `${sorted[Math.floor((sorted.length - 1) * share)].toFixed(0)} ms`;
  console.log(
    `${label}: median ${at(0.5)}, 90th percentile ${at(0.9)}, worst ${at(1)} (${sorted.length} keys)`,
  );
}
