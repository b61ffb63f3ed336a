// The flame graph works without this file. With it, the graph is one stop for Tab, and arrow keys move within it.
"use strict";

const flameBoxes = () => [...document.querySelectorAll("#flame svg a")];
const flameBoxAt = (event) => event.target.closest?.("#flame svg a");

function describeFlameBox(box) {
  if (box) document.querySelector("#flame .about").textContent = box.title;
}

function chooseFlameBox(chosen) {
  if (!chosen) return;
  flameBoxes().forEach((box) => { box.tabIndex = box === chosen ? 0 : -1; });
  describeFlameBox(chosen);
}

function prepareFlame() {
  const boxes = flameBoxes();
  chooseFlameBox(boxes.find((box) => box === document.activeElement) ?? boxes[0]);
  document.querySelector("#flame .keys").hidden = false;
}

// A box's id is its caller's, and then its place among the callees.
function moveInFlame(event) {
  const box = flameBoxAt(event);
  if (!box || event.altKey || event.ctrlKey || event.metaKey) return;
  const row = flameBoxes().filter((other) => other.id.split("-").length === box.id.split("-").length);
  const moves = {
    ArrowLeft: () => row[row.indexOf(box) - 1]?.focus(),
    ArrowRight: () => row[row.indexOf(box) + 1]?.focus(),
    ArrowUp: () => document.getElementById(box.id.replace(/-\d+$/, ""))?.focus(),
    ArrowDown: () => document.getElementById(`${box.id}-0`)?.focus(),
    Escape: () => {
      const caller = document.querySelector("#flame .callers a:last-child");
      caller?.focus();
      caller?.click();
    },
  };
  if (event.key in moves) {
    event.preventDefault();
    moves[event.key]();
  }
}

prepareFlame();
document.addEventListener("htmx:afterSettle", prepareFlame);
document.addEventListener("keydown", moveInFlame);
document.addEventListener("focusin", (event) => chooseFlameBox(flameBoxAt(event)));
document.addEventListener("mouseover", (event) => describeFlameBox(flameBoxAt(event)));
