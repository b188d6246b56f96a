// Written by memhub. Reads and compiles only the chunks of the program that a command needs, from V8's code cache.
// Parsing all of it takes three times as long as starting Node, and 20 MB.
// usage: start.js PROGRAM ARGUMENTS…
const fs = process.getBuiltinModule('node:fs');
const { Script } = process.getBuiltinModule('node:vm');
[globalThis.memhubStarter] = process.argv.splice(1, 1);
const [, program, command = ''] = process.argv;
// V8 refuses a cache that was made under other flags, and the hub and the Runtime start with one.
const cacheFile = `${program}${process.execArgv.length > 0 ? '.lean' : ''}.cache`;
const CUT = '\n// ---- ';
const SAVE_AFTER_MS = 3000;

// Both files stay open, so an update that replaces them changes nothing for this process.
const source = fs.openSync(program, 'r');
// V8 checks its own version, but of the source only the length.
const { ino, size, mtimeMs } = fs.fstatSync(source);
const key = `${process.version} ${process.arch} ${ino} ${size} ${mtimeMs}`;

function read(file, start, length) {
  const bytes = Buffer.allocUnsafe(length);
  if (fs.readSync(file, bytes, 0, length, start) !== length) throw new Error(`${program} or its cache is cut short.`);
  return bytes;
}

/** The cache holds each part's bytecode, then this index of the parts, then the index's length. */
function openCache() {
  try {
    const file = fs.openSync(cacheFile, 'r');
    const end = fs.fstatSync(file).size - 4;
    const length = Math.min(read(file, end, 4).readUInt32LE(), end);
    const index = JSON.parse(read(file, end - length, length));
    return index.key === key ? { ...index, file } : undefined;
  } catch {
    return undefined;
  }
}

function findParts() {
  let [start, line] = [0, 0];
  return read(source, 0, size)
    .toString('latin1')
    .split(new RegExp(`(?=${CUT})`))
    .map((text) => {
      const part = [start, text.length, line];
      start += text.length;
      line += text.split('\n').length - 1;
      return part;
    });
}

const { file: cache, parts = findParts(), commands = [] } = openCache() ?? {};
const scripts = new Map();
let saving;

function cachedBytecode([, , , start, length]) {
  return length && read(cache, start, length);
}

function saveCache() {
  clearTimeout(saving);
  process.off('exit', saveCache);
  saving = undefined;
  const fresh = `${cacheFile}.${process.pid}`;
  try {
    const file = fs.openSync(fresh, 'w', 0o600);
    let end = 0;
    const placed = parts.map((part, number) => {
      const bytecode = scripts.get(number)?.createCachedData() ?? cachedBytecode(part);
      if (!bytecode) return part;
      fs.writeFileSync(file, bytecode);
      return [...part.slice(0, 3), (end += bytecode.length) - bytecode.length, bytecode.length];
    });
    const index = Buffer.from(`${JSON.stringify({ key, parts: placed, commands })}    `);
    index.writeUInt32LE(index.length - 4, index.length - 4);
    fs.writeFileSync(file, index);
    fs.fsyncSync(file);
    fs.closeSync(file);
    fs.renameSync(fresh, cacheFile);
  } catch {
    // In a sandbox the folder is read-only. On a full disk, part of the file may have been written.
    if (fs.existsSync(fresh)) fs.rmSync(fresh);
  }
}

/** Later, so that the cache also has the functions that V8 compiles only when they are first called. */
function saveCacheLater() {
  if (saving) return;
  saving = setTimeout(saveCache, SAVE_AFTER_MS).unref();
  process.on('exit', saveCache);
}

function evaluate(number) {
  const [start, length, lineOffset] = parts[number];
  const cachedData = cachedBytecode(parts[number]);
  const code = read(source, start, length).toString().replace(/,$/, '');
  const script = new Script(code, { filename: program, lineOffset, cachedData });
  if (!cachedData || script.cachedDataRejected) saveCacheLater();
  scripts.set(number, script);
  return script.runInThisContext();
}

if (['hook', 'mcp', 'run', 'search'].includes(command) && !commands.includes(command)) {
  commands.push(command);
  saveCacheLater();
}
// The first part is the loader, and the second only opens the list of chunks.
evaluate(0)?.((id) => evaluate(id + 2));
