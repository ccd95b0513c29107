// The page reads without this. It fits tables and figures to the screen, and unpacks the larger downloads.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const overflows = (box) => box.scrollWidth > box.clientWidth + 1;
  const tables = all(".table:not(#table-key-figures *)"), pictures = all(".picture");
  const TALL_PX = 130; // a row that wraps further than this reads better as a card

  for (const table of tables) {
    const headings = all("th", table).map((cell) => cell.textContent);
    for (const cell of all("td", table)) cell.dataset.heading = headings[cell.cellIndex] ?? "";
  }
  for (const picture of pictures) {
    picture.insertAdjacentHTML("beforebegin", '<div class="cue" hidden><span></span><button></button></div>');
    picture.previousSibling.lastChild.onclick = () => cue(picture, picture.classList.toggle("whole"));
  }

  function cue(picture, isWhole) {
    const [words, button] = picture.previousSibling.children;
    words.textContent = isWhole ? "" : "Scroll sideways for the rest →";
    button.textContent = isWhole ? "Enlarge" : "Show whole";
  }

  let fittedPx;
  function fit() {
    if (fittedPx === (fittedPx = innerWidth)) return; // a phone also resizes when its address bar moves
    for (const box of [...tables, ...pictures]) box.classList.remove("cards", "whole");
    for (const cell of all(".table td[style]")) cell.style.removeProperty("--column");
    const isCramped = (table) => innerWidth < 640 && all("tr", table).some((row) => row.offsetHeight > TALL_PX);
    const wide = tables.filter((table) => overflows(table) || isCramped(table)), scrolling = pictures.filter(overflows);
    for (const table of wide) table.classList.add("cards");
    // A column takes one width in every card, so that all of them wrap alike.
    const widths = wide.flatMap((table) => all("th", table).map((head) => {
      const cells = all(`td:nth-child(${head.cellIndex + 1})`, table);
      return [cells, Math.max(...cells.map((cell) => cell.offsetWidth))];
    }));
    for (const [cells, px] of widths) for (const cell of cells) cell.style.setProperty("--column", `${px + 1}px`);
    for (const picture of pictures) {
      picture.previousSibling.hidden = !scrolling.includes(picture);
      cue(picture, false);
    }
  }
  addEventListener("resize", fit);
  fit();

  document.addEventListener("click", async (click) => {
    if (click.target.closest("nav a")) click.target.closest("nav:popover-open")?.hidePopover();
    const link = click.target.closest('a[download$=".gz"]');
    if (!link || !window.DecompressionStream) return;
    click.preventDefault();
    const packed = (await fetch(link.href)).body, file = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).blob();
    Object.assign(link, { href: URL.createObjectURL(file), download: link.download.slice(0, -".gz".length) }).click();
  });
})();
