// Zooming marks the boxes from the root to the chosen one. The style sheet does the rest.
for (const flame of all(".flame")) {
  const readout = flame.nextElementSibling;

  flame.onpointerover = ({target}) => {
    if (target.dataset.time)
      readout.replaceChildren(make("b", "", target.textContent), ": " + target.dataset.time);
  };
  flame.addEventListener("focusin", flame.onpointerover);
  flame.onclick = ({target}) => {
    if (!target.dataset.time)
      return;
    all(".chosen, .narrowed", flame).forEach(box => box.classList.remove("chosen", "narrowed"));
    for (let box = target.parentNode; flame.contains(box); box = box.parentNode.parentNode) {
      box.classList.add("chosen");
      box.parentNode.classList.add("narrowed");
    }
  };
}

