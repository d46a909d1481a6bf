"use strict";
// Names reach the page only as text nodes. The drawing's ops, wires and groups are in the order of the data.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const [canvas, drawing, scene, map, search] = ["canvas", "drawing", "scene", "map", "search"].map(byId);
const [ops, wires, groups] = [".op", ".wire", ".group"].map(kind => [...drawing.querySelectorAll(kind)]);
const named = new Map(data.ops.map((op, index) => [op.name, index]));
const MOST_MATCHES = 30, READABLE = 0.55, DISTANT = 0.4;
let overlay, chosen = null, matches = [], nextMatch = 0;

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.filter(child => child));
  return element;
}

function row(left, right, onclick, below) {
  const cells = [make("span", "", left), make("span", "quiet", right), below && make("small", "", below)];
  return Object.assign(make(onclick ? "button" : "div", "row", ...cells), { onclick });
}

const opRow = (index, figure) => row(data.ops[index].name, figure, () => visit(index));
const headed = (heading, rows) => (rows.length ? [make("h3", "", heading), ...rows] : []);

// Pan and zoom. The window's top left corner is at (x, y) in the drawing.

const camera = { x: 0, y: 0, scale: 1 };
const boxOf = rect => ["x", "y", "width", "height"].map(side => rect[side].baseVal.value);
const whole = boxOf(groups[0]);

function opBox(index) {
  const { e, f } = ops[index].transform.baseVal[0].matrix, [x, y, width, height] = boxOf(ops[index].children[1]);
  return [e + x, f + y, width, height];
}

function union(boxes) {
  const [x, y] = [0, 1].map(axis => Math.min(...boxes.map(box => box[axis])));
  const [right, bottom] = [0, 1].map(axis => Math.max(...boxes.map(box => box[axis] + box[axis + 2])));
  return [x, y, right - x, bottom - y];
}

function moveTo(x, y, scale) {
  // Restyling is slow on a large drawing, so the scale that styles see moves in steps.
  const stepped = scale >= 1 ? 1 : 2 ** (Math.round(2 * Math.log2(scale)) / 2);
  drawing.style.setProperty("--scale", stepped);
  drawing.classList.toggle("distant", scale < DISTANT);
  Object.assign(camera, { x, y, scale });
  scene.setAttribute("transform", `scale(${scale}) translate(${-x} ${-y})`);
  const [width, height] = [canvas.clientWidth / scale, canvas.clientHeight / scale];
  Object.entries({ x, y, width, height }).forEach(([side, value]) => map.lastChild.setAttribute(side, value));
  map.style.display = x <= 0 && y <= 0 && x + width >= whole[2] && y + height >= whole[3] ? "none" : "";
}

const centre = (x, y, scale) => moveTo(x - canvas.clientWidth / scale / 2, y - canvas.clientHeight / scale / 2, scale);
const scaleFor = ([, , width, height]) => Math.min(1.25, (canvas.clientWidth - 30) / width, (canvas.clientHeight - 30) / height);
const fit = box => centre(box[0] + box[2] / 2, box[1] + box[3] / 2, scaleFor(box));

// Shows a box whole if its names can then be read, and otherwise its top.
function read(box) {
  if (scaleFor(box) >= READABLE) return fit(box);
  const scale = Math.max(0.7, Math.min(0.9, scaleFor([0, 0, box[2], 1])));
  centre(box[0] + box[2] / 2, box[1] + (canvas.clientHeight / 2 - 15) / scale, scale);
}

function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(4, Math.max(scaleFor(whole) / 2, camera.scale * factor));
  const shift = 1 / camera.scale - 1 / scale;
  moveTo(camera.x + x * shift, camera.y + y * shift, scale);
}

const pan = (x, y) => moveTo(camera.x + x / camera.scale, camera.y + y / camera.scale, camera.scale);

function drag(element, onMove, onClick) {
  element.addEventListener("pointerdown", down => {
    let last = down, hasMoved = false;
    const move = event => {
      hasMoved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 3;
      onMove(event, last);
      last = event;
    };
    addEventListener("pointermove", move);
    addEventListener("pointerup", () => (removeEventListener("pointermove", move), hasMoved || onClick(down)), { once: true });
  });
}

function setUpCamera() {
  drawing.removeAttribute("viewBox");
  const frame = document.createElementNS(map.namespaceURI, "rect");
  frame.classList.add("window");
  map.append(...groups.map(group => group.cloneNode()), frame);
  const scale = Math.min(110 / whole[2], (0.7 * canvas.clientHeight) / whole[3]);
  map.setAttribute("viewBox", whole.join(" "));
  Object.assign(map.style, { width: `${Math.max(24, whole[2] * scale)}px`, height: `${whole[3] * scale}px` });
  const jump = event => {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
    centre(point.x, point.y, camera.scale);
  };
  drag(map, jump, jump);
  const pick = event => choose(event.target.closest(".op") ? ops.indexOf(event.target.closest(".op")) : null);
  drag(drawing, (event, last) => pan(last.clientX - event.clientX, last.clientY - event.clientY), pick);
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    const corner = canvas.getBoundingClientRect(), amount = event.deltaY * (event.deltaMode ? 30 : 1);
    zoom(Math.exp(-amount / (event.ctrlKey ? 100 : 500)), event.clientX - corner.left, event.clientY - corner.top);
  }, { passive: false });
  const keys = {
    "+": (byId("zoom-in").onclick = () => zoom(1.4)),
    "-": (byId("zoom-out").onclick = () => zoom(1 / 1.4)),
    "0": (byId("fit").onclick = () => fit(whole)),
    "/": () => search.focus(),
    Escape: () => choose(null),
    ArrowUp: () => pan(0, -80),
    ArrowDown: () => pan(0, 80),
    ArrowLeft: () => pan(-80, 0),
    ArrowRight: () => pan(80, 0),
  };
  addEventListener("keydown", event => {
    if (event.target === search || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
  addEventListener("resize", () => pan(0, 0));
}

// Choosing an op.

function choose(index) {
  chosen = index;
  ops.forEach((op, other) => op.classList.toggle("chosen", other === index));
  wires.forEach((wire, at) => wire.classList.toggle("chosen", data.wires[at].from === index || data.wires[at].to === index));
  byId("details").hidden = index === null;
  if (index === null) return;
  const op = data.ops[index], traffic = data.overlays.find(({ theme }) => theme === "stalls").wires;
  const channels = (near, far, side, arrow) => data.wires.flatMap((wire, at) => {
    const text = `${wire.ports[side]} ${arrow} ${data.ops[wire[far]].name}`;
    return wire[near] === index ? [row(text, wire.ports[2], () => visit(wire[far]), traffic[at]?.figure)] : [];
  });
  byId("details").replaceChildren(
    make("h2", "", op.name),
    make("p", "quiet", `${op.kind} in ${data.groups[op.group].title}`),
    ...op.code.flatMap(([heading, code]) => [make("h3", "", heading), ...(code ? [make("pre", "", code)] : [])]),
    ...headed("Figures", op.figures.map(([what, figure]) => row(what, figure))),
    ...headed("Operands", channels("to", "from", 1, "←")),
    ...headed("Results", channels("from", "to", 0, "→")),
  );
  document.querySelector("aside").scrollTop = 0;
}

function visit(index) {
  const [x, y, width, height] = opBox(index);
  choose(index);
  centre(x + width / 2, y + height / 2, Math.max(camera.scale, 1));
}

// Search. An exact name comes first, and Enter steps through the matches.

search.oninput = () => {
  const query = search.value.toLowerCase(), name = index => data.ops[index].name.toLowerCase();
  matches = query ? [...ops.keys()].filter(index => name(index).includes(query)) : [];
  const rank = index => (data.ops[index].name === search.value ? -2 : name(index) === query ? -1 : name(index).indexOf(query));
  matches.sort((a, b) => rank(a) - rank(b));
  nextMatch = 0;
  const found = new Set(matches);
  ops.forEach((op, index) => op.classList.toggle("found", found.has(index)));
  byId("matches").hidden = !query;
  byId("matches").replaceChildren(
    make("h3", "", matches.length === 1 ? "1 match" : `${matches.length} matches`),
    ...matches.slice(0, MOST_MATCHES).map(index => opRow(index, data.ops[index].kind)),
  );
};

search.onkeydown = event => {
  if (event.key === "Enter" && matches.length) visit(matches[nextMatch++ % matches.length]);
};

// Overlays.

// A line of a report, in which each `name` of an op leads to that op.
function paragraph(line) {
  const [, indent, ring, text] = line.match(/^( *)(> )?(.*)$/s);
  const parts = text.split(/`([^`]*)`/).map((part, at) => {
    if (at % 2 === 0) return part;
    const index = named.get(part);
    return index === undefined ? make("code", "", part) : Object.assign(make("code", "name", part), { onclick: () => visit(index) });
  });
  return make("p", ring ? "step ring" : indent ? "step" : "", ...parts);
}

function show(index) {
  overlay = data.overlays[index];
  [...byId("overlays").children].forEach((button, other) => button.setAttribute("aria-pressed", other === index));
  const painted = overlay.missing ? data.overlays[0] : overlay;
  painted.ops.forEach((paint, at) => {
    const [, rect, , figure] = ops[at].children;
    rect.setAttribute("fill", paint.fill);
    figure.textContent = paint.figure;
    ops[at].classList.toggle("marked", paint.is_marked);
  });
  painted.wires.forEach((stroke, at) => {
    Object.assign(wires[at].style, { stroke: stroke.colour, strokeWidth: stroke.width });
    wires[at].classList.toggle("marked", stroke.is_marked);
  });
  const swatch = ([background, meaning]) => {
    const patch = make("i", "");
    patch.style.background = background;
    return make("span", "", patch, meaning);
  };
  const lines = overlay.missing ? [`No figures yet: ${overlay.missing}.`] : overlay.summary;
  byId("summary").replaceChildren(
    ...lines.map(paragraph),
    make("div", "key", ...overlay.key.map(swatch)),
    make("p", "quiet", overlay.legend ?? "Dashed channels carry no data. Choose an op to see its channels to a memory."),
    ...headed("Where to look", overlay.ranking.map(at => opRow(at, overlay.ops[at].figure))),
  );
}

// Brings into view what the overlay marks or, if it marks nothing, the group of its worst op.
function frameOverlay() {
  const marked = [...ops.keys()].filter(index => overlay.ops[index]?.is_marked), [worst] = overlay.ranking;
  if (worst === undefined) return;
  const [x, y, width, height] = marked.length ? union(marked.map(opBox)) : boxOf(groups[data.ops[worst].group]);
  const box = [x - 60, y - 60, width + 120, height + 120], [opX, opY] = opBox(worst);
  if (scaleFor(whole) >= READABLE) fit(whole);
  else if (scaleFor(box) >= DISTANT) fit(box);
  else centre(opX, opY, READABLE);
}

function outline(parent, depth) {
  const inside = [...data.groups.keys()].filter(index => index > 0 && data.groups[index].parent === parent);
  inside.sort((a, b) => boxOf(groups[a])[1] - boxOf(groups[b])[1]);
  return inside.flatMap(index => {
    const group = data.groups[index], line = row(group.title, group.note || `${group.ops} ops`, () => read(boxOf(groups[index])));
    Object.assign(line.style, { paddingLeft: `${4 + 10 * Math.min(depth, 8)}px`, color: group.class === "loop" ? "#1f5aa8" : "" });
    return [line, ...outline(index, depth + 1)];
  });
}

byId("overlays").append(...data.overlays.map(({ theme, missing }, index) => {
  const onclick = () => (show(index), chosen === null ? frameOverlay() : null);
  return Object.assign(make("button", missing ? "missing" : "", theme), { onclick, id: `show-${theme}` });
}));
byId("outline").append(...headed("Loops and blocks", outline(0, 0)));
setUpCamera();
show(data.shown);
read(whole);
frameOverlay();
