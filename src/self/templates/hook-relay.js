// Written by memhub. Takes a hook to the Runtime where there is no curl; it starts far sooner than the whole program.
// usage: hook-relay.js PROGRAM hook handle HOST
const fs = process.getBuiltinModule('node:fs');
const [program, ...args] = process.argv.slice(2);
const folder = `${process.env.MEMHUB_HOME}/run`;
const cwd = process.cwd();

function handleHere(payload, ...more) {
  const flags = process.versions.deno ? '{{denoFlags}}'.split(' ') : [];
  const options = { cwd, input: payload, stdio: ['pipe', 'inherit', 'ignore'], windowsHide: true };
  process
    .getBuiltinModule('node:child_process')
    .spawnSync(process.execPath, [...flags, program, ...args, ...more], options);
  process.exit(0);
}

function socketPath() {
  if (process.platform !== 'win32') {
    process.chdir(folder);
    return 'hook.sock';
  }
  // Anyone could take a dead Runtime's pipe name, so it counts only while the Runtime holds its lock file.
  const { socket, lock } = JSON.parse(fs.readFileSync(`${folder}/runtime.json`, 'utf8'));
  try {
    fs.closeSync(fs.openSync(`${folder}/lock/${lock}`, 'r'));
  } catch (error) {
    if (error.code === 'EBUSY') return socket;
  }
  throw new Error('The Runtime is not running');
}

function askRuntime(payload) {
  const timeoutMs =
    Number(process.env.MEMHUB_HOOK_TIMEOUT_MS) || Number(fs.readFileSync(`${folder}/hook-timeout`, 'utf8'));
  setTimeout(() => handleHere(payload, '--timed-out'), timeoutMs - process.uptime() * 1000).unref();
  const variables = '{{variables}}'.split(' ').map((name) => `${name}=${process.env[name] ?? ''}`);
  const body = Buffer.concat([Buffer.from(`${[cwd, ...variables].join('\0')}\0\0`), payload]);
  const socket = process.getBuiltinModule('node:net').connect(socketPath());
  socket.write(`POST /hook/${args[2]} HTTP/1.0\r\ncontent-length: ${body.length}\r\n\r\n`);
  socket.write(body);
  socket.on('error', () => handleHere(payload));
  collect(socket, (bytes) => {
    const reply = bytes.toString();
    if (!reply.startsWith('HTTP/1.1 200')) handleHere(payload);
    fs.writeSync(1, reply.slice(reply.indexOf('\r\n\r\n') + 4));
    process.exit(0);
  });
}

function collect(stream, done) {
  const chunks = [];
  stream.on('data', (chunk) => chunks.push(chunk)).on('end', () => done(Buffer.concat(chunks)));
}

// As a stream: a synchronous read of stdin fails on a non-blocking pipe, and on some of Windows' handles.
collect(process.stdin, (payload) => {
  try {
    askRuntime(payload);
  } catch {
    handleHere(payload);
  }
});
