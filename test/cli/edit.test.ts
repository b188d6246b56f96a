import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newUser } from '../support/user.ts';

const [URI, TEXT] = ['note://port', 'Staging listens on port 8080.'];

async function userWithNote() {
  const user = newUser();
  const { id } = await user.json(['memorize', '--uri', URI, '--tag', 'ops', TEXT]);
  const log = join(user.tmp, 'editor.json');
  /** An editor that takes an argument, records the file that it was given, and then runs `script`. */
  function editor(script) {
    const program = join(user.tmp, 'my editor.cjs');
    writeFileSync(
      program,
      `const fs = require('fs'), file = process.argv[3], mode = fs.statSync(file).mode & 0o777;
      fs.writeFileSync(${JSON.stringify(log)}, JSON.stringify({ file, mode, text: fs.readFileSync(file, 'utf8') }));
      ${script}`,
    );
    return { env: { VISUAL: `"${process.execPath}" "${program}" --wait`, EDITOR: 'false' } };
  }
  return { user, id, editor, opened: () => JSON.parse(readFileSync(log, 'utf8')) };
}

test('the text comes from an argument, an option or standard input, and what is not named stays', async () => {
  const { user, id } = await userWithNote();
  const edit = (args, options) => user.json(['edit', URI, ...args], options);
  expect(await edit(['Port', '8081.'])).toMatchObject({ id, text: 'Port 8081.', tags: ['ops'], version: 2 });
  expect((await edit(['--text', 'Port 8082.<private>x</private>'])).text).toBe('Port 8082.');
  expect((await edit([], { input: '端口 8083\r\n' })).text).toBe('端口 8083');
  const fields = { title: 'Port', tags: [], cues: ['smoke test'], text: '端口 8083', version: 5 };
  expect(await edit(['-t', 'Port', '--no-tags', '--cue', 'smoke test'])).toMatchObject(fields);
  expect(await edit(['--pin'])).toMatchObject({ ...fields, status: 'updated', pinned: true });
  expect(await edit(['--no-pin'])).toMatchObject({ ...fields, status: 'updated', pinned: false });
  expect((await edit(['--no-pin'])).status).toBe('unchanged');
  expect(await user.run(['edit', URI])).toMatchObject({ code: 2, stderr: expect.stringContaining('--text') });
});

describe('in an editor', () => {
  test('what it saved is the new text, as UTF-16 with CRLF too, and its private file is removed', async () => {
    const { user, editor, opened } = await userWithNote();
    const options = editor(`fs.writeFileSync(file, '\\uFEFF端口\\r\\n8443\\r\\n', 'utf16le')`);
    expect(await user.json(['edit', URI], options)).toMatchObject({ text: '端口\n8443', version: 2 });
    expect(opened()).toMatchObject({ text: `${TEXT}\n`, mode: 0o600 });
    expect(existsSync(dirname(opened().file))).toBe(false);
  });

  test('nothing is saved if the text is the same or empty, or the editor fails', async () => {
    const { user, editor } = await userWithNote();
    for (const [script, code] of [
      [`fs.writeFileSync(file, '\\uFEFF${TEXT}\\r\\n')`, 0],
      [`fs.writeFileSync(file, '')`, 0],
      [`fs.writeFileSync(file, 'Half a thought'); process.exit(1)`, 1],
    ])
      expect((await user.run(['edit', URI], editor(script))).code).toBe(code);
    expect((await user.json(['get', URI])).version).toBe(1);
    expect(readdirSync(user.tmp).filter((name) => name.startsWith('memhub-edit'))).toEqual([]);
  });

  test('a change in the meantime is a conflict, and neither text is lost', async () => {
    const { user, id, editor, opened } = await userWithNote();
    const { url, key } = await user.api();
    const request = { method: 'PATCH', headers: { authorization: `Bearer ${key}` }, body: '{"text":"Theirs."}' };
    const script = `fs.writeFileSync(file, 'Mine.'); fetch('${url}/api/memories/${id}', ${JSON.stringify(request)})`;
    const { error } = JSON.parse((await user.run(['edit', URI, '--json'], editor(script))).stdout);
    expect(error).toMatchObject({ code: 'conflict', hint: expect.stringContaining(opened().file) });
    expect(readFileSync(opened().file, 'utf8')).toBe('Mine.');
    expect((await user.json(['get', URI])).text).toBe('Theirs.');
  });
});

test('forget, purge and restore take several, and an unknown one fails alone', async () => {
  const { user, id } = await userWithNote();
  const cwd = await user.repo('shop');
  const narrow = await user.json(['memorize', '--uri', URI, 'Here it is the zeppelin port.'], { cwd });
  const other = await user.json(['memorize', 'Quokkas are fed at noon.']);
  const { code, stdout } = await user.run(['forget', narrow.id, 'note://none', URI, other.uri], { cwd });
  expect([code, stdout.match(/Forgot/g).length]).toEqual([1, 2]);
  expect(stdout).toContain('No memory is called note://none');
  expect((await user.json(['list'], { cwd })).items).toMatchObject([{ id }]);

  expect(await user.json(['restore', narrow.id, other.id])).toMatchObject({ ok: true, items: { length: 2 } });
  expect((await user.run(['forget', '--purge', narrow.id, other.id])).code).toBe(2);
  const purged = await user.json(['forget', '--purge', '--yes', narrow.id, other.id]);
  expect(purged).toMatchObject({ ok: true, items: [{ status: 'purged' }, { status: 'purged' }] });
  for (const bytes of Object.values(user.stored())) expect(String(bytes)).not.toMatch(/zeppelin|Quokkas/);
});
