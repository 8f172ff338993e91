// The page's sections, the search box, and redrawing whenever the address changes.

const find = (selector) => document.querySelector(selector);
let drawnView = null;

function fill(selector, ...children) {
  find(selector).replaceChildren();
  filled(find(selector), {}, children);
}

function showPicture() {
  const asked = state().get("view") ?? "core",
    gene = Number(/^gene-(\d+)$/.exec(asked)?.[1]);
  const view = gene in labels || Object.hasOwn(data.views, asked) ? asked : "core";
  if (view === drawnView) return;
  const picture = data.views[view] ?? neighbourhood(gene),
    isEmpty = !picture.lines.length;
  fill("#picture", !isEmpty && drawPicture(picture));
  fill("#caption", picture.caption, !isEmpty && " Click a gene or an edge for its evidence.");
  find("#save").hidden = isEmpty;
  const names = { core: "Confident core", ...(data.views.whole && { whole: "Whole network" }) };
  names[view] ??= gene in labels ? `Around ${shortened(labels[gene])}` : view.replace("submodel-", "Submodel ");
  fill(
    "#views",
    Object.entries(names).map(([key, name]) =>
      html("a", { href: address({}, key), "aria-current": key === view }, name),
    ),
  );
  if (drawnView) find("#network").scrollIntoView({ block: "nearest" });
  drawnView = view;
}

function lightUp(chosen) {
  const lines = [...document.querySelectorAll("#picture [data-edges]")],
    lit = new Set(chosen);
  const litOf = (line) =>
    line.dataset.edges
      .split(",")
      .map(Number)
      .filter((edge) => lit.has(edge));
  const genes = new Set(lines.flatMap(litOf).flatMap((edge) => [edges.tail[edge], edges.head[edge]]));
  const mark = (element, isLit) => element.setAttribute("class", !genes.size ? "" : isLit ? "lit" : "dim");
  for (const line of lines) mark(line, litOf(line).length);
  for (const node of document.querySelectorAll("#picture [data-gene]"))
    mark(node, genes.has(Number(node.dataset.gene)));
}

function show() {
  const details = selectedDetails(),
    panel = find("#details");
  panel.hidden = !details;
  fill("#details", html("a", { ...selecting({}), class: "close", "aria-label": "Close" }, "×"), details?.content);
  panel.scrollTop = 0;
  fill("#matches");
  showPicture();
  lightUp(details?.lit);
}

function showCalls() {
  const called = rowsWhere(edges.tail, (edge) => edges.called[edge]);
  const columns = ["edge", "type", "call", "present", "sign", "direction", "carried"];
  const intro = called.length
    ? "Every called edge, those that carry the most effects first."
    : "The data decide no sign or direction.";
  filled(find("#calls"), {}, [
    html("p", {}, intro),
    called.length > 0 && edgeTable(called, columns),
    !data.complete.edges &&
      note(`This page holds the ${whole(edges.tail.length)} best supported edges; edges.tsv has all.`),
  ]);
}

function showSubmodels() {
  const columns = [
    ["Submodel", String],
    [
      "Leading edges",
      (number) =>
        submodels
          .get(number)
          .slice(0, 4)
          .map((edge) => [edgeChain(edge), "\u2003\u2003"]),
    ],
    ["Edges", (number) => whole(submodels.get(number).length), true],
  ];
  const numbers = [...submodels.keys()].sort((a, b) => a - b);
  if (numbers.length)
    find("#submodels").append(table(numbers, columns, (submodel) => address({ submodel }, viewOf(submodel)), 6));
}

function showEffects(code) {
  const tab = ({ name, total }, other) =>
    total &&
    html(
      "button",
      { type: "button", "aria-current": other === code, onclick: () => showEffects(other) },
      `${name} ${whole(total)}`,
    );
  fill("#effects nav", statuses.map(tab));
  if (code < 0) return fill("#effects > :last-child", html("p", {}, "The screen has no significant effect."));
  const rows = rowsWhere(effects.gene, (effect) => effects.status[effect] === code),
    { reason, total } = statuses[code];
  const ofPaths = [code === 0 && "best", effects.paths[rows[0]] > 0 && "candidates"];
  return fill(
    "#effects > :last-child",
    html("p", {}, `${reason} The largest changes come first.`),
    effectTable(rows, ["experiment", "gene", "change", "p", ...ofPaths]),
    rows.length < total && note(`This page holds the ${whole(rows.length)} largest; effects.tsv has all.`),
  );
}

// Exact names first, then those that begin with the text, then those that contain it.
function matchingGenes(text) {
  const tests = [(name) => name === text, (name) => name.startsWith(text), (name) => name.includes(text)];
  const names = labels.map((label, gene) => [label.toLowerCase(), data.identifiers[gene].toLowerCase()]);
  return [...new Set(tests.flatMap((test) => rowsWhere(names, (gene) => names[gene].some(test))))].slice(0, 8);
}

function suggest() {
  const text = find("#search input").value.trim().toLowerCase(),
    genes = text ? matchingGenes(text) : [];
  const option = (gene) =>
    html(
      "a",
      selecting({ gene }, `gene-${gene}`),
      labels[gene],
      " ",
      html("span", { class: "note" }, data.identifiers[gene]),
    );
  fill(
    "#matches",
    genes.map(option),
    text && !genes.length && html("span", { class: "note" }, "No such gene in the inputs"),
  );
}

function savePicture() {
  const copy = find("#picture svg").cloneNode(true);
  copy.removeAttribute("style");
  for (const reach of copy.querySelectorAll(".reach")) reach.remove();
  for (const link of copy.querySelectorAll("a")) link.replaceWith(svg("g", {}, ...link.childNodes));
  const file = new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  html("a", { href: URL.createObjectURL(file), download: `knockon-${drawnView}.svg` }).click();
}

find("#search input").oninput = suggest;
find("#search").onsubmit = (event) => {
  event.preventDefault();
  suggest();
  find("#matches a")?.click();
};
find("#matches").onclick = () => setTimeout(fill, 0, "#matches");
find("#save").onclick = savePicture;
find("#picture").onclick = (event) => event.target.closest("a") || (location.hash = address({}));
addEventListener("keydown", (event) => event.key === "Escape" && (location.hash = address({})));
addEventListener("hashchange", show);
showCalls();
showSubmodels();
showEffects(statuses.findIndex((status) => status.total));
show();
