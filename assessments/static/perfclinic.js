// Conveniences only: every page works without this file.
"use strict";

function addCopyButton(block) {
  const frame = Object.assign(document.createElement("div"), { className: "copyable" });
  const button = Object.assign(document.createElement("button"), {
    type: "button", className: "small", textContent: "Copy", ariaLive: "polite",
  });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(block.textContent);
      button.textContent = "Copied";
    } catch {
      // Browsers offer no clipboard over plain HTTP.
      getSelection().selectAllChildren(block);
      button.textContent = "Selected";
    }
    setTimeout(() => { button.textContent = "Copy"; }, 2000);
  });
  block.replaceWith(frame);
  frame.append(block, button);
}

function addCopyButtons() {
  document.querySelectorAll(":not(.copyable) > pre[data-copy]").forEach(addCopyButton);
}

// The server would see through the second click, but a download or a secret shown once would be lost to it.
function ignoreSecondClick(event) {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.type === "submit" && button.form?.method === "post") event.preventDefault();
}

// A menu closes on Escape, and when a click or the focus goes elsewhere.
function closeMenu(event) {
  const menu = document.querySelector(".menu[open]");
  if (!menu) return;
  const isInside = menu.contains(event.target);
  if (event.type === "keydown" ? event.key !== "Escape" : isInside) return;
  menu.open = false;
  if (isInside) menu.querySelector("summary").focus();
}

addCopyButtons();
for (const type of ["click", "focusin", "keydown"]) document.addEventListener(type, closeMenu);
document.addEventListener("click", ignoreSecondClick);
document.addEventListener("htmx:afterSettle", addCopyButtons);
