// The list and the map of events, which show the same rows.

const MARKS = { loss: ["plus", 13, "✚"], conflict: ["triangle", 10, "▲"], passing: ["circle", 6, "●"] };
const fixed = (digits) => Intl.NumberFormat("en-GB", { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative" }).format;
const utc = (options, { format } = Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options })) => (seconds) => format(1000 * seconds);
const whole = fixed(0), hundredths = fixed(2);
const clock = utc({ timeStyle: "medium" }), day = utc({ day: "numeric", month: "short" }), date = utc({ dateStyle: "long" });

async function eventList(root, content, open) {
  const $ = (id) => root.getElementById(id), body = root.querySelector("tbody"), { events, colours } = content;
  const { ground, flights, frame, stretch } = content.map, middle = (frame[0] + frame[2]) / 2;
  const map = await mapChart(content.charts.map, $("map"), stretch);
  let shown = [], current, by = "rank", order = 1;

  for (const event of events) {
    const cell = (main, under = "") => element("td", { title: `${main} ${under}` }, main, element("small", {}, under));
    const kind = cell(event.name, [event.alert, event.counted ? "" : "not counted"].filter(Boolean).join(", "));
    kind.prepend(element("span", { className: `mark ${event.kind}`, ariaHidden: "true" }, `${MARKS[event.kind][2]} `));
    event.row = element("tr", { tabIndex: -1, onclick: () => open(event.rank, "nearest") },
      cell(`${event.rank}`), cell(event.pair, event.place), kind,
      cell(clock(event.time), day(event.time)),
      cell(hundredths(event.lateral)), cell(whole(event.vertical)));
    event.x -= 360 * Math.round((event.x - middle) / 360);
    event.words = [event.pair, event.place, event.alert, event.facts.Addresses].join(" ").toLowerCase();
  }

  function refresh() {
    const show = $("show").value, words = $("search").value.toLowerCase().trim().split(/\s+/);
    const isShown = (event) => ({ all: true, encounters: event.leads })[show] ?? (event.kind === show || event[show]);
    const isRank = (event) => words.join() === `${event.rank}`;
    const isFound = (event) => words.every((word) => event.words.includes(word));
    shown = events.filter((event) => isRank(event) || (isShown(event) && isFound(event) && (event.counted || !$("counted").checked)));
    shown.sort((a, b) => isRank(b) - isRank(a) || order * ((a[by] > b[by]) - (a[by] < b[by])) || a.rank - b.rank);
    body.replaceChildren(...shown.map((event) => event.row));
    $("list").scrollTop = 0;
    $("count").textContent = `${whole(shown.length)} ${show === "encounters" ? "encounter" : "event"}${shown.length === 1 ? "" : "s"}`;
    map.fill("events", shown.toSorted((a, b) => MARKS[a.kind][1] - MARKS[b.kind][1]).map((event) => ({
      ...event, colour: colours[event.kind], marker: MARKS[event.kind][0], size: MARKS[event.kind][1],
      alpha: event.counted ? 0.9 : 0.4, tip: `${event.rank}. ${event.name}: ${event.pair}`,
    })));
    mark(current);
  }

  // An event that is not listed is marked by another of its pair's, if that is.
  const listedFor = (event) => (shown.includes(event) ? event : shown.find(({ rank }) => event?.related.includes(rank)));
  const beside = (step) => shown[shown.indexOf(listedFor(current)) + step];

  function mark(event) {
    const own = listedFor((current = event));
    for (const { row } of events) Object.assign(row, { ariaCurrent: row === own?.row, tabIndex: row === (own ?? shown[0])?.row ? 0 : -1 });
    map.fill("chosen", event ? [event] : []);
    [$("previous").disabled, $("next").disabled] = [!beside(-1), !beside(1)];
  }

  function reveal(event) {
    mark(event);
    const row = listedFor(event)?.row, list = $("list");
    if (row) list.scrollTop = Math.min(Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight), row.offsetTop - 34);
  }

  for (const id of ["search", "show", "counted"]) $(id).oninput = refresh;
  for (const head of root.querySelectorAll("th")) head.onclick = () => {
    [by, order] = [head.dataset.by, head.dataset.by === by ? -order : 1];
    for (const other of head.parentNode.children) other.ariaSort = other === head ? (order > 0 ? "ascending" : "descending") : null;
    refresh();
  };
  $("previous").onclick = () => open(beside(-1).rank);
  $("next").onclick = () => open(beside(1).rank);
  body.onkeydown = (key) => {
    const here = shown.findIndex(({ row }) => row === key.target);
    const to = shown[{ ArrowUp: here - 1, ArrowDown: here + 1, Home: 0, End: shown.length - 1, Enter: here }[key.key]];
    if (!to) return;
    key.preventDefault();
    to.row.focus({ preventScroll: true });
    open(to.rank, key.key === "Enter" && "start");
  };
  map.onTap(({ sx, sy }) => {
    const { x_scale, y_scale } = map.view.frame;
    const away = (event) => Math.hypot(x_scale.compute(event.x) - sx, y_scale.compute(event.y) - sy);
    const [nearest] = shown.filter((event) => away(event) < 16).sort((a, b) => away(a) - away(b));
    if (nearest) open(nearest.rank);
  });
  map.focus = () => current && [current.x, current.y];
  map.showGround(ground, frame);
  map.fill("flights", flights.map(([x, y]) => ({ x, y })));
  refresh();
  return { reveal };
}
