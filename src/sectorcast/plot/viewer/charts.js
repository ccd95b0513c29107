// The Bokeh figures of charts.py, and the arithmetic of packing.py undone.

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const json = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  const summed = (changes, step, sum = 0) => changes.map((change) => (sum += change) / step);
  return JSON.parse(json, (_, it) => (it?.changes ? it.changes.map((column, n) => summed(column, it.steps[n])) : it));
}

// Text goes in as text, whatever a callsign holds.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function chart(item, box) {
  const [view] = await Bokeh.embed.embed_item(item, box);
  const plot = view.model, named = (name) => plot.document.get_model_by_name(name);
  view.canvas_view.events_el.tabIndex = -1; // the keys work through the buttons and the slider
  // Rows of named values, where a column that they lack is empty.
  const fill = (name, rows) => {
    const source = named(name);
    source.data = Object.fromEntries(source.columns().map((column) => [column, rows.map((row) => row[column])]));
  };
  const frame = ([left, right], [bottom, top]) => {
    plot.x_range.setv({ start: left, end: right });
    plot.y_range.setv({ start: bottom, end: top });
  };
  return { view, plot, named, fill, frame, onTap: (act) => plot.on_event("tap", act) };
}

// A chart that keeps its shape, zooms, and names the airports that have room. `stretch` is the x that is as long as a y.
async function mapChart(item, box, stretch = 1) {
  const map = await chart(item, box), { view, plot, fill } = map, { x_range, y_range } = plot;
  let home = [0, 0, 1, 1], airports = [], zoomed = 1;
  const look = (x, y, perPixel) => {
    const across = (perPixel * view.frame.bbox.width * stretch) / 2, up = (perPixel * view.frame.bbox.height) / 2;
    if (up > 0 && across > 0 && isFinite(up + across)) map.frame([x - across, x + across], [y - up, y + up]);
  };
  const perPixel = map.perPixel = () => (y_range.end - y_range.start) / view.frame.bbox.height;
  const inSight = ({ x, y }) => x_range.start < x && x < x_range.end && y_range.start < y && y < y_range.end;
  const label = () => fill("airports", airports.filter((one) => one.room > 100 * perPixel() && inSight(one)));
  const zoom = (factor) => {
    const [west, south, east, north] = home, { width, height } = view.frame.bbox;
    zoomed = factor ? zoomed * factor : 1;
    if (factor) look(...(map.focus?.() ?? [(x_range.start + x_range.end) / 2, (y_range.start + y_range.end) / 2]), perPixel() / factor);
    else look((west + east) / 2, (south + north) / 2, Math.max((east - west) / stretch / width, (north - south) / height));
    // A finger scrolls the page, until the map is zoomed.
    map.named("pan").active = zoomed > 1 || matchMedia("(pointer: fine)").matches;
  };
  const buttons = [["+", "Zoom in", 2], ["−", "Zoom out", 0.5], ["⌂", "Show it all", 0]].map(([sign, title, factor]) =>
    element("button", { title, ariaLabel: title, onclick: () => zoom(factor) }, sign));
  box.after(element("div", { className: "zoom" }, ...buttons));
  for (const range of [x_range, y_range]) range.properties.end.change.connect(label);
  for (const side of ["inner_width", "inner_height"]) plot.properties[side].change.connect(() => setTimeout(zoom));

  map.showGround = (ground, bounds) => {
    const polygon = (rings) => ({ x: [rings.map(([x]) => x)], y: [rings.map(([, y]) => y)] });
    fill("sea", [polygon([ground.frame])]);
    fill("land", ground.land.map(polygon));
    for (const name of ["borders", "sector"]) fill(name, ground[name].map(([x, y]) => ({ x, y })));
    const { label: labels, at: [xs, ys], room } = ground.airports;
    airports = labels.map((label, n) => ({ label, x: xs[n], y: ys[n], room: room[n] }));
    home = bounds;
    zoom();
    label();
  };
  return map;
}
