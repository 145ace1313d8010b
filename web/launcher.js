// Takes the files that are dropped, has worker.js run the command on them, and shows its page.

/** @typedef {{name: string, data: File}} Dropped `name` is the path from what was dropped. */
/** @typedef {{output?: string, message?: string, isDone?: boolean, page?: Blob}} Report */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @param {string} id */
function unpacked(id) {
  const binary = atob(element(id).textContent ?? '');
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')),
  ).arrayBuffer();
}

const compiled = unpacked('packed-command').then((bytes) => WebAssembly.compile(bytes));
const workerAddress = unpacked('packed-worker').then((bytes) =>
  URL.createObjectURL(new Blob([bytes], { type: 'text/javascript' })),
);

/** @type {Dropped[]} */
let dropped = [];
/** Ends the run that is under way, if any. */
let stop = () => {};

/** @param {string} line */
function say(line) {
  element('messages').append(`${line}\n`);
  element('messages').hidden = false;
}

/** What is shown always belongs to the last run. @param {Blob} [page] */
function show(page) {
  const link = /** @type {HTMLAnchorElement} */ (element('save'));
  URL.revokeObjectURL(link.href);
  document.querySelector('iframe')?.remove();
  element('welcome').hidden = page !== undefined;
  link.hidden = page === undefined;
  if (!page) return;
  link.href = URL.createObjectURL(page);
  const frame = Object.assign(document.createElement('iframe'), {
    title: 'Viewer',
    src: link.href,
  });
  frame.onload = () => {
    if (document.activeElement !== element('sizes')) frame.focus();
  };
  element('stage').append(frame);
}

function sizeOptions() {
  const sizes =
    field('sizes')
      .value.replace(/\s*=\s*/g, '=')
      .match(/[^\s,]+:\[[^\]]*\]|[^\s,]+/g) ?? [];
  return sizes.map((size) => `${size.endsWith(']') ? '--input-shape' : '--dim'}=${size}`);
}

async function run() {
  const [command, address] = await Promise.all([compiled, workerAddress]);
  stop();
  show();
  element('messages').replaceChildren();
  element('command').replaceChildren();
  for (const id of ['messages', 'swap', 'welcome']) element(id).hidden = true;
  for (const id of ['cancel', 'sizes']) element(id).hidden = false;
  const start = performance.now();
  let work = 'reading';
  const tick = () => {
    element('progress').textContent =
      `${work}, ${Math.floor((performance.now() - start) / 1000)} s`;
  };
  tick();
  const timer = setInterval(tick, 250);
  // Each run has a worker of its own, since ending it is the only way to stop it or free its memory.
  const worker = new Worker(address);
  /** @param {Blob} [page] */
  const end = (page) => {
    stop = () => {};
    worker.onmessage = null;
    worker.terminate();
    clearInterval(timer);
    element('progress').textContent = '';
    element('cancel').hidden = true;
    show(page);
  };
  stop = end;
  worker.onerror = ({ message }) => {
    say(`irlens failed: ${message}`);
    end();
  };
  worker.onmessage = (/** @type {MessageEvent<Report>} */ { data }) => {
    const [, kind, text] = /^(command|progress): (.*)/.exec(data.output ?? '') ?? [];
    if (kind === 'progress') work = text;
    if (kind === 'command' && !element('command').textContent) {
      element('command').textContent = text;
      element('swap').hidden = !text.startsWith('irlens diff');
    }
    if (data.message !== undefined) say(data.message);
    if (data.isDone) end(data.page);
  };
  worker.postMessage({ command, files: dropped, options: sizeOptions() });
}

/** @param {Dropped[]} files */
function openFiles(files) {
  if (files.length === 0) return say('That holds no file.');
  // Two versions of a model often have one name.
  const isTaken = new Set(files.map(({ name }) => name)).size < files.length;
  dropped = files.map(({ name, data }, i) => ({
    name: isTaken ? `${'ab'[i] ?? i}/${name}` : name,
    data,
  }));
  field('sizes').value = '';
  return run();
}

/**
 * @param {FileSystemHandle} handle
 * @returns {Promise<Dropped[]>}
 */
async function filesOfHandle(handle, name = handle.name) {
  if (handle instanceof FileSystemFileHandle) return [{ name, data: await handle.getFile() }];
  const found = [];
  for await (const inner of /** @type {FileSystemDirectoryHandle} */ (handle).values())
    found.push(filesOfHandle(inner, `${name}/${inner.name}`));
  return (await Promise.all(found)).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Dropped[]>}
 */
async function filesOfEntry(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [
      {
        name: entry.fullPath.slice(1),
        data: await new Promise((done, fail) => file.file(done, fail)),
      },
    ];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Dropped[][]} */
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (some.length === 0) return found.flat();
    found.push(...(await Promise.all(some.map(filesOfEntry))));
  }
}

/** @param {DataTransferItem & {getAsFileSystemHandle?: () => Promise<FileSystemHandle>}} item */
function filesOfItem(item) {
  const [entry, data] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (!entry?.isDirectory) return data ? [{ name: data.name, data }] : [];
  // Chromium reads no entries for a page that is a local file, and Firefox has no handles.
  return item.getAsFileSystemHandle?.().then(filesOfHandle) ?? filesOfEntry(entry);
}

// A cover lies over the viewer's frame, which would otherwise get the drop.
addEventListener('dragenter', (event) => {
  element('target').hidden = !event.dataTransfer?.types.includes('Files');
});
addEventListener('message', ({ data }) => {
  if (data === 'files-dragged') element('target').hidden = false;
});
addEventListener('dragover', (event) => event.preventDefault());
element('target').ondragleave = () => (element('target').hidden = true);
addEventListener('drop', async (event) => {
  event.preventDefault();
  element('target').hidden = true;
  const found = [...(event.dataTransfer?.items ?? [])].map(filesOfItem);
  await openFiles((await Promise.all(found)).flat());
});
for (const id of ['files', 'folder']) {
  element(`choose-${id}`).onclick = () => element(id).click();
  element(id).onchange = () => {
    openFiles(
      [...(field(id).files ?? [])].map((data) => ({
        name: data.webkitRelativePath || data.name,
        data,
      })),
    );
    field(id).value = '';
  };
}
element('sizes').onchange = run;
element('swap').onclick = () => {
  dropped.reverse();
  run();
};
element('cancel').onclick = () => {
  stop();
  say('Cancelled.');
};
addEventListener('unhandledrejection', ({ reason }) =>
  say(
    reason instanceof WebAssembly.CompileError
      ? 'This browser lacks 64-bit WebAssembly. Chrome and Edge have it from version 133, and Firefox from 134.'
      : `The files could not be opened: ${reason}`,
  ),
);

// A browser compiles each function at its first call, so a small model goes first, unseen.
Promise.all([compiled, workerAddress, unpacked('packed-sample')]).then(
  ([command, address, bytes]) => {
    const worker = new Worker(address);
    worker.onmessage = (/** @type {MessageEvent<Report>} */ { data }) => {
      if (!data.isDone) return;
      worker.terminate();
      document.body.dataset.compiled = '';
    };
    const files = [{ name: 'sample', data: new File([bytes], 'sample') }];
    worker.postMessage({ command, files, options: [] });
  },
);
