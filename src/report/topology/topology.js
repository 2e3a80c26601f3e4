// Finds hosts inside folded nodes, and lights the route between two picked nodes. It builds on page/explore.js.
const { hidden, edges, routes } = data;
const caption = figure.querySelector("figcaption");
const invitation = caption.textContent;

// Four significant digits with an SI prefix, as gridloom prints them.
const quantity = (value, unit) => {
  const steps = value > 0 ? Math.floor(Math.log10(value * 1.00005) / 3) : 0;
  const step = Math.max(unit === "s" ? -3 : 0, Math.min(unit === "s" ? 0 : 6, steps));
  return `${+(value / 1000 ** step).toPrecision(4)} ${"num kMGTPE"[step + 3].trim()}${unit}`;
};

// The text may begin or end within a name, but holds any number of it in full.
const isInSeries = (text, [prefix, suffix, range]) => {
  const holds = (number) => `${prefix}${number}${suffix}`.toLowerCase().includes(text);
  if (!range) return holds("");
  const typed = (text.match(/\d+/g) ?? []).flatMap((digits) => [...digits].map((_, at) => +digits.slice(at)));
  return holds("\n") || typed.some((number) => number >= range[0] && number <= range[1] && holds(number));
};
matchers.push((element, text) => hidden[nodes.indexOf(element)]?.some((series) => isInSeries(text, series)));

const linksBetween = (from, to) => {
  const { back, link, ends } = routes.trees[from];
  const links = [];
  for (let step = ends[to]; step > 0; step -= back[step - 1]) links.push(routes.links[link[step - 1]]);
  return ends[to] < 0 ? null : links.reverse();
};

const light = (from, to, links) => {
  const lit = new Set([`n${from}`, `n${to}`, ...links.map((link) => link[3]).filter(Boolean)]);
  edges.forEach(([one, other], index) => lit.has(`e${index}`) && lit.add(`n${one}`).add(`n${other}`));
  edges.forEach(([one, other, isFree], index) => isFree && lit.has(`n${one}`) && lit.has(`n${other}`) && lit.add(`e${index}`));
  for (const name of lit) svg.querySelector(`.${name}`).classList.add("lit");
  svg.classList.add("tracing");
};

const describe = (from, to, links) => {
  const ends = `${routes.trees[from].hosts[0]} → ${routes.trees[to].hosts[from === to ? 1 : 0]}`;
  if (!links) return `${ends}: no route`;
  const extra = routes.trees[from].extra.find(([node]) => node === to)?.[1] ?? 0;
  const figures = [`latency ${quantity(links.reduce((sum, link) => sum + link[2], extra), "s")}`];
  if (links.length > 0) figures.push(`bandwidth ${quantity(Math.min(...links.map((link) => link[1])), "B/s")}`);
  const lines = [`${ends}: ${figures.join(", ")}`, links.map((link) => link[0]).join(" → ")];
  if (hidden[from].length + hidden[to].length > 0) lines.push("One host stands for each folded node; `gridloom route` takes any.");
  return lines.join("\n");
};

let first = null;
figure.addEventListener("pick", ({ detail: element }) => {
  const index = nodes.indexOf(element);
  if (!routes || (element && !routes.trees[index])) return;
  if (first === null || !element) {
    unmark();
    first = element ? index : null;
    caption.textContent = element ? `From ${routes.trees[index].hosts[0]}. Now click the receiver.` : invitation;
  } else {
    const links = linksBetween(first, index);
    light(first, index, links ?? []);
    caption.textContent = describe(first, index, links);
    first = null;
  }
  element?.classList.add("picked");
});
