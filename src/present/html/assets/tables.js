// Tables sort by what their cells show, and long ones start folded.
{
  const ROWS_SHOWN = 16;
  const UNITS = {ns: 1, us: 1e3, ms: 1e6, s: 1e9};

  // "+-1.5 ms", "1,204", "12%" or "1.9x"; NaN for words.
  function figureOf(text) {
    const [, digits, unit] = /^(?:\+-|\+)?(-?[\d,.]+) ?(ns|us|ms|s)?/.exec(text) ?? [];
    return parseFloat(digits?.replaceAll(",", "")) * (UNITS[unit] ?? 1);
  }

  function compare(a, b, isFigure, direction) {
    if (!isFigure)
      return direction * a.localeCompare(b, "en", {numeric: true});
    const [left, right] = [figureOf(a), figureOf(b)];
    return isNaN(left) || isNaN(right) ? isNaN(left) - isNaN(right) : direction * (left - right);
  }

  function fold(table) {
    [...table.tBodies].forEach((body, index) => {
      body.hidden = table.classList.contains("folded") && index >= ROWS_SHOWN;
    });
  }

  function sortBy(table, heading) {
    const isFigure = heading.classList.contains("figure");
    const was = heading.getAttribute("aria-sort");
    const descends = was ? was === "ascending" : isFigure;
    const textOf = body => body.rows[0].cells[heading.cellIndex].textContent;

    all("th", table).forEach(other => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
    table.append(...[...table.tBodies].sort(
      (a, b) => compare(textOf(a), textOf(b), isFigure, descends ? -1 : 1)));
    fold(table);
  }

  function offerFolding(table) {
    const button = make("button", "link more", "");

    button.onclick = () => {
      button.textContent = table.classList.toggle("folded")
        ? `Show all ${table.tBodies.length} rows` : "Show fewer";
      fold(table);
    };
    button.click();
    table.parentNode.dataset.rest = `and ${table.tBodies.length - ROWS_SHOWN} more rows`;
    table.parentNode.after(button);
  }

  for (const table of all("table")) {
    for (const heading of all("th", table).filter(cell => cell.textContent.trim())) {
      heading.replaceChildren(make("button", "", heading.textContent.trim()));
      heading.onclick = () => sortBy(table, heading);
    }
    if (table.tBodies.length > ROWS_SHOWN + 4)
      offerFolding(table);
  }
}

