// Zoom and search for the figure before this script. A click, or Enter in the search box, sends the figure a `pick`
// event with the node, or with null.
const figure = document.currentScript.previousElementSibling;
const svg = figure.querySelector("svg");
const nodes = [...svg.querySelectorAll(".node")];
// Each says whether a node stands for something whose name holds a text in lower case.
const matchers = [(node, text) => node.dataset.name.toLowerCase().includes(text)];

const unmark = () => {
  for (const marked of svg.querySelectorAll(".lit, .picked")) marked.classList.remove("lit", "picked");
  svg.classList.remove("tracing");
};

{
  const view = svg.viewBox.baseVal;
  const { width, height } = view;
  figure.classList.add("explorable");
  figure.classList.toggle("wide", width > figure.clientWidth);
  svg.style.height = `${Math.max(360, 1.3 * height)}px`;

  const pick = (node) => figure.dispatchEvent(new CustomEvent("pick", { detail: node }));
  const addTool = (name, properties) => {
    const tool = Object.assign(document.createElement(name), properties);
    figure.querySelector("[data-save]").before(tool);
    return tool;
  };

  const count = addTool("output", {});
  const input = addTool("input", { type: "search", placeholder: "Search by name", ariaLabel: "Search by name" });
  const typed = () => input.value.trim().toLowerCase();
  const search = () => {
    const text = typed();
    const matches = (node) => text !== "" && matchers.some((matcher) => matcher(node, text));
    const found = nodes.filter((node) => node.classList.toggle("found", matches(node)));
    svg.classList.toggle("searching", text !== "");
    count.textContent = text === "" ? "" : `${found.length} found`;
    return found;
  };
  input.addEventListener("input", search);
  input.addEventListener("keydown", (event) => {
    const found = event.key === "Enter" ? search() : [];
    if (found.length === 0) return;
    pick(found.find((node) => node.dataset.name.toLowerCase() === typed()) ?? found[0]);
    input.value = "";
    search();
  });

  const pointOf = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const zoom = (factor, { x, y } = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) => {
    const scale = Math.max(width / 200, view.width / factor) / view.width;
    if (view.width * scale >= 0.999 * width) return Object.assign(view, { x: 0, y: 0, width, height });
    const corner = { x: x - (x - view.x) * scale, y: y - (y - view.y) * scale };
    Object.assign(view, corner, { width: view.width * scale, height: view.height * scale });
  };
  for (const [textContent, factor] of [["Zoom in", 1.5], ["Zoom out", 1 / 1.5], ["Fit", 0]]) {
    addTool("button", { textContent }).addEventListener("click", () => zoom(factor));
  }
  const turn = (event) => {
    // With nothing left to zoom out of, the wheel scrolls the page.
    if (event.deltaY > 0 && view.width === width) return;
    event.preventDefault();
    zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, pointOf(event));
  };
  svg.addEventListener("wheel", turn, { passive: false });

  let grip = null;
  svg.addEventListener("pointerdown", (event) => (grip = { at: pointOf(event), start: event, moved: false }));
  svg.addEventListener("pointermove", (event) => {
    if (!grip || !event.buttons) return;
    grip.moved ||= Math.hypot(event.clientX - grip.start.clientX, event.clientY - grip.start.clientY) > 4;
    if (!grip.moved) return;
    const now = pointOf(event);
    Object.assign(view, { x: view.x + grip.at.x - now.x, y: view.y + grip.at.y - now.y });
  });
  svg.addEventListener("click", (event) => {
    if (!grip?.moved) pick(event.target.closest(".node"));
    grip = null;
  });
}
