// The result, the page's state, and ways to build elements. Names only ever become text nodes.

const readJson = (id) => JSON.parse(document.getElementById(id).textContent);
const data = readJson("data");
const { labels } = data;
const statuses = readJson("statuses").map(([name, total, reason]) => ({ name, total, reason }));
const experiments = data.experiments.map(([name, knockout, genes, gain, signsOnly]) => {
  const label = genes.map((gene) => labels[gene]).join("+") || knockout;
  const named = name === knockout ? { name: "", label } : { name, label: `${label} (${name})` };
  return { genes, gain, signsOnly, knockout, ...named };
});
const perturbed = new Set(experiments.flatMap((experiment) => experiment.genes));
const [edges, effects, paths] = [data.edges, data.effects, data.paths].map(unpack);

function unpack(columns) {
  return Object.fromEntries(
    Object.entries(columns).map(([name, [type, packed]]) => {
      const text = atob(packed);
      const bytes = new Uint8Array(text.length);
      for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
      return [name, new window[type](bytes.buffer)];
    }),
  );
}

function rowsWhere(column, test) {
  const rows = [];
  for (let row = 0; row < column.length; row++) if (test(row)) rows.push(row);
  return rows;
}

function groupedBy(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return groups;
}

const pathStarts = [0];
for (const length of paths.length) pathStarts.push(pathStarts.at(-1) + length);
const stepsOf = (path) => [...paths.edges.subarray(pathStarts[path], pathStarts[path + 1])];
const pathsOf = groupedBy(paths.effect.keys(), (path) => paths.effect[path]);
const submodels = groupedBy(
  rowsWhere(edges.tail, (edge) => edges.submodel[edge]),
  (edge) => edges.submodel[edge],
);
const edgesAt = (gene) => rowsWhere(edges.tail, (edge) => edges.tail[edge] === gene || edges.head[edge] === gene);

function pathsThrough(chosen) {
  const wanted = new Set(chosen);
  const through = rowsWhere(paths.effect, (path) => stepsOf(path).some((edge) => wanted.has(edge)));
  return through.sort((a, b) => paths.probability[b] - paths.probability[a] || paths.length[a] - paths.length[b]);
}

// The address holds the state, so that links, Back and bookmarks work: a picture, and at most one thing selected.
const state = () => new URLSearchParams(location.hash.slice(1));
const address = (selected, view = state().get("view") ?? "core") => `#${new URLSearchParams({ view, ...selected })}`;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// The picture may change after a link is made, so the address is worked out again on the click.
function selecting(selected, view) {
  return {
    href: address(selected, view),
    onclick: (event) => event.currentTarget.setAttribute("href", address(selected, view)),
  };
}

const geneLink = (gene) => html("a", selecting({ gene }), labels[gene]);
const whole = (number) => number.toLocaleString("en");
const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const chance = (percent) => (percent > 99 ? ">0.99" : percent < 1 ? "<0.01" : (percent / 100).toFixed(2));
