// Drawing a laid-out picture as SVG. All styling is in attributes, so that a saved picture stands alone.

const { colours, sizes, heads } = data.style;
const MARGIN = 12,
  NARROWEST = 900,
  SAMPLE = 34;
const shortened = (label) =>
  (label.length > sizes.longest ? `${label.slice(0, sizes.longest - 1)}…` : label).replace(/\p{Cc}/gu, " ");

function stroke(corners, [colour, width, dashes, head, tail]) {
  const points = corners.map((point) => [...point]);
  const ends = [
    [0, 1, tail],
    [-1, -2, head],
  ].map(([end, inner, name]) => {
    const [outline, inset] = heads[name],
      [x, y] = points.at(end),
      next = points.at(inner);
    if (!outline.length) return null;
    const way = x > next[0] ? 1 : -1;
    points.at(end)[0] -= way * (inset + sizes.clearance);
    next[0] = way * Math.min(way * next[0], way * points.at(end)[0]);
    const shape = outline.map(([dx, dy]) => [x + way * (dx - sizes.clearance), y + dy]).join(" ");
    return svg("polygon", {
      points: shape,
      fill: name === "circle" ? "white" : colour,
      stroke: colour,
      "stroke-width": 1.3,
    });
  });
  const curves = points.slice(1).map(([x, y], i) => {
    const middle = (points[i][0] + x) / 2;
    return `C${middle},${points[i][1]} ${middle},${y} ${x},${y}`;
  });
  const line = { d: `M${points[0]}${curves.join("")}`, fill: "none" };
  return [
    svg("path", { ...line, class: "reach", stroke: "none", "stroke-width": 11, "pointer-events": "stroke" }),
    svg("path", { ...line, stroke: colour, "stroke-width": width, "stroke-dasharray": dashes.join(" ") || "none" }),
    ends,
  ];
}

const level = (from, to, y) => [
  [from, y],
  [(from + to) / 2, y],
  [to, y],
];
const words = (x, y, text, attributes) =>
  svg("text", { x, y: y + 0.35 * sizes.font, fill: colours.ink, ...attributes }, text);

function frame({ boxed, x, y, width, height }, dark) {
  const fill = boxed ? colours.box : dark ? colours.ink : "white";
  return svg("rect", { x, y, width, height, rx: 6, fill, stroke: boxed ? "none" : colours.ink });
}

function drawShape(shape) {
  const { genes, boxed, columns } = shape,
    dark = !boxed && perturbed.has(genes[0]);
  const cell = (shape.width - 2 * sizes.padding) / columns;
  const top = shape.y + (shape.height - (Math.ceil(genes.length / columns) - 1) * sizes.row) / 2;
  const font = {
    "text-anchor": "middle",
    "font-style": boxed ? "italic" : "normal",
    fill: dark ? "white" : colours.ink,
  };
  const links = genes.map((gene, i) => {
    const [x, y] = [shape.x + sizes.padding + ((i % columns) + 0.5) * cell, top + Math.floor(i / columns) * sizes.row];
    const label = words(x, y, shortened(labels[gene]), font);
    return svg(
      "a",
      { ...selecting({ gene }), "data-gene": gene, "aria-label": labels[gene] },
      !boxed && frame(shape, dark),
      label,
    );
  });
  return [boxed && frame(shape), links];
}

function drawLine(line) {
  const [first] = line.edges,
    target = line.edges.length > 1 ? count(line.edges.length, "gene") : labels[edges.head[first]];
  const title = svg("title", {}, `${labels[edges.tail[first]]} to ${target}: ${callText(first)}`);
  const link = { ...selecting({ edges: line.edges }), "data-edges": line.edges };
  return svg("a", link, title, stroke(line.points, data.looks[edges.look[first]]));
}

function drawLegend(picture, width) {
  const looks = new Set(picture.lines.map((line) => edges.look[line.edges[0]]));
  const swatch = (boxed) => (x, y) => frame({ boxed, x: x + 8, y: y - 8, width: SAMPLE - 8, height: 16 }, true);
  const entries = data.legend
    .filter(([, , codes]) => codes.some((code) => looks.has(code)))
    .map(([text, look]) => [text, (x, y) => stroke(level(x, x + SAMPLE, y), look)]);
  if (picture.shapes.some((shape) => !shape.boxed && perturbed.has(shape.genes[0])))
    entries.push(["perturbed gene", swatch(false)]);
  if (picture.shapes.some((shape) => shape.boxed)) entries.push(["target genes", swatch(true)]);
  let [x, y, right] = [0, picture.height + 38, 0];
  const drawn = entries.map(([text, sample]) => {
    const room = SAMPLE + 30 + 0.46 * sizes.font * text.length;
    if (x + room > width + 20) [x, y] = [0, y + sizes.node];
    const entry = [sample(x, y), words(x + SAMPLE + 6, y, text, { fill: colours.soft })];
    right = Math.max(right, (x += room) - 20);
    return entry;
  });
  return [svg("g", { class: "legend", transform: `translate(${(width - right) / 2})` }, drawn), y + sizes.row / 2];
}

function drawPicture(picture) {
  const inner = Math.max(picture.width, NARROWEST),
    [legend, bottom] = drawLegend(picture, inner);
  const [width, height] = [inner + 2 * MARGIN, bottom + 2 * MARGIN];
  const font = { "font-family": getComputedStyle(document.body).fontFamily, "font-size": sizes.font };
  const fit = `width: 100%; max-width: ${1.15 * width}px; min-width: ${0.55 * width}px`;
  const centred = { transform: `translate(${(inner - picture.width) / 2})` };
  return svg(
    "svg",
    { viewBox: [-MARGIN, -MARGIN, width, height].join(" "), style: fit, ...font },
    svg("g", centred, picture.lines.map(drawLine), picture.shapes.map(drawShape)),
    legend,
  );
}

// Any gene can be asked for, so its neighbourhood is placed here. It is a star, which needs no search for a layout.
function neighbourhood(gene) {
  const all = edgesAt(gene);
  const entering = all.filter((edge) => edges.head[edge] === gene && edges.entering[edge]);
  const leaving = all.filter((edge) => edges.tail[edge] === gene && edges.leaving[edge]);
  const byLabel = (a, b) => labels[edges.head[a]].localeCompare(labels[edges.head[b]], "en");
  const regulons = groupedBy(
    leaving.filter((edge) => !edges.pp[edge]),
    (edge) => edges.look[edge],
  );
  for (const side of [entering, leaving])
    side.sort((a, b) => edges.called[b] - edges.called[a] || edges.look[b] - edges.look[a]);
  const left = entering.map((edge) => sized([edges.tail[edge]], false, [edge]));
  const right = [
    ...leaving.filter((edge) => edges.pp[edge]).map((edge) => sized([edges.head[edge]], false, [edge])),
    ...[...regulons.values()].map((group) =>
      sized(
        group.sort(byLabel).map((edge) => edges.head[edge]),
        true,
        group,
      ),
    ),
  ];
  const centre = sized([gene], false);
  centre.height = Math.max(sizes.node, sizes.port * left.length, 6 * right.length);
  const tall = (column) => column.reduce((sum, shape) => sum + shape.height + 12, -12);
  const height = Math.max(tall(left), tall(right), centre.height);
  let x = 0;
  for (const column of [left, [centre], right].filter((each) => each.length)) {
    const width = Math.max(...column.map((shape) => shape.width));
    let y = (height - tall(column)) / 2;
    for (const shape of column) {
      Object.assign(shape, { x: column === left ? width - shape.width : x, y });
      y += shape.height + 12;
    }
    x += width + 150;
  }
  const port = (column, i) => centre.y + ((i + 0.5) * centre.height) / column.length;
  const middle = (shape) => shape.y + shape.height / 2;
  const joined = (from, y0, to, y1) => [
    [from.x + from.width, y0],
    [from.x + from.width + 2, y0],
    [to.x - sizes.head, y1],
    [to.x, y1],
  ];
  const lines = [
    ...left.map((shape, i) => ({ edges: shape.edges, points: joined(shape, middle(shape), centre, port(left, i)) })),
    ...right.map((shape, i) => ({ edges: shape.edges, points: joined(centre, port(right, i), shape, middle(shape)) })),
  ];
  const shown = entering.length + leaving.length;
  const part =
    shown < all.length ? `the ${shown} best supported of its ${whole(all.length)} edges` : count(shown, "edge");
  return {
    shapes: [...left, centre, ...right],
    lines,
    width: x - 150,
    height,
    caption: `Around ${labels[gene]}: ${part}.`,
  };
}

function sized(genes, boxed, members) {
  const cell = sizes.letter * Math.max(3, ...genes.map((gene) => shortened(labels[gene]).length)) + sizes.padding;
  const columns = Math.min(genes.length, 6),
    height = sizes.node + (Math.ceil(genes.length / columns) - 1) * sizes.row;
  return { genes, boxed, columns, width: columns * cell + 2 * sizes.padding, height, edges: members };
}
