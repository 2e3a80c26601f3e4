// Tooltips that show at once, and saving figures.
(() => {
  "use strict";
  const tip = document.getElementById("tip");
  // The hovered shape's <title> is taken out meanwhile, or the browser would show it a second time.
  let hovered = null;

  function leave() {
    hovered?.shape.prepend(hovered.title);
    hovered = null;
    tip.hidden = true;
  }

  function enter(target) {
    leave();
    for (let shape = target; shape instanceof SVGElement; shape = shape.parentNode) {
      const title = shape.querySelector(":scope > title");
      if (title) {
        hovered = { shape, title };
        title.remove();
        tip.textContent = title.textContent;
        tip.hidden = false;
        return;
      }
    }
  }

  function follow({ clientX, clientY }) {
    if (tip.hidden) return;
    const { clientWidth, clientHeight } = document.documentElement;
    const below = clientY + 16 + tip.offsetHeight < clientHeight;
    tip.style.left = `${Math.max(0, Math.min(clientX + 12, clientWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${below ? clientY + 16 : clientY - 8 - tip.offsetHeight}px`;
  }

  function save(button) {
    const svg = new XMLSerializer().serializeToString(button.closest("figure").querySelector("svg"));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    link.download = button.dataset.save;
    link.click();
  }

  for (const type of ["pointermove", "pointerdown"]) {
    document.addEventListener(type, (event) => {
      if (event.target !== hovered?.shape) enter(event.target);
      follow(event);
    });
  }
  document.addEventListener("scroll", leave);
  document.documentElement.addEventListener("pointerleave", leave);
  for (const button of document.querySelectorAll("[data-save]")) button.addEventListener("click", () => save(button));
})();
