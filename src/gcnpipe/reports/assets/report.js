const find = (selector, within = document) => within.querySelector(selector);
const count = (number) => number.toLocaleString("en");

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

// The ranked list. A row is a `Card` of prediction/cards.py.
function predictions(section) {
  const source = find("script", section);
  const rows = JSON.parse(source.textContent);
  const [search, body, more] = ["input", "tbody", ".more"].map((selector) => find(selector, section));
  const FIRST = 15;
  let [found, limit] = [rows, FIRST];

  function addDetails(cell, [, , , , reasons, degree, neighbours, suggestions]) {
    const rest = degree > neighbours.length ? [`and ${count(degree - neighbours.length)} more`] : [];
    const lists = { Reasons: reasons, Suggestions: suggestions };
    if ("linked" in source.dataset) lists[`Neighbours (${count(degree)})`] = [...neighbours, ...rest];
    const holder = add(cell, "div");
    for (const [title, items] of Object.entries(lists)) {
      if (!items.length && !title.startsWith("N")) continue;
      const part = add(holder, "div");
      add(part, "h3", title);
      const list = add(part, "ul");
      items.forEach((item) => add(list, "li", item));
    }
  }

  function addRow(card, open) {
    const [id, predicted, score, label, reasons] = card;
    const [row, details] = [add(body, "tr"), add(body, "tr", "", "details")];
    const button = add(add(row, "td"), "button", id);
    [predicted, score, label, reasons[0]].forEach((text, place) => add(row, "td", text, place === 1 ? "" : "text"));
    addDetails(Object.assign(add(details, "td"), { colSpan: 5 }), card);
    const show = (shown) => ([details.hidden, button.ariaExpanded] = [!shown, shown]);
    button.onclick = () => show(details.hidden);
    show(open);
  }

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const isExact = (row) => row[0].toLowerCase() === wanted;
    const holds = (row) => [row[0], row[1]].some((text) => text.toLowerCase().includes(wanted));
    found = [...rows.filter(isExact), ...rows.filter((row) => holds(row) && !isExact(row))];
    body.replaceChildren();
    found.slice(0, limit).forEach((row) => addRow(row, isExact(row)));
    more.hidden = found.length <= limit;
    const beyond = rows.length < source.dataset.total ? " on this page" : "";
    find("[role=status]", section).textContent = found.length
      ? `The first ${count(Math.min(limit, found.length))} of ${count(found.length)}${beyond}. Open an ID for more.`
      : `Nothing${beyond} matches.`;
  }

  // As in core/spreadsheet.py, a cell that starts like a formula gets an apostrophe.
  function cell(text) {
    const isFormula = /^(\s*[=+\-@]|[\t\r])/.test(text) && !/^[+-]?\d+(\.\d+)?$/.test(text);
    return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
  }

  find(".download", section).onclick = () => {
    const header = ["id", "predicted", find("th:nth-child(3)", section).textContent, "label", "reasons"];
    const table = [header, ...found.map((row) => [...row.slice(0, 4), row[4].join("; ")])];
    const text = "\ufeff" + table.map((row) => row.map(cell).join(",") + "\n").join("");
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: "listed_predictions.csv" }).click();
  };
  search.oninput = () => ((limit = FIRST), draw());
  more.onclick = () => ((limit *= 4), draw());
  draw();
}

function threshold(section) {
  const { levels, start, parts, ends } = JSON.parse(find("script", section).textContent);
  const [slider, dot] = [find("input", section), find(".chosen circle", section)];
  slider.oninput = () => {
    const step = slider.valueAsNumber;
    const text = `${+levels[step].toPrecision(3)}${step === start ? " (in use)" : ""}`;
    find("output", section).value = slider.ariaValueText = text;
    for (const [name, { cases, caught, alarms }] of Object.entries(parts)) {
      const cells = find(`[data-part=${name}]`, section).cells;
      [caught[step], cases - caught[step], alarms[step]].forEach((n, place) => (cells[place + 1].textContent = count(n)));
    }
    dot.setAttribute("cx", `${Math.min(100, (100 * parts.validation.alarms[step]) / ends[0])}%`);
    dot.setAttribute("cy", `${100 - (100 * parts.validation.caught[step]) / ends[1]}%`);
  };
  slider.oninput();
}

// Name the dot that is nearest to the pointer or finger, or that the arrow keys have reached.
function embedding(section) {
  const [map, tip] = [find("svg", section), find("#tip")];
  const dots = [...map.querySelectorAll("circle")];
  const place = (dot) => [dot.cx.baseVal.value, dot.cy.baseVal.value];
  const REACH = 24; // pixels: about half a fingertip

  function show(dot) {
    find(".near", map)?.classList.remove("near");
    tip.hidden = !dot;
    if (!dot) return;
    dot.classList.add("near");
    tip.firstElementChild.textContent = dot.dataset.id;
    tip.lastElementChild.textContent = dot.parentNode.dataset.name;
    // Open towards the middle, so that the tip stays on the map.
    const [[x, y], box] = [place(dot), map.getBoundingClientRect()];
    tip.style.left = `${x < box.width / 2 ? x + 12 : x - 12 - tip.offsetWidth}px`;
    tip.style.top = `${y < box.height / 2 ? y + 12 : y - 12 - tip.offsetHeight}px`;
  }

  map.onpointermove = map.onpointerdown = (event) => {
    const box = map.getBoundingClientRect();
    const distances = dots.map(place).map(([x, y]) => Math.hypot(x + box.left - event.clientX, y + box.top - event.clientY));
    const least = Math.min(...distances);
    show(least <= REACH && dots[distances.indexOf(least)]);
  };
  map.onpointerleave = (event) => event.pointerType === "mouse" && show();
  map.onblur = () => show();
  map.onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const axis = ["ArrowUp", "ArrowDown"].includes(event.key) ? 1 : 0;
    const ordered = dots.toSorted((a, b) => place(a)[axis] - place(b)[axis]);
    show(ordered.at((ordered.indexOf(find(".near", map)) + step) % dots.length));
  };
}

for (const start of [predictions, threshold, embedding]) {
  const section = document.getElementById(start.name);
  if (section) start(section);
}
