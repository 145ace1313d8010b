// Reads what src/render/page/chunk.h packs.
import { element } from './dom.js';

const FLOAT = new Float32Array(1);
const FLOAT_BITS = new Uint32Array(FLOAT.buffer);

export class RecordReader {
  /**
   * @param {Uint8Array} bytes
   * @param {number} at
   * @param {string[]} strings
   * @param {number} nextString
   */
  constructor(bytes, at = 0, strings = [], nextString = 0) {
    this.bytes = bytes;
    this.at = at;
    this.strings = strings;
    this.nextString = nextString;
  }

  /** A varint (LEB128). */
  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte >= 128)) return value;
    }
  }

  /** -1 for none. */
  index() {
    return this.number() - 1;
  }

  /** A delta-encoded number. @param {number} previous */
  delta(previous) {
    const zigzag = this.number();
    return (previous + ((zigzag >>> 1) ^ -(zigzag & 1))) | 0;
  }

  /** A float, or NaN for none. */
  float() {
    FLOAT_BITS[0] = this.index();
    return FLOAT[0];
  }

  text() {
    const known = this.number();
    return this.strings[known === 0 ? this.nextString++ : known - 1];
  }

  /**
   * @template T
   * @param {(index: number) => T} read
   * @param {number} [count] By default, the next number.
   */
  list(read, count = this.number()) {
    /** @type {T[]} */
    const items = [];
    for (let index = 0; index < count; index++) items.push(read(index));
    return items;
  }
}

export class Chunk {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    const reader = new RecordReader(bytes);
    const length = reader.number();
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    this.strings = decoder.decode(bytes.subarray(reader.at, (reader.at += length))).split('\0');
    this.size = reader.number();
    this.starts = new Uint32Array(2 * this.size);
    for (let i = 0; i < this.starts.length; i++) {
      this.starts[i] = reader.number() + (i < 2 ? 0 : this.starts[i - 2]);
    }
    this.numbers = bytes.subarray(reader.at);
  }

  /** @param {number} index */
  record(index) {
    const { numbers, starts, strings } = this;
    return new RecordReader(numbers, starts[2 * index], strings, starts[2 * index + 1]);
  }
}

/** @param {string} name */
export async function unpack(name) {
  const binary = atob(element(name).textContent ?? '');
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < packed.length; i++) packed[i] = binary.charCodeAt(i);
  const { readable, writable } = new DecompressionStream('deflate');
  const writer = writable.getWriter();
  const [plain] = await Promise.all([
    new Response(readable).arrayBuffer(),
    writer.write(packed),
    writer.close(),
  ]);
  return new Chunk(new Uint8Array(plain));
}

/** @typedef {{header: string, border: string, title: string, isDashed: boolean}} Colours */

/**
 * @typedef {object} Colouring
 * @property {string} name
 * @property {string} title Of the legend, unless the colours need none.
 * @property {string} [total] Only a series has one.
 * @property {number} [whole] The total as a number, or 0 if there are no shares of it.
 * @property {(Colours & {label: string})[]} legend
 * @property {string[]} notes
 */

/**
 * A subject is a number: nodes come first, then values, and last the whole model.
 * @typedef {object} Manifest
 * @property {string} prefix Of the names of its chunks.
 * @property {number} nodes
 * @property {number} fallbacks
 * @property {number} whole
 * @property {boolean} isDiff
 * @property {number} detailsPerChunk
 * @property {number} focus
 * @property {number} mainScene
 * @property {{name: string, hasPlumbing: boolean}[]} scenes
 * @property {{message: string, subject: number, isCulprit: boolean}[]} diagnostics
 * @property {Colours[]} palette
 * @property {Colouring[]} colourings
 * @property {number} firstColouring The one that the page opens with.
 */

/**
 * @param {string} prefix
 * @returns {Promise<Manifest>}
 */
export async function readManifest(prefix) {
  return { prefix, ...JSON.parse((await unpack(`${prefix}manifest`)).record(0).text()) };
}
