// Starts the viewer, and opens events from the list, from the address and from any link to #event-RANK.
// A notebook's tables mark their mentions with data-event, which the report's page turns into such links.

async function start(script, packedContent, scenes) {
  const host = script.parentNode.querySelector("div");
  const content = await unpacked(packedContent), root = host.attachShadow({ mode: "open" });
  const $ = (id) => root.getElementById(id), byRank = new Map(content.events.map((event) => [event.rank, event]));
  Bokeh.logger.set_level("warn");
  root.innerHTML = content.markup;
  for (const [name, colour] of Object.entries(content.colours)) host.style.setProperty(`--${name}`, colour);
  for (const label of root.querySelectorAll(".simulated")) label.hidden = !content.simulated;
  $("summary").textContent = content.summary;
  $("note").textContent = content.note;
  // JupyterLab would take these keys for its own shortcuts.
  host.dataset.lmSuppressShortcuts = "true";
  host.addEventListener("keydown", (key) => key.stopPropagation());

  let wanted, parts;

  async function open(rank, scroll) {
    const event = byRank.get((wanted = rank));
    parts ??= Promise.all([player(root, content), eventList(root, content, open)]);
    const [[load, list], scene] = [await parts, await unpacked(scenes[rank])];
    if (wanted !== rank) return;
    list.reveal(event);
    const [a, b] = scene.pair.map(({ name }, side) => element("span", { className: "ab"[side] }, name));
    $("title").replaceChildren(`${rank}. ${event.name}: `, a, " and ", b);
    $("where").textContent = `${date(event.time)}, ${clock(event.time)} UTC, ${event.place}`;
    const fact = (name, ...words) => element("div", {}, element("dt", {}, name), element("dd", {}, ...words));
    const others = event.related.map((other) => element("a", { href: `#event-${other}` }, `${other}. ${byRank.get(other).name}`));
    $("facts").replaceChildren(...Object.entries(event.facts).map((one) => fact(...one)), ...(others.length ? [fact("The same pair", ...others)] : []));
    load(event, scene);
    if (scroll) $("event").scrollIntoView({ block: scroll });
    if (scroll === "start") $("event").focus({ preventScroll: true });
  }

  const rankIn = (address) => [Number(/#event-(\d+)$/.exec(address)?.[1])].find((rank) => byRank.has(rank));
  // In a page the browser follows the link too, so that Back returns to it. JupyterLab must not.
  document.addEventListener("click", (click) => {
    const path = click.composedPath(), link = path.find((node) => node.tagName === "A" || node.dataset?.event);
    const rank = rankIn(link?.getAttribute("href") ?? `#event-${link?.dataset.event}`);
    const viewer = path.find((node) => node.className === "encounter-viewer"), pane = host.closest(".jp-Notebook");
    if (!rank || !host.isConnected || click.ctrlKey || click.metaKey || (viewer && !viewer.contains(host)) || (pane && !path.includes(pane))) return;
    if (pane || viewer) {
      click.preventDefault();
      click.stopImmediatePropagation();
    }
    open(rank, !viewer && "start");
  }, true);
  addEventListener("hashchange", () => rankIn(location.hash) && open(rankIn(location.hash), "start"));
  if (rankIn(location.hash)) open(rankIn(location.hash), "start");
  // Nothing is drawn until it is wanted, so the page opens quickly.
  const onSight = (seen) => seen.some((one) => one.isIntersecting) && !wanted && open(content.events[0].rank);
  new IntersectionObserver(onSight, { rootMargin: "1000px", scrollMargin: "1000px" }).observe(host);
}
