// Brings a still picture to life. The sliders exist only where this runs, so they always move it.
export default async function start(still, compute) {
  const bytesOf = (encoded) => Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
  const packed = new Blob([bytesOf(still.dataset.setup)]).stream();
  const unpacked = packed.pipeThrough(new DecompressionStream("deflate"));
  const { sliders, frames, data, panels } = await new Response(unpacked).json();
  if (!still.parentElement) return; // its event came twice
  const [caption, resume] = [...still.parentElement.children].slice(1);
  const holder = document.createElement("div");
  holder.innerHTML = new TextDecoder().decode(bytesOf(still.src.split(",")[1]));
  const picture = holder.firstChild;
  const layer = picture.lastChild;
  picture.setAttribute("role", "img");
  picture.setAttribute("aria-label", still.alt);
  picture.style.cssText = "display:block;width:100%;height:auto";
  caption.setAttribute("role", "status");

  const inputs = sliders.map(({ label, options, at }) => {
    const row = document.createElement("label");
    row.style.cssText = "display:flex;align-items:center;gap:.8em;max-width:600px;margin:.35em 0";
    row.innerHTML =
      '<span style="flex:0 0 8.5em;text-align:right"></span>' +
      '<input type="range" style="flex:1;min-width:0;accent-color:#0072b2" data-lm-suppress-shortcuts="true">' +
      '<b style="flex:0 0 4em" aria-hidden="true"></b>';
    const input = row.children[1];
    row.firstChild.textContent = label;
    Object.assign(input, { max: options.length - 1, value: at, oninput: draw });
    input.addEventListener("keydown", (event) => {
      if (event.key.startsWith("Arrow")) event.stopPropagation(); // or the notebook moves on
    });
    still.before(row);
    return input;
  });

  function path({ x, y, colour, width, dotted, panel }) {
    const pixel = (value, [low, high, from, to]) =>
      from + ((value - low) / (high - low)) * (to - from);
    const points = (xs, row) =>
      xs.map((each, i) => `${pixel(each, panels[panel][0])} ${pixel(y[row][i], panels[panel][1])}`);
    const lines = x.map((xs, row) => `M${points(xs, row).join(" ")}`).join("");
    const dots = dotted ? 'stroke-dasharray="2 3"' : 'stroke-linejoin="round"';
    return `<path d="${lines}" fill="none" stroke="${colour}" stroke-width="${width}" ${dots}/>`;
  }

  function draw() {
    const values = {};
    let frame = 0;
    sliders.forEach(({ name, options }, n) => {
      const at = inputs[n].valueAsNumber;
      inputs[n].nextSibling.textContent = options[at];
      inputs[n].setAttribute("aria-valuetext", options[at]);
      values[name] = Number(options[at]);
      frame = frame * options.length + at;
    });
    if (frames) {
      [caption.textContent, layer.innerHTML] = frames[frame];
      return;
    }
    const computed = compute(values, data);
    caption.textContent = computed.caption;
    [...layer.children].forEach((panel, n) => {
      panel.innerHTML = computed.lines
        .filter((line) => line.panel === n)
        .map(path)
        .join("");
    });
  }

  draw();
  still.replaceWith(picture);
  resume.remove();
}
