// Zooming the charts against time, all together. `view` holds the shares of the run at their left and right edges.
(() => {
  "use strict";
  const SVG = "http://www.w3.org/2000/svg";
  // Browsers keep coordinates in 32 bits, so bars would jump about in a narrower view.
  const NARROWEST = 1 / 4096;
  const DRAG_PIXELS = 4;
  let view = [0, 1];

  function element(name, attributes, text = "") {
    const made = document.createElementNS(SVG, name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.textContent = text;
    return made;
  }

  const box = (shape) => ["x", "y", "width", "height"].map((key) => Number(shape.getAttribute(key)));

  function ticks(from, to) {
    const rough = (to - from) / 9;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= 0.8 * rough) ?? 10);
    const digits = Math.max(0, -Math.floor(Math.log10(step * 1.001)));
    const format = { minimumFractionDigits: digits, maximumFractionDigits: digits, useGrouping: to >= 1e4 };
    const first = Math.max(0, Math.ceil(from / step));
    const values = Array.from({ length: Math.floor(to / step + 1e-6) - first + 1 }, (_, i) => (first + i) * step);
    return values.map((value) => [value, value.toLocaleString("en-US", format)]);
  }

  class Chart {
    constructor(frame) {
      this.frame = frame;
      this.svg = frame.ownerSVGElement;
      [this.left, this.top, this.width, this.height] = box(frame);
      this.named = [...frame.querySelectorAll("[data-name]")].map((bar) => [bar.dataset.name, ...box(bar)]);
      const ends = [...frame.querySelectorAll(".arrow")].flatMap((line) => [line.x1, line.x2]);
      this.arrowEnds = ends.map((end) => [end, end.baseVal.value]);
      this.addButtons();
      this.listen();
    }

    // Where a share of the run is now, and back.
    x = (share) => this.left + ((share - view[0]) / (view[1] - view[0])) * this.width;
    share = (x) => view[0] + ((x - this.left) / this.width) * (view[1] - view[0]);

    pointer({ clientX }) {
      const { x } = new DOMPoint(clientX, 0).matrixTransform(this.svg.getScreenCTM().inverse());
      return Math.min(Math.max(x, this.left), this.left + this.width);
    }

    draw() {
      const scale = 1 / (view[1] - view[0]);
      const shift = this.x(0) - scale * this.left;
      const marks = this.frame.querySelector(".marks");
      marks.setAttribute("transform", `matrix(${scale} 0 0 1 ${shift} 0)`);
      // Some programs that read a saved chart ignore `vector-effect`, which would keep strokes thin by itself.
      marks.setAttribute("stroke-width", 1 / scale);
      for (const [end, x] of this.arrowEnds) end.baseVal.value = shift + scale * x;
      this.drawAxis();
      this.drawNames((x) => Math.min(Math.max(shift + scale * x, this.left), this.left + this.width));
      for (const button of this.whenZoomed) button.disabled = scale === 1;
    }

    drawAxis() {
      const end = Number(this.frame.dataset.end);
      const bottom = this.top + this.height;
      const parts = ticks(view[0] * end, view[1] * end).flatMap(([value, label]) => {
        const x = this.x(value / end);
        return [
          element("line", { x1: x, x2: x, y1: bottom, y2: bottom + 4, class: "rule muted" }),
          element("line", { x1: x, x2: x, y1: this.top, y2: bottom, class: "rule faint" }),
          element("text", { x, y: bottom + 18, class: "middle muted" }, label),
        ];
      });
      this.svg.querySelector(".x-axis").replaceChildren(...parts);
    }

    drawNames(place) {
      const names = this.named.flatMap(([name, x, y, width, height]) => {
        const [left, right] = [place(x), place(x + width)];
        const attributes = { x: (left + right) / 2, y: y + height / 2 + 3.5, class: "middle small" };
        return 6 * name.length + 4 <= right - left ? [element("text", attributes, name)] : [];
      });
      this.frame.querySelector(".captions").replaceChildren(...names);
    }

    addButtons() {
      const save = this.svg.closest("figure").querySelector("[data-save]");
      const add = (text, title, action) => {
        const button = Object.assign(document.createElement("button"), { textContent: text, title, onclick: action });
        save.before(button);
        return button;
      };
      add("+", "Zoom in", () => zoom(0.5));
      this.whenZoomed = [
        add("−", "Zoom out", () => zoom(2)),
        add("←", "Earlier", () => pan(-0.5)),
        add("→", "Later", () => pan(0.5)),
        add("Reset", "Show the whole run", () => show(0, 1)),
      ];
      for (const button of this.whenZoomed) button.disabled = true;
    }

    listen() {
      this.svg.classList.add("zoomable");
      this.svg.addEventListener("dblclick", () => show(0, 1));
      this.svg.addEventListener("pointerdown", (event) => event.button === 0 && this.select(this.pointer(event)));
      this.svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    }

    // A plain turn of the wheel still scrolls the page.
    wheel(event) {
      if (event.ctrlKey || event.metaKey) {
        zoom(2 ** Math.min(Math.max(event.deltaY / 100, -1), 1), this.share(this.pointer(event)));
      } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        pan((event.deltaX || event.deltaY) / this.width);
      } else {
        return;
      }
      event.preventDefault();
    }

    select(start) {
      const band = element("rect", { y: this.top, height: this.height, class: "band selection" });
      const dragging = new AbortController();
      const on = (type, listener) => document.addEventListener(type, listener, { signal: dragging.signal });
      const stop = () => {
        dragging.abort();
        band.remove();
      };
      this.svg.append(band);
      on("pointermove", (event) => {
        band.setAttribute("x", Math.min(start, this.pointer(event)));
        band.setAttribute("width", Math.abs(start - this.pointer(event)));
      });
      on("pointercancel", stop);
      on("pointerup", (event) => {
        stop();
        const [left, right] = [start, this.pointer(event)].sort((a, b) => a - b);
        if (right - left >= DRAG_PIXELS) show(this.share(left), this.share(right));
      });
    }
  }

  function show(from, to) {
    const span = Math.min(Math.max(to - from, NARROWEST), 1);
    const start = Math.min(Math.max((from + to - span) / 2, 0), 1 - span);
    view = [start, start + span];
    for (const chart of charts) chart.draw();
  }

  function zoom(factor, centre = (view[0] + view[1]) / 2) {
    const allowed = Math.max(factor, NARROWEST / (view[1] - view[0]));
    show(...view.map((edge) => centre + (edge - centre) * allowed));
  }

  function pan(widths) {
    show(...view.map((edge) => edge + widths * (view[1] - view[0])));
  }

  const charts = [...document.querySelectorAll(".timeline")].map((frame) => new Chart(frame));
})();
