// Runs the command once, on files that it reads in ranges. Emscripten's loader comes before this.
/* global createCommand */

const PAGE = '/page.html';

/** @typedef {{command: WebAssembly.Module, files: {name: string, data: File}[], options: string[]}} Job */

/** @param {Job} job */
async function runCommand({ command, files, options }) {
  // @ts-expect-error The loader defines it.
  const { FS, callMain } = await createCommand({
    print: (/** @type {string} */ output) => postMessage({ output }),
    printErr: (/** @type {string} */ message) => postMessage({ message }),
    /** @type {(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) => void} */
    instantiateWasm: (imports, done) => done(new WebAssembly.Instance(command, imports)),
  });
  FS.mkdir('/dropped');
  FS.mount(FS.filesystems.WORKERFS, { blobs: files }, '/dropped');
  FS.chdir('/dropped');
  const paths = new Set(files.map(({ name }) => name.split('/')[0]));
  callMain(['--dropped', '-o', PAGE, ...options, '--', ...paths]);
  return FS.analyzePath(PAGE).exists
    ? new Blob([FS.readFile(PAGE)], { type: 'text/html' })
    : undefined;
}

onmessage = ({ data }) =>
  runCommand(data).then(
    (page) => postMessage({ isDone: true, page }),
    (error) => postMessage({ isDone: true, message: `irlens failed: ${error?.message ?? error}` }),
  );
