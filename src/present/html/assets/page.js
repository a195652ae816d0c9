"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function make(tag, className, text) {
  return Object.assign(document.createElement(tag), {className, textContent: text});
}

document.documentElement.classList.add("has-script");

for (const button of all("[data-dialog]"))
  button.onclick = () => document.getElementById("dialog-" + button.dataset.dialog).showModal();

// Only the backdrop is the dialog itself.
for (const dialog of all("dialog"))
  dialog.onclick = event => { if (event.target === dialog) dialog.close(); };

// Paper cannot be unfolded.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = all(".finding > details:not([open])");
  unfolded.forEach(details => { details.open = true; });
});
addEventListener("afterprint", () => unfolded.forEach(details => { details.open = false; }));

