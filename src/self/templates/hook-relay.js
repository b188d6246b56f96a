// Written by memhub. Takes a hook to the Runtime where there is no curl; it starts far sooner than the whole program.
// usage: hook-relay.js PROGRAM hook handle HOST
const fs = process.getBuiltinModule('node:fs');
const [program, ...args] = process.argv.slice(2);
const folder = `${process.env.MEMHUB_HOME}/run`;
const cwd = process.cwd();
const payload = fs.readFileSync(0);

function handleHere() {
  const flags = process.versions.deno ? '{{denoFlags}}'.split(' ') : [];
  const options = { cwd, input: payload, stdio: ['pipe', 'inherit', 'ignore'], windowsHide: true };
  process.getBuiltinModule('node:child_process').spawnSync(process.execPath, [...flags, program, ...args], options);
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

try {
  const timeoutMs =
    Number(process.env.MEMHUB_HOOK_TIMEOUT_MS) || Number(fs.readFileSync(`${folder}/hook-timeout`, 'utf8'));
  setTimeout(() => process.exit(0), timeoutMs - process.uptime() * 1000).unref();
  const variables = '{{variables}}'.split(' ').map((name) => `${name}=${process.env[name] ?? ''}`);
  const body = Buffer.concat([Buffer.from(`${[cwd, ...variables].join('\0')}\0\0`), payload]);
  const chunks = [];
  const socket = process.getBuiltinModule('node:net').connect(socketPath());
  socket.write(`POST /hook/${args[2]} HTTP/1.0\r\ncontent-length: ${body.length}\r\n\r\n`);
  socket.write(body);
  socket.on('error', handleHere);
  socket.on('data', (chunk) => chunks.push(chunk));
  socket.on('end', () => {
    const reply = Buffer.concat(chunks).toString();
    if (!reply.startsWith('HTTP/1.1 200')) handleHere();
    fs.writeSync(1, reply.slice(reply.indexOf('\r\n\r\n') + 4));
    process.exit(0);
  });
} catch {
  handleHere();
}
