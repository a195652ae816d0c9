// Draws what timeline.c has written. Times are nanoseconds from the start of the run.
for (const timeline of all(".timeline")) {
  const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const FEWEST_BINS = 24;
  const COLUMN_PX = 2;
  const part = selector => timeline.querySelector(selector);
  const [list, plot, canvas, band] = [".rows", ".plot", "canvas", ".band"].map(part);
  const [start, end, binNs] = ["start", "end", "bin"].map(key => Number(list.dataset[key]));
  const sites = all(".sites li", timeline).map(item => item.textContent);
  const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

  const layers = all("[data-layer]", timeline).map(item => ({
    item,
    label: item.firstChild.textContent,
    color: getComputedStyle(item).getPropertyValue("--color"),
  }));

  // The last layer, where the timeline was dropped, is no part of the stack.
  const stacked = layers.filter(({item}) => !item.matches(".class-dropped"));

  // Running sums, so that a share of any stretch costs the same.
  function sumsOf(digits) {
    const sums = new Float64Array(digits.length + 1);
    for (let i = 0; i < digits.length; i++)
      sums[i + 1] = sums[i] + DIGITS.indexOf(digits[i]) / 63;
    return sums;
  }

  const rows = [...list.children].map(item => ({
    item,
    threads: Number(item.dataset.threads),
    sums: layers.map(layer => item.getAttribute("data-layer-" + layer.item.dataset.layer))
      .map(digits => digits && sumsOf(digits)),
  }));

  function sumUntil(sums, time) {
    const place = clamp((time - start) / binNs, 0, sums.length - 1);
    const bin = Math.min(Math.floor(place), sums.length - 2);
    return sums[bin] + (place - bin) * (sums[bin + 1] - sums[bin]);
  }

  function share(row, layer, from, to) {
    const sums = row.sums[layer];
    return sums ? (sumUntil(sums, to) - sumUntil(sums, from)) * binNs / (to - from) : 0;
  }

  let view = [start, end];
  let marked = null;
  const length = () => view[1] - view[0];
  const placeOf = time => (time - view[0]) / length();
  const percent = fraction => (100 * fraction).toFixed(1) + "%";

  // With as many digits as tell apart two times that are `step` apart.
  function timeText(time, step) {
    const [unit, ns] = [["s", 1e9], ["ms", 1e6], ["us", 1e3]].find(([, ns]) => view[1] >= ns) ??
      ["ns", 1];
    return (time / ns).toFixed(clamp(Math.ceil(Math.log10(ns / step) - 1e-9), 0, 9)) + " " + unit;
  }

  // Layers are stacked from the bottom. The topmost is drawn first, down to the base line.
  function drawRow(context, row, bottom, height, columns) {
    const tops = [new Float32Array(columns)];
    const shareOfColumn = (layer, x) => share(
      row, layer, view[0] + length() * x / columns, view[0] + length() * (x + 1) / columns);

    stacked.forEach((_, layer) => tops.push(
      tops[layer].map((below, x) => Math.min(1, below + shareOfColumn(layer, x)))));
    // Rounding must leave no notches in a row that is full.
    const scales = tops.at(-1).map(top => top > 0.95 ? height / top : height);

    for (let layer = stacked.length - 1; layer >= 0; layer--) {
      if (!row.sums[layer])
        continue;
      context.beginPath();
      context.moveTo(0, bottom);
      tops[layer + 1].forEach((top, x) => {
        context.lineTo(Math.round(canvas.width * x / columns), bottom - top * scales[x]);
        context.lineTo(Math.round(canvas.width * (x + 1) / columns), bottom - top * scales[x]);
      });
      context.lineTo(canvas.width, bottom);
      context.fillStyle = layers[layer].color;
      context.globalCompositeOperation = "destination-out";
      context.fill();
      context.globalCompositeOperation = "source-over";
      context.fill();
    }
    for (let x = 0; layers.length > stacked.length && x < columns; x++) {
      const [left, right] = [x, x + 1].map(edge => Math.round(canvas.width * edge / columns));
      const thickness = Math.ceil(height / 12);

      context.fillStyle = layers.at(-1).color;
      context.globalAlpha = Math.min(shareOfColumn(stacked.length, x), 1);
      context.fillRect(left, bottom - thickness, right - left, thickness);
      context.globalAlpha = 1;
    }
  }

  function drawRows() {
    const context = canvas.getContext("2d");
    const rowPx = Math.round(plot.clientHeight / rows.length * devicePixelRatio);
    const gapPx = Math.ceil(rowPx / 16);

    canvas.width = plot.clientWidth * devicePixelRatio;
    canvas.height = rowPx * rows.length;
    rows.forEach((row, index) => drawRow(context, row, (index + 1) * rowPx, rowPx - gapPx,
                                         Math.ceil(plot.clientWidth / COLUMN_PX)));
  }

  function drawRuler() {
    const least = length() / Math.max(plot.clientWidth / 90, 2);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = Math.max([1, 2, 5, 10].find(factor => factor * power >= least) * power, 1);
    const ticks = [];

    for (let n = Math.ceil(view[0] / step); placeOf(n * step) < 1 - 50 / plot.clientWidth; n++) {
      ticks.push(make("span", "", timeText(n * step, step)));
      ticks.at(-1).style.left = percent(placeOf(n * step));
    }
    part(".ruler").replaceChildren(...ticks);
  }

  // Those that would cover each other stand side by side.
  function drawMarks() {
    const width = 22 / plot.clientWidth;
    let free = 0;

    for (const [mark, place] of all(".marks button", timeline)
      .map(mark => [mark, placeOf((Number(mark.dataset.from) + Number(mark.dataset.to)) / 2)])
      .sort((a, b) => a[1] - b[1])) {
      mark.hidden = place < 0 || place > 1;
      if (mark.hidden)
        continue;
      free = Math.max(place - width / 2, free) + width;
      mark.style.right = percent(Math.max(1 - free, 0));
    }
  }

  function drawBand(stretch) {
    band.hidden = !stretch;
    if (stretch) {
      band.style.left = percent(clamp(placeOf(Math.min(...stretch)), -1, 2));
      band.style.right = percent(1 - clamp(placeOf(Math.max(...stretch)), -1, 2));
    }
  }

  function drawLegend() {
    const times = layers.map((_, layer) => rows.reduce(
      (sum, row) => sum + row.threads * share(row, layer, ...view), 0));
    const total = times.slice(0, stacked.length).reduce((a, b) => a + b, 0) || 1;

    layers.forEach(({item}, layer) => {
      item.querySelector("b").textContent = percent(times[layer] / total);
    });
  }

  function draw() {
    const isClosest = length() <= Math.min(FEWEST_BINS * binNs, end - start) * 1.001;
    const disabled = {in: isClosest, earlier: view[0] <= start, later: view[1] >= end};

    disabled.out = disabled.all = disabled.earlier && disabled.later;
    all("[data-do]", timeline).forEach(button => { button.disabled = disabled[button.dataset.do]; });
    part("output").textContent = view.map(time => timeText(time, length() / 100)).join(" to ") +
      (isClosest ? "; tlogview shows finer detail" : "");
    drawRows();
    drawRuler();
    drawMarks();
    drawBand(marked);
    drawLegend();
  }

  function show(from, to) {
    const ns = Math.min(Math.max(to - from, FEWEST_BINS * binNs), end - start);
    const first = clamp((from + to - ns) / 2, start, end - ns);

    view = [first, first + ns];
    draw();
  }

  function zoom(factor, around = (view[0] + view[1]) / 2) {
    show(...view.map(time => around + (time - around) * factor));
  }

  const pan = part => show(...view.map(time => time + part * length()));
  const COMMANDS = {
    in: () => zoom(1 / 3),
    out: () => zoom(3),
    earlier: () => pan(-0.5),
    later: () => pan(0.5),
    all: () => { marked = null; show(start, end); },
  };
  const KEYS = {"+": "in", "=": "in", "-": "out", ArrowLeft: "earlier", ArrowRight: "later", Home: "all"};

  function timeAt(event) {
    const box = plot.getBoundingClientRect();
    return view[0] + length() * clamp((event.clientX - box.left) / box.width, 0, 1);
  }

  function describe(event) {
    const box = plot.getBoundingClientRect();
    const index = Math.floor((event.clientY - box.top) / box.height * rows.length);
    const row = rows[clamp(index, 0, rows.length - 1)];
    const time = timeAt(event);
    const reach = length() * COLUMN_PX / box.width / 2;
    const bin = Math.floor((Math.min(time, end - 1) - start) / binNs);
    const [high, low] = [...row.item.dataset.sites.slice(2 * bin, 2 * bin + 2)]
      .map(digit => DIGITS.indexOf(digit));
    const site = sites[64 * high + low - 1];
    const shares = stacked.map(({label}, layer) => [label, share(row, layer, time - reach, time + reach)])
      .filter(([, part]) => part >= 0.01).sort((a, b) => b[1] - a[1])
      .map(([label, part]) => `${label} ${Math.round(100 * part)}%`);

    part(".readout").replaceChildren(
      make("b", "", row.item.textContent),
      ` at ${timeText(time, 2 * reach)}: ${shares.join(", ") || "not running"}`,
      share(row, stacked.length, time - reach, time + reach) > 0.5 ? "; from totals" : "",
      site ? "; most at " + site : "");
  }

  let dragged = null;

  plot.onpointerdown = event => {
    if (event.button !== 0)
      return;
    dragged = {x: event.clientX, time: timeAt(event)};
    plot.setPointerCapture(event.pointerId);
    describe(event);
  };
  plot.onpointermove = event => dragged ? drawBand([dragged.time, timeAt(event)]) : describe(event);
  plot.onpointercancel = () => {
    dragged = null;
    drawBand(marked);
  };
  plot.onpointerup = event => {
    if (dragged && Math.abs(event.clientX - dragged.x) > 4)
      show(...[dragged.time, timeAt(event)].sort((a, b) => a - b));
    plot.onpointercancel();
  };
  // The wheel alone scrolls the page. A pinch on a touchpad comes with Ctrl.
  plot.onwheel = event => {
    if (!event.ctrlKey && !event.metaKey)
      return;
    event.preventDefault();
    zoom(2 ** clamp(event.deltaY / 50, -1, 1), timeAt(event));
  };
  plot.onkeydown = event => {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey)
      return;
    event.preventDefault();
    COMMANDS[KEYS[event.key]]();
  };
  for (const button of all("[data-do]", timeline))
    button.onclick = COMMANDS[button.dataset.do];
  for (const button of all("[data-from]")) {
    button.onclick = () => {
      const [from, to] = marked = [Number(button.dataset.from), Number(button.dataset.to)];

      button.closest("dialog")?.close();
      show(from - (to - from), to + (to - from));
      if (!timeline.contains(button))
        timeline.parentNode.scrollIntoView();
    };
  }

  const rowPx = clamp(Math.floor(384 / rows.length), 8, 48);

  timeline.style.setProperty("--row", rowPx + "px");
  rows.forEach(({item}, index) => item.classList.toggle("unnamed", rowPx < 12 && index % 2 === 1));
  new ResizeObserver(draw).observe(plot);
}
