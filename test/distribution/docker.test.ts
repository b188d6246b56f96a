// No Docker engine takes part: see test/support/fake-docker.mjs.
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { giveDocker } from '../support/fake-docker.ts';
import { newcomer } from '../support/installing.ts';
import { describeWith, testFrom } from '../support/programs.ts';
import { releasesOf, serveSite } from '../support/releases.ts';
import { deadAddress } from '../support/servers.ts';
import { callerOf, tokenIn } from '../support/team.ts';
import { onTerminal } from '../support/terminal.ts';
import { newUser } from '../support/user.ts';

const SETUP = ['setup', '--docker', '--yes', '--agent', 'claude'];
const PURGE = ['uninstall', '--purge'];
const ENV = '.memhub/docker/.env';

const laterTemplates = {
  name: 'later-templates',
  setup: ({ onLoad }) =>
    onLoad({ filter: /docker\/(Dockerfile|compose\.yaml)$/ }, ({ path }) => ({
      contents: `${readFileSync(path, 'utf8')}# New in 1.1.0\n`,
      loader: 'text',
    })),
};
const dist = releasesOf({ version: '1.0.0' }, { version: '1.1.0', plugins: [laterTemplates] });

const freePort = async () => new URL(await deadAddress()).port;
const versionAt = async (url) => (await callerOf(url).call('GET', '/health')).version;

describeWith(['compose', 'postgres', 'curl', 'dash'], 'a hub in Docker', () => {
  test("setup starts it, shows the first admin's link, and keeps what the user wrote", async () => {
    // Compose would put both of these before .env.
    const user = newUser({ name: "o'neil $HOME", env: { COMPOSE_FILE: '/nowhere.yaml', MEMHUB_PORT: '1' } });
    const [docker, port] = [giveDocker(user), await freePort()];
    const result = await user.json([...SETUP, '--port', port, '--public-url', "https://example.com/$HOME's/"]);
    const { base_url: url, docker: hub } = result;
    expect(result).toMatchObject({ ok: true, base_url: `http://127.0.0.1:${port}`, user: { role: 'admin' } });
    expect(hub.setup_url).toContain('https://example.com/$HOME%27s/console#/link/');
    expect(result.next_steps.join()).toContain(hub.setup_url);
    await user.json(['memorize', 'staging DB is on port 6543']);
    expect(await user.recalled('which port is staging DB on?')).toContain('6543');

    const password = /PASSWORD=(\w{48})\n/.exec(user.read(ENV))[1];
    expect(statSync(user.path(ENV)).mode & 0o777).toBe(0o600);
    expect(JSON.stringify(result)).not.toContain(password);
    user.env = { ...user.env, COMPOSE_FILE: undefined, MEMHUB_PORT: undefined };
    const { name, services } = JSON.parse((await docker.compose('config', '--format', 'json')).stdout);
    expect(name).toMatch(/^memhub-\w{8}$/);
    expect(services.hub.ports).toMatchObject([{ host_ip: '127.0.0.1', published: port }]);
    expect(services.postgres).toMatchObject({ user: 'postgres', environment: { POSTGRES_PASSWORD: password } });
    expect(services.postgres.ports).toBeUndefined();

    const claim = { token: tokenIn(hub.setup_url), name: 'ada', password: 'a long enough password' };
    await callerOf(url).call('POST', '/auth/links/use', claim);
    appendFileSync(user.path(ENV), "# mine\nMEMHUB_CHAT_MODEL='small'");
    const [edited, otherPort] = [user.read(ENV), await freePort()];
    const again = await user.json([...SETUP, '--port', otherPort]);
    expect(again).toMatchObject({ ok: true, base_url: `http://127.0.0.1:${otherPort}`, user: { name: 'ada' } });
    expect(again.docker.setup_url).toBeUndefined();
    expect(user.read(ENV)).toBe(edited.replace(`'${port}'`, `'${otherPort}'`));
    expect(await user.uris('staging')).toHaveLength(1);
  });

  testFrom(
    'slow',
    'update backs it up and rebuilds it around edits; a rollback, or a hub that is stopped, stays put',
    async () => {
      const [site, user] = [await serveSite(dist, { latest: '1.0.0' }), newcomer()];
      const docker = giveDocker(user);
      await user.install(site);
      const { base_url: url } = await user.json([...SETUP, '--port', await freePort()]);
      await user.json(['memorize', 'staging DB is on port 6543']);
      appendFileSync(user.path('.memhub/docker/compose.yaml'), '# mine\n');
      const before = [ENV, '.memhub/docker/compose.yaml'].map(user.read);

      site.latest = '1.1.0';
      docker.fail({ 'compose exec': 'no space left on device' });
      expect((await user.error(['update'])).message).toMatch(/could not be backed up.*no space/s);
      expect(await versionAt(url)).toBe('1.0.0');
      docker.fail({});
      const updated = await user.json(['update']);
      expect(updated.docker.status).toBe('restarted');
      expect(updated.next_steps.join()).toContain('compose.yaml.new');
      expect(await versionAt(url)).toBe('1.1.0');
      expect(await user.uris('staging')).toHaveLength(1);
      expect(readdirSync(join(docker.volume('hub'), 'stores/default/backups'))).toHaveLength(1);
      expect([ENV, '.memhub/docker/compose.yaml'].map(user.read)).toEqual(before);
      for (const name of ['Dockerfile', 'compose.yaml.new'])
        expect(user.read(`.memhub/docker/${name}`)).toContain('New in 1.1.0');

      expect((await user.json(['self', 'rollback'])).next_steps.join()).toContain('stays on 1.1.0');
      expect(await versionAt(url)).toBe('1.1.0');
      await docker.compose('stop');
      expect(await user.json(['update'])).toMatchObject({
        docker: { status: 'not_running' },
        next_steps: [expect.stringContaining('not running')],
      });
      expect(docker.isUp()).toBe(false);
    },
  );

  test('a purge keeps its data unless told, and asks first', async () => {
    const user = newUser();
    const docker = giveDocker(user);
    await user.json(['install', '--docker', '--agent', 'claude', '--port', await freePort()]);
    await user.json(['memorize', 'staging DB is on port 6543']);

    await user.json(PURGE, { code: 2 });
    expect((await user.json([...PURGE, '--delete-data'], { code: 2 })).error.message).toContain("every user's");
    expect((await user.json([...PURGE, '--delete-data', '--dry-run'])).docker.data_kept).toBe(false);
    docker.fail({ version: 'Cannot connect to the Docker daemon' });
    expect((await user.error([...PURGE, '--yes'])).code).toBe('docker_unavailable');
    expect(await user.recalled('which port is staging DB on?')).toContain('6543');

    docker.fail({});
    expect(await user.json([...PURGE, '--yes'])).toMatchObject({ purged: true, docker: { data_kept: true } });
    expect(docker.isUp()).toBe(false);
    // As when the link has left the log.
    docker.fail({ isLogEmpty: true });
    const { base_url, docker: hub } = await user.json(SETUP);
    expect(await user.uris('staging')).toHaveLength(1);
    await callerOf(base_url).call('POST', '/auth/links/read', { token: tokenIn(hub.setup_url) });

    appendFileSync(user.path('.memhub/docker/Dockerfile'), '# mine\n');
    await user.json([...PURGE, '--delete-data', '--yes']);
    expect(existsSync(docker.volume(''))).toBe(false);
    expect(readdirSync(user.path('.memhub'), { recursive: true })).toEqual(['docker', 'docker/Dockerfile']);
  });

  test('what is wrong with Docker or the flags is named, and nothing is written', async () => {
    const user = newUser();
    user.env.PATH = user.bin;
    expect((await user.error(SETUP)).message).toContain('Docker is not installed');
    const docker = giveDocker(user);
    for (const [faults, words] of [
      [{ compose: "docker: 'compose' is not a docker command." }, 'no `docker compose`'],
      [{ composeVersion: '2.12.2' }, 'too old'],
      [{ version: 'Cannot connect to the Docker daemon. Is the docker daemon running?' }, 'Start Docker'],
      [{ version: 'permission denied while trying to connect to the Docker daemon socket' }, 'docker group'],
    ]) {
      docker.fail(faults);
      const { code, message, hint } = await user.error(SETUP);
      expect([code, `${message} ${hint}`]).toEqual(['docker_unavailable', expect.stringContaining(words)]);
    }
    for (const flags of [['--local'], ['--port', '0'], ['--listen', "x'\nCOMPOSE_FILE=y"]])
      await user.json([...SETUP, ...flags], { code: 2 });
    await user.json(['setup', '--yes', '--port', '3100'], { code: 2 });
    expect(readdirSync(user.home)).toEqual([]);
  });

  test('a start that fails says why, and connects nothing', async () => {
    const user = newUser();
    const [docker, port] = [giveDocker(user), await freePort()];
    docker.fail({ 'compose up': `Bind for 127.0.0.1:${port} failed: port is already allocated` });
    expect((await user.error([...SETUP, '--port', port])).hint).toContain('--port');

    docker.fail({});
    appendFileSync(user.path(ENV), 'MEMHUB_MODEL_TIMEOUT_MS=soon\n');
    expect(await user.error(SETUP)).toMatchObject({
      code: 'docker_failed',
      message: expect.stringMatching(/exited.*MEMHUB_MODEL_TIMEOUT_MS/s),
    });
    for (const path of ['.claude', '.memhub/credentials.json']) expect(existsSync(user.path(path))).toBe(false);
  });
});

describeWith(['compose', 'postgres', 'tmux'], 'a hub in Docker, on a terminal', () => {
  test("the wizard offers it, and Compose reads the user's own .env", async () => {
    const user = newUser();
    giveDocker(user);
    const port = await freePort();
    user.write(ENV, `MEMHUB_POSTGRES_PASSWORD='my/own @pass#word'\nMEMHUB_PORT=${port}\n`);
    const terminal = await onTerminal(user, 'setup --agent none');
    await terminal.answer('In Docker', 'Up', 'Enter');
    await terminal.answer('Go ahead?', 'Enter');
    expect(await terminal.exits(0)).toContain(`http://127.0.0.1:${port}/console#/link/`);
  });
});
