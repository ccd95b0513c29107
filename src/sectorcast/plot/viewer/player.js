// One event's replay. A track's columns are seconds from the worst moment, NM east, NM north and feet.

const SPEED = 10, AHEAD_S = 60, SLOPE_S = 5, GREY = "#5f6a74";

// East, north and altitude, or NaN where there is no track.
function at({ lines }, time) {
  const [times, ...axes] = lines.find(([times]) => times[0] - 0.1 <= time && time <= times.at(-1) + 0.1) ?? [];
  if (!times) return [NaN, NaN, NaN];
  const n = Math.max(times.slice(0, -1).findLastIndex((one) => one <= time), 0);
  return axes.map((axis) => axis[n] + ((axis[n + 1] - axis[n]) * (time - times[n])) / (times[n + 1] - times[n]));
}

// Change a second, over a few seconds either side, or one side at a track's end.
function slope(value, time) {
  const [before, now, after] = [-SLOPE_S, 0, SLOPE_S].map((shift) => value(time + shift));
  return [(after - before) / 2, after - now, now - before].find(Number.isFinite) / SLOPE_S;
}

// Beside the aircraft's track, on the side that the other aircraft is not.
function labelAwayFrom([otherX, otherY] = [], x, y, east, north) {
  if (Math.abs(north) > Math.abs(east)) return x < otherX ? { anchor: "center_right", dx: -11, dy: 0 } : { anchor: "center_left", dx: 11, dy: 0 };
  return y < otherY ? { anchor: "top_center", dx: 0, dy: 11 } : { anchor: "bottom_center", dx: 0, dy: -11 };
}

async function player(root, content) {
  const $ = (id) => root.getElementById(id), slider = $("time"), colours = [content.colours.a, content.colours.b];
  const plan = await mapChart(content.charts.plan, $("plan")), courses = {};
  for (const name of ["altitude", "lateral", "vertical", "closure"]) {
    courses[name] = await chart(content.charts[name], $(name));
    courses[name].onTap(({ x }) => seek(x));
  }
  let event, scene, timer;
  const gap = (time) => { const [a, b] = scene.pair.map((one) => at(one, time)); return a.map((axis, n) => axis - b[n]); };
  const measures = {
    lateral: (time) => Math.hypot(...gap(time).slice(0, 2)),
    vertical: (time) => Math.abs(gap(time)[2]),
    closure: (time) => -3600 * slope(measures.lateral, time) + 0 * measures.lateral(time),
  };

  function draw() {
    const time = slider.valueAsNumber, [lateral, vertical, closure] = Object.values(measures).map((measure) => measure(time));
    const places = scene.pair.map((one) => at(one, time)), isForeseen = scene.projected && time >= scene.during[0] - 1 && time <= scene.during[1] + 1;
    const aircraft = [...scene.pair, ...scene.traffic].map((one) => {
      const side = scene.pair.indexOf(one), [x, y, feet] = at(one, time), ahead = side < 0 ? 0 : isForeseen ? -time : AHEAD_S;
      const [east, north, climb] = [0, 1, 2].map((axis) => slope((when) => at(one, when)[axis], time));
      const level = `${whole(side < 0 ? Math.round(feet / 25) * 25 : feet)} ft${climb > 5 ? " ↑" : climb < -5 ? " ↓" : ""}`;
      return {
        x, y, to_x: x + east * ahead, to_y: y + north * ahead, angle: Math.atan2(-east, north), colour: colours[side] ?? GREY,
        size: side < 0 ? 12 : 18, label: `${one.name}\n${level}`, ...labelAwayFrom(places[1 - side], x - side / 100, y - side / 100, east, north),
      };
    });
    // Other traffic is named where there is room, and drawn under the pair.
    const nm = plan.perPixel(), crowds = (a, b) => b.label && Math.abs(a.x - b.x) < 85 * nm && Math.abs(a.y - b.y) < 45 * nm;
    aircraft.forEach((one, n) => n > 1 && aircraft.slice(0, n).some((other) => crowds(one, other)) && (one.label = null));
    plan.fill("now", aircraft.filter(({ x }) => isFinite(x)).reverse());
    plan.fill("ring", [{ x: places[0][0], y: places[0][1], radius: scene.minima.lateral }].filter(({ x }) => isFinite(x)));
    for (const course of Object.values(courses)) course.named("cursor").location = time;

    const say = (value, unit, spell = whole) => (isFinite(value) ? `${spell(value)} ${unit}` : "no track");
    $("altitude-now").replaceChildren(...places.flatMap(([, , feet], side) => [" ", element("span", { className: "ab"[side] }, say(feet, "ft"))]));
    $("lateral-now").textContent = say(lateral, "NM", hundredths);
    $("vertical-now").textContent = say(vertical, "ft");
    $("closure-now").textContent = say(closure, "kt") + (isFinite(closure) ? `, ${say(-60 * slope(measures.vertical, time), "ft/min")}` : "");
    $("clock").textContent = `${clock(event.time + time)} (${time > 0 ? "+" : ""}${time} s)`;
    slider.ariaValueText = `${$("clock").textContent}: ${$("lateral-now").textContent}, ${$("vertical-now").textContent}`;
  }

  function playing(isPlaying) {
    clearInterval(timer);
    $("play").textContent = isPlaying ? "Pause" : "Play";
    const [began, from] = [performance.now(), slider.valueAsNumber];
    timer = isPlaying && setInterval(() => {
      slider.value = from + (SPEED * (performance.now() - began)) / 1000;
      if (slider.value === slider.max || !slider.isConnected) playing(false);
      draw();
    }, 1000 / SPEED);
  }

  function seek(time) {
    playing(false);
    slider.value = time;
    draw();
  }

  slider.oninput = () => seek(slider.value);
  $("worst").onclick = () => seek(0);
  $("play").onclick = () => {
    if (!timer && [slider.max, "0"].includes(slider.value)) slider.value = slider.min;
    playing(!timer);
  };
  plan.plot.y_range.properties.end.change.connect(draw);
  plan.focus = () => [0, 1].map((axis) => scene.pair.reduce((sum, one) => sum + at(one, slider.valueAsNumber)[axis] / 2, 0) || 0);

  return function load(...opened) {
    [event, scene] = opened;
    const { pair, traffic, span, during, projected, minima, frame, scale } = scene;
    for (const [drawn, x, y] of [[plan, 1, 2], [courses.altitude, 0, 3]]) {
      const lines = (flights) => flights.flatMap((one, side) => one.lines.map((line) => ({ x: line[x], y: line[y], colour: colours[side] })));
      drawn.fill("traffic", lines(traffic));
      drawn.fill("pair", lines(pair));
      drawn.fill("reports", pair.flatMap(({ reports }, side) =>
        reports[x].map((value, n) => ({ x: value, y: reports[y][n], colour: colours[side], size: reports[x].length > 120 ? 2.5 : 4 }))));
    }
    plan.fill("projected", projected ? [{ x: 0, y: 0 }] : []);
    courses.altitude.fill("projected", projected?.altitudes.map((y) => ({ x: projected.after, y })) ?? []);
    courses.altitude.frame(span, scale);
    Object.assign(slider, { min: Math.ceil(span[0]), max: Math.floor(span[1]) });
    const times = Array.from({ length: slider.max - slider.min + 1 }, (_, n) => n + Number(slider.min));
    for (const [name, measure] of Object.entries(measures)) {
      const course = courses[name], values = times.map(measure), minimum = minima[name] ?? 0;
      course.fill("course", times.map((x, n) => ({ x, y: values[n] })));
      course.fill("minimum", [{ y: minimum }]);
      course.fill("projected", projected && name in minima ? [{ x: 0, y: event[name] }] : []);
      // A distance far beyond its minimum would hide the part that matters.
      const known = values.filter(Number.isFinite), top = Math.max(...known, 1.3 * minimum || 20), low = Math.min(...known, -20);
      course.frame(span, name in minima ? [0, 1.1 * Math.min(top, 4 * minimum)] : [1.15 * low, 1.15 * top]);
    }
    for (const course of Object.values(courses)) course.fill("event", [{ x: during[0], y: during[1] }]);
    const strays = pair.flatMap(({ reports }) => reports[3]).filter((feet) => feet < scale[0] || feet > scale[1]);
    $("strays").textContent = strays.length ? `Reports off the altitude scale: ${strays.length}, as at ${whole(strays[0])} ft.` : "";
    $("projection").hidden = !projected;
    plan.showGround(scene.ground, frame);
    seek(projected ? Math.ceil(during[0]) : 0);
  };
}
