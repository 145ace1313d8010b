// Implements the canvas calls that the painter uses, and records them as SVG.

const SVG_NAMESPACE = 'http://www.w3.org/2000/svg';

export class SvgSurface {
  fillStyle = '';
  strokeStyle = '';
  lineWidth = 1;
  font = '';
  /** @type {CanvasTextAlign} */
  textAlign = 'left';
  globalAlpha = 1;
  dashes = '';
  path = '';
  ruler = /** @type {CanvasRenderingContext2D} */ (
    document.createElement('canvas').getContext('2d')
  );
  root = document.implementation.createDocument(SVG_NAMESPACE, 'svg').documentElement;

  /**
   * @param {number} width
   * @param {number} height
   * @param {string} paper
   */
  constructor(width, height, paper) {
    for (const [name, value] of Object.entries({
      width,
      height,
      viewBox: `-.5 -.5 ${width} ${height}`,
    })) {
      this.root.setAttribute(name, String(value));
    }
    this.add('rect', { x: -0.5, y: -0.5, width, height, fill: paper });
  }

  /**
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   */
  add(tag, attributes) {
    const added = this.root.appendChild(
      this.root.ownerDocument.createElementNS(SVG_NAMESPACE, tag),
    );
    for (const [name, value] of Object.entries(attributes))
      if (value !== '') added.setAttribute(name, String(value));
    if (this.globalAlpha < 1) added.setAttribute('opacity', String(this.globalAlpha));
    return added;
  }

  beginPath() {
    this.path = '';
  }

  /** @param {...number} point */
  moveTo(...point) {
    this.path += `M${point}`;
  }

  /** @param {...number} point */
  lineTo(...point) {
    this.path += `L${point}`;
  }

  /** @param {...number} points */
  bezierCurveTo(...points) {
    this.path += `C${points.map(Math.round)}`;
  }

  /** @type {import('./paint.js').Surface['roundRect']} */
  roundRect(x, y, width, height, [top, , bottom = top]) {
    this.path +=
      `M${x},${y + top}a${top},${top} 0 0 1 ${top},${-top}H${x + width - top}a${top},${top} 0 0 1 ${top},${top}` +
      `V${y + height - bottom}a${bottom},${bottom} 0 0 1 ${-bottom},${bottom}` +
      `H${x + bottom}a${bottom},${bottom} 0 0 1 ${-bottom},${-bottom}z`;
  }

  /** @param {Iterable<number>} dashes */
  setLineDash(dashes) {
    this.dashes = [...dashes].join(' ');
  }

  fill() {
    this.add('path', { d: this.path, fill: this.fillStyle });
  }

  stroke() {
    this.add('path', {
      d: this.path,
      fill: 'none',
      stroke: this.strokeStyle,
      'stroke-width': this.lineWidth,
      'stroke-dasharray': this.dashes,
    });
  }

  /** @param {string} text */
  measureText(text) {
    this.ruler.font = this.font;
    return this.ruler.measureText(text);
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   */
  fillText(text, x, y) {
    const [, weight, size, family] = /^(bold)? ?(\S+) (.*)$/.exec(this.font) ?? [];
    const anchor = this.textAlign === 'center' ? 'middle' : this.textAlign === 'right' ? 'end' : '';
    this.root.setAttribute('font-family', family);
    const attributes = {
      x: Math.round(x),
      y,
      fill: this.fillStyle,
      'font-size': size,
      'font-weight': weight ?? '',
      'text-anchor': anchor,
    };
    this.add('text', attributes).textContent = text;
  }

  toBlob() {
    return new Blob([new XMLSerializer().serializeToString(this.root)], { type: 'image/svg+xml' });
  }
}
