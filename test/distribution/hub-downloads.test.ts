import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/system/hash.ts';
import { BUNDLE, newUser } from '../support/user.ts';

const textAt = async (url, headers) => (await fetch(url, { headers })).text();

test('with no key, a hub gives its own file, and checksums that match', async () => {
  const { url } = await newUser().api();
  const { latest, versions, changelog } = await (await fetch(`${url}/cli/manifest.json`)).json();
  expect(versions[latest].files.portable.sha256).toBe(sha256(readFileSync(BUNDLE)));
  expect(changelog.map(({ version }) => version)).toContain(latest);

  const sums = (await textAt(`${url}/cli/SHA256SUMS`)).trimEnd().split('\n');
  expect(sums).toHaveLength(3);
  for (const [sum, name] of sums.map((line) => line.split('  ')))
    expect(sha256(await textAt(`${url}/cli/${name}`))).toBe(sum);
  for (const name of ['memhub-9.9.9.js', '..%2Fhub.db', 'constructor'])
    expect((await fetch(`${url}/cli/${name}`)).status).toBe(404);
});

test("behind a proxy, the installers name the proxy's address, which stays text", async () => {
  const { url } = await newUser().api();
  const proxy = { 'x-forwarded-proto': 'https', 'x-forwarded-host': 'hub.example.com, inner' };
  expect(await textAt(`${url}/cli/install.sh`, proxy)).toContain('DEFAULT_SITE=https://hub.example.com\n');
  const reply = await fetch(`${url}/cli/install.sh`, { headers: { 'x-forwarded-host': "x'$(reboot)" } });
  expect(reply.status).toBe(400);

  const named = await newUser({ env: { MEMHUB_PUBLIC_URL: "https://example.com/team's hub/" } }).api();
  expect(await textAt(`${named.url}/cli/install.ps1`, proxy)).toContain("= 'https://example.com/team''s%20hub'\n");
});
