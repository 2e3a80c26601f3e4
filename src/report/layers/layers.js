// Lights the ancestors and the descendants of a picked task. It builds on page/explore.js; `data` lists the arrows.
const edges = [...svg.querySelectorAll(".edge")];
const indexOf = (node) => +node.classList[1].slice(1);

// Nodes are numbered row by row, so one pass in the order of the rows reaches them all.
const spread = (start, from, to) => {
  const reached = new Set([start]);
  for (const index of [...data.keys()].sort((a, b) => (to - from) * (data[a][from] - data[b][from]))) {
    if (!reached.has(data[index][from])) continue;
    reached.add(data[index][to]);
    edges[index].classList.add("lit");
  }
  for (const node of nodes) if (reached.has(indexOf(node))) node.classList.add("lit");
};

figure.addEventListener("pick", ({ detail: node }) => {
  unmark();
  if (!node) return;
  svg.classList.add("tracing");
  node.classList.add("picked");
  spread(indexOf(node), 0, 1);
  spread(indexOf(node), 1, 0);
});
