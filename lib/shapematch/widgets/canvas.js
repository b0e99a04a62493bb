// The browser's half of canvas.py: paint the latest frame, report clicks, and say when the picture is out of date.

const CONFIG = { displaylogo: false, typesetMath: false, modeBarButtons: [["toImage", "autoScale2d"]] };
const LINE = 17; // pixels for one more line of a caption
const ruler = document.createElement("canvas").getContext("2d");

async function unpack(model) {
  const library = await model.widget_manager.get_model(model.get("library"));
  const script = new Blob([library.get("gzipped")]).stream().pipeThrough(new DecompressionStream("gzip"));
  await import(URL.createObjectURL(new Blob([await new Response(script).blob()], { type: "text/javascript" })));
  return globalThis.Plotly;
}

const plotly = (model) => (globalThis.shapematchPlotly ??= unpack(model));

function measure(markup, size) {
  ruler.font = `${markup.startsWith("<b>") ? "bold" : ""} ${size}px system-ui, Helvetica, Arial, sans-serif`;
  return ruler.measureText(markup.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, "x")).width;
}

function wrap(markup, size, room) {
  const lines = [];
  for (const word of markup.split(/ (?![^<]*>)/)) {
    if (lines.length && measure(`${lines.at(-1)} ${word}`, size) <= room) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

// Plotly wraps no text. A title shrinks to its room, and a caption takes more lines from the top of its row.
function fitTexts({ annotations = [], margin, width, height, ...axes }) {
  const lowered = {}, titles = [];
  for (const text of annotations) {
    const [, share, axis] = text.name?.match(/^fit (\S+) (\w*)$/) ?? [];
    if (!share) continue;
    const room = share * (width - margin.l - margin.r) - 6, [title, ...caption] = text.text.split("<br>");
    const lines = caption.flatMap((line) => wrap(line, 12, room));
    text.font.size *= Math.max(0.75, Math.min(1, room / measure(title, text.font.size)));
    text.text = [title, ...lines].join("<br>");
    lowered[text.y] = Math.max(lowered[text.y] ?? 0, lines.length - 1);
    if (axis) titles.push([text, lines.length - 1, axes[axis].domain.y ?? axes[axis].domain]);
  }
  for (const [text, added, domain] of titles) {
    text.yshift += LINE * (lowered[text.y] - added);
    domain[1] = text.y -= (LINE * lowered[text.y]) / (height - margin.t - margin.b);
  }
}

async function render({ model, el }) {
  const modelOf = (id) => model.widget_manager.get_model(id);
  const canvas = await modelOf(model.get("canvas")), plot = el.appendChild(document.createElement("div"));
  let shown, waiting, failure, controls = [], painting = Promise.resolve();

  function judge() {
    const moved = controls.some(([control, key, value]) => JSON.stringify(control.get(key)) !== JSON.stringify(value));
    const wait = canvas.comm_live ? "Working…" : "This view has lost its kernel. Run its cell again.";
    const stale = moved || canvas.get("working") || shown?.text !== canvas.get("frame");
    el.dataset.notice = failure ?? (stale ? wait : "");
  }

  async function paint() {
    const Plotly = await plotly(model), text = canvas.get("frame"), width = el.clientWidth;
    waiting = false;
    if (!text || !width || (text === shown?.text && width === shown.width)) return;
    const { data, layout, settings } = JSON.parse(text);
    fitTexts(Object.assign(layout, { width }));
    await Plotly.react(plot, data, layout, CONFIG);
    if (!shown) {
      plot.on("plotly_click", ({ points: [point] }) =>
        canvas.send({ revision: shown.revision, trace: point.curveNumber, index: point.pointNumber }));
    }
    [shown, failure] = [{ text, width, revision: layout.uirevision }, undefined];
    controls = await Promise.all(settings.map(async ([id, ...setting]) => [await modelOf(id), ...setting]));
    for (const [control] of controls) control.off("change", judge).on("change", judge);
  }

  // At most one painting waits, and it takes the newest frame: frames are skipped, never queued.
  function repaint() {
    judge();
    if (waiting) return;
    waiting = true;
    painting = painting.then(paint).catch((error) => {
      [waiting, failure] = [false, `The figure could not be drawn: ${error.message}. Reload the page.`];
    }).then(judge).then(() => new Promise((next) => setTimeout(next))); // lets newer frames arrive
  }

  el.classList.add("shapematch-canvas");
  const sizes = new ResizeObserver(repaint);
  sizes.observe(el);
  canvas.on("change:frame", repaint).on("change:working comm_live_update", judge);
  return () => {
    sizes.disconnect();
    canvas.off(null, repaint).off(null, judge);
    globalThis.Plotly?.purge(plot);
  };
}

// The library unpacks while the kernel makes the first drawing.
export default { initialize: ({ model }) => void plotly(model), render };
