// Name the dot nearest to the pointer or finger.
const map = document.querySelector(".map svg");
const tip = document.querySelector("#tip");
const dots = [...map.querySelectorAll("circle")];
const REACH = 24; // pixels: about half a fingertip

function hide() {
  map.querySelector(".near")?.classList.remove("near");
  tip.hidden = true;
}

function show(event) {
  const box = map.getBoundingClientRect();
  const [x, y] = [event.clientX - box.left, event.clientY - box.top];
  const distances = dots.map((dot) => Math.hypot(dot.cx.baseVal.value - x, dot.cy.baseVal.value - y));
  const least = Math.min(...distances);
  hide();
  if (least > REACH) return;
  const dot = dots[distances.indexOf(least)];
  dot.classList.add("near");
  tip.firstElementChild.textContent = dot.dataset.id;
  tip.lastElementChild.textContent = dot.parentNode.dataset.name;
  tip.hidden = false;
  // Open towards the middle, so that the tip stays on the map.
  tip.style.left = `${x < box.width / 2 ? x + 12 : x - 12 - tip.offsetWidth}px`;
  tip.style.top = `${y < box.height / 2 ? y + 12 : y - 12 - tip.offsetHeight}px`;
}

map.addEventListener("pointermove", show);
map.addEventListener("pointerdown", show);
map.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
