// The memory chart, which src/render/memory draws. Only a page made with --memory has one.

/** @returns {HTMLElement | null} */
export function memoryChart() {
  return document.getElementById('chart');
}

/** @param {import('./viewer.js').Viewer} viewer */
export function followChart(viewer) {
  const chart = memoryChart();
  if (!chart) return;
  chart.onclick = ({ target }) => {
    const link = /** @type {Element} */ (target).closest('[data-node], [data-value]');
    if (!(link instanceof SVGElement)) return;
    const { node, value } = link.dataset;
    viewer.reveal(node === undefined ? viewer.manifest.nodes + Number(value) : Number(node));
  };
  viewer.addEventListener('selection', () => {
    const { subject } = viewer;
    const { nodes } = viewer.manifest;
    const links =
      subject < nodes ? `[data-node="${subject}"]` : `[data-value="${subject - nodes}"]`;
    for (const link of chart.querySelectorAll('.chosen')) link.classList.remove('chosen');
    for (const link of chart.querySelectorAll(links)) link.classList.add('chosen');
  });
}
