// Lays out a graph from peer_graph.py and writes Graphviz-style JSON for layout_score.py.
// Usage: node peer_layout.mjs dagre|elk|netron GRAPH.json LAYOUT.json
// "netron" is Netron's own fork of dagre; NETRON_SOURCE names the folder that holds it.
import fs from 'node:fs';
import path from 'node:path';
import process from 'node:process';
import { pathToFileURL } from 'node:url';

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{label: string, width: number, height: number}} Box
 * @typedef {{node_gap: number, rank_gap: number, nodes: Box[], edges: [number, number][]}} Graph
 * @typedef {{centres: Point[], routes: Point[][]}} Drawing With y pointing down.
 */

/** @type {Record<string, (graph: Graph) => Promise<Drawing>>} */
const engines = {
  async dagre(graph) {
    const { default: dagre } = await import('@dagrejs/dagre');
    const g = new dagre.graphlib.Graph();
    g.setGraph({ nodesep: graph.node_gap, ranksep: graph.rank_gap });
    graph.nodes.forEach(({ width, height }, i) => g.setNode(`n${i}`, { width, height }));
    graph.edges.forEach(([tail, head]) => g.setEdge(`n${tail}`, `n${head}`, {}));
    dagre.layout(g);
    return {
      centres: graph.nodes.map((_, i) => g.node(`n${i}`)),
      routes: graph.edges.map(([tail, head]) => g.edge(`n${tail}`, `n${head}`).points),
    };
  },

  async elk(graph) {
    /** @type {any} ELK's type declarations do not match its bundled build. */
    const { default: ELK } = await import('elkjs/lib/elk.bundled.js');
    /** @type {{children: (Point & Box)[], edges: {sections: {startPoint: Point, bendPoints?: Point[], endPoint: Point}[]}[]}} */
    const result = await new ELK().layout({
      id: 'root',
      layoutOptions: {
        'elk.algorithm': 'layered',
        'elk.direction': 'DOWN',
        'elk.spacing.nodeNode': graph.node_gap,
        'elk.layered.spacing.nodeNodeBetweenLayers': graph.rank_gap,
      },
      children: graph.nodes.map(({ width, height }, i) => ({ id: `n${i}`, width, height })),
      edges: graph.edges.map(([t, h], i) => ({ id: `e${i}`, sources: [`n${t}`], targets: [`n${h}`] })),
    });
    return {
      centres: result.children.map((n) => ({ x: n.x + n.width / 2, y: n.y + n.height / 2 })),
      routes: result.edges.map(({ sections: [s] }) => [s.startPoint, ...(s.bendPoints ?? []), s.endPoint]),
    };
  },

  async netron(graph) {
    const source = path.join(process.env.NETRON_SOURCE ?? '.', 'dagre.js');
    const dagre = await import(pathToFileURL(source).href);
    const nodes = graph.nodes.map(({ width, height }, i) => ({ v: `n${i}`, width, height, x: 0, y: 0 }));
    const defaults = { minlen: 1, weight: 1, width: 0, height: 0, labeloffset: 10, labelpos: 'r' };
    const edges = graph.edges.map(([t, h]) => ({ v: `n${t}`, w: `n${h}`, points: [], ...defaults }));
    // Netron itself changes to the quicker ranker at this size.
    const ranker = nodes.length > 3000 ? { ranker: 'longest-path' } : {};
    dagre.layout(nodes, edges, { nodesep: graph.node_gap, ranksep: graph.rank_gap, ...ranker }, {});
    return { centres: nodes, routes: edges.map((edge) => edge.points) };
  },
};

/** @param {Point} point */
const pointText = ({ x, y }) => `${x.toFixed(2)},${(-y).toFixed(2)}`;
/** @param {Point[]} points */
const splineText = (points) =>
  [points[0], ...points.slice(1).flatMap((end, i) => [points[i], end, end])].map(pointText).join(' ');

const [engine, input, output] = process.argv.slice(2);
/** @type {Graph} */
const graph = JSON.parse(fs.readFileSync(input, 'utf8'));
const { centres, routes } = await engines[engine](graph);
fs.writeFileSync(output, JSON.stringify({
  objects: graph.nodes.map(({ width, height }, i) => (
    { _gvid: i, pos: pointText(centres[i]), width: width / 72, height: height / 72 })),
  edges: graph.edges.map(([tail, head], i) => ({ tail, head, pos: splineText(routes[i]) })),
}));
