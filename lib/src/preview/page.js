// The page is complete without this script, which adds paging, a filter and an enlarged view.
"use strict";

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addPager(strip) {
  const pager = add(strip.previousElementSibling, "span", { className: "pager" });
  const [back, forward] = [-1, 1].map((direction) =>
    add(pager, "button", {
      textContent: direction < 0 ? "‹" : "›",
      ariaLabel: direction < 0 ? "Previous images" : "Next images",
      onclick: () => strip.scrollBy({ left: direction * strip.clientWidth, behavior: "smooth" }),
    }),
  );
  const update = () => {
    back.disabled = strip.scrollLeft < 1;
    forward.disabled = strip.scrollLeft + strip.clientWidth > strip.scrollWidth - 1;
    pager.hidden = back.disabled && forward.disabled;
  };
  strip.addEventListener("scroll", update, { passive: true });
  new ResizeObserver(update).observe(strip);
}

function addFilter(gallery) {
  const rows = [...gallery.querySelectorAll(".class")];
  if (rows.length < 8) return;
  const filter = add(gallery.querySelector("h2"), "input", {
    type: "search",
    placeholder: "Find a class",
    ariaLabel: "Find a class",
  });
  filter.oninput = () => {
    const wanted = filter.value.toLowerCase();
    for (const row of rows) row.hidden = !row.querySelector("bdi").textContent.toLowerCase().includes(wanted);
    for (const more of gallery.querySelectorAll("details")) more.open = wanted !== "";
  };
}

// The arrow keys step through the pictures of a section, which makes the difference between two duplicates show.
function addViewer() {
  const viewer = add(document.body, "dialog", { onclick: () => viewer.close() });
  let shown = null;
  const show = (picture) => {
    shown = picture;
    viewer.replaceChildren(picture.cloneNode(true));
    add(viewer, "p", { textContent: picture.querySelector("img").alt });
    if (!viewer.open) viewer.showModal();
  };
  for (const picture of document.querySelectorAll("main .picture")) picture.onclick = () => show(picture);
  document.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!viewer.open || !step) return;
    const pictures = [...shown.closest("section").querySelectorAll(".picture")];
    show(pictures[pictures.indexOf(shown) + step] ?? shown);
  });
}

document.querySelectorAll(".strip").forEach(addPager);
document.querySelectorAll("#gallery").forEach(addFilter);
addViewer();
