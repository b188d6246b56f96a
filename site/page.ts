import { createHash } from 'node:crypto';
import { html, raw } from 'hono/html';
import type { BuildTarget, Manifest, ReleaseFile } from '../src/protocol/release.ts';
import { type CommandInputs, type CommandName, commandsFor } from './commands.ts';

type Markup = ReturnType<typeof html>;

export interface PageInputs {
  siteUrl: string;
  npmPackage?: string;
  repositoryUrl?: string;
  style: string;
  script: string;
}

const SYSTEM_NAMES: Record<string, string> = {
  portable: 'Any system',
  'macos-aarch64': 'macOS, Apple silicon',
  'macos-x86_64': 'macOS, Intel',
  'linux-x86_64': 'Linux, x86-64',
  'linux-aarch64': 'Linux, Arm',
  'windows-x86_64': 'Windows, x86-64',
} satisfies Record<BuildTarget, string>;

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#0b7a68"/><path d="M16 17V8m0 9-8 6m8-6 8 6" stroke="#fff" stroke-width="2"/><g fill="#fff"><circle cx="16" cy="17" r="4"/><circle cx="16" cy="7.5" r="2.5"/><circle cx="8" cy="23" r="2.5"/><circle cx="24" cy="23" r="2.5"/></g></svg>`;
const LOGO_URL = `data:image/svg+xml,${encodeURIComponent(LOGO)}`;
const SUMMARY = 'One long-term memory for all of your coding agents.';

export function renderPage(manifest: Manifest, { siteUrl, npmPackage, repositoryUrl, ...assets }: PageInputs): string {
  const { latest, versions } = manifest;
  const { files, npm } = versions[latest]!;
  const inputs: CommandInputs = {
    site: siteUrl || 'https://THIS-SITE',
    builtFor: siteUrl,
    version: latest,
    tarball: npm!.path,
    npmPackage,
  };
  const commands = commandsFor(inputs);
  const command = (name: CommandName): Markup =>
    html`<div class="command"><code data-command="${name}">${commands[name]}</code></div>`;
  const policy = `default-src 'none'; img-src data:; style-src ${hashOf(assets.style)}; script-src ${hashOf(assets.script)}`;

  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="content-security-policy" content="${policy}" />
        <meta name="description" content="${SUMMARY}" />
        <title>memhub: one memory for all of your coding agents</title>
        <link rel="icon" href="${LOGO_URL}" />
        ${raw(`<style>${assets.style}</style>`)}
      </head>
      <body data-inputs="${JSON.stringify(inputs)}">
        <header>
          <strong><img src="${LOGO_URL}" alt="" width="28" height="28" />memhub</strong>
          <nav>
            <a href="#pin">CI</a><a href="#offline">Offline</a><a href="#downloads">Downloads</a>
            ${repositoryUrl && html`<a href="${repositoryUrl}">Source</a>`}
          </nav>
        </header>
        <main>
          <h1>What Codex learned on Monday, <em>Claude Code knows on Tuesday.</em></h1>
          <p class="lead">${SUMMARY} It is a single file, and needs no account, model or Docker.</p>
          ${installBox(command)} ${EXAMPLE} ${pinSection(command)} ${offlineSection(files.portable!)}
          ${downloadsSection(manifest)}
        </main>
        <footer>memhub ${latest} · MIT licence · This page loads nothing from elsewhere.</footer>
        ${raw(`<script>${assets.script}</script>`)}
      </body>
    </html>`;
  return `${page.toString().replace(/\n +/g, '\n')}\n`;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

function installBox(command: (name: CommandName) => Markup): Markup {
  return html`<fieldset class="install" aria-label="Install on">
      <input type="radio" name="system" id="sh" checked /><label for="sh">macOS, Linux</label>
      <input type="radio" name="system" id="powershell" /><label for="powershell">Windows</label>
      <input type="radio" name="system" id="npm" /><label for="npm">npm</label>
      <div class="panel for-sh">${command('sh')}</div>
      <div class="panel for-powershell">${command('powershell')}</div>
      <div class="panel for-npm">${command('npm')}</div>
    </fieldset>
    <p class="aside">
      Then run <code>memhub setup</code>, which asks which agents to connect: Codex, Claude Code, OpenCode, OpenClaw,
      Cursor, Pi, Hermes, ZCode, dsh, Gemini CLI or Copilot CLI. You need Node 20.18.1 or later, or Deno 2, but no root.
      To join a team that has a hub, run <code>memhub setup --team URL</code> with its address. Read
      <a href="cli/install.sh">install.sh</a> or <a href="cli/install.ps1">install.ps1</a> first if you like.
    </p>`;
}

const EXAMPLE = html`<section class="example" aria-label="An example">
  <article>
    <h2>Monday, in Codex</h2>
    <p class="prompt">Why was this customer refunded twice?</p>
    <p class="memory"><b>Saved</b> Refund webhooks need an idempotency key; the provider retries for 3 days.</p>
  </article>
  <article>
    <h2>Tuesday, in Claude Code</h2>
    <p class="prompt">Add a handler for partial refund webhooks.</p>
    <p class="memory"><b>Recalled</b> Refund webhooks need an idempotency key; the provider retries for 3 days.</p>
  </article>
</section>`;

function pinSection(command: (name: CommandName) => Markup): Markup {
  return html`<section id="pin">
    <h2>Pin a version in CI</h2>
    <p>
      A pinned memhub stays as it is until you run <code>memhub update</code>. On GitHub Actions, the steps that follow
      find it on their PATH.
    </p>
    ${command('pinnedSh')} ${command('pinnedPowershell')}
  </section>`;
}

function offlineSection({ path, sha256 }: ReleaseFile): Markup {
  return html`<section id="offline">
    <h2>Install with no network</h2>
    <p>
      Copy <a href="cli/${path}" download>${path}</a> to the machine and run this, or use <code>deno run -A</code> in
      place of <code>node</code>. Installed this way, memhub never looks for updates by itself.
    </p>
    <div class="command"><code>node ${path} self install --sha256 ${sha256}</code></div>
  </section>`;
}

function downloadsSection({ latest, versions }: Manifest): Markup {
  const table = (version: string): Markup => {
    const { files, npm } = versions[version]!;
    const rows = Object.entries(files).map(([target, file]) => downloadRow(SYSTEM_NAMES[target] ?? target, file));
    return html`<table>
      <thead>
        <tr>
          <th>File</th>
          <th>Size</th>
          <th>SHA-256</th>
        </tr>
      </thead>
      <tbody>
        ${rows} ${npm && downloadRow('npm package', npm)}
      </tbody>
    </table>`;
  };
  const others = Object.keys(versions).filter((version) => version !== latest);
  return html`<section id="downloads">
    <h2>Downloads for ${latest}</h2>
    <p>
      The first file runs anywhere; the others leave out the code for other systems. For scripts there are
      <a href="cli/SHA256SUMS">SHA256SUMS</a> and <a href="cli/manifest.json">manifest.json</a>.
    </p>
    ${table(latest)}
    ${others.map(
      (version) =>
        html`<details>
          <summary>Version ${version}</summary>
          ${table(version)}
        </details>`,
    )}
  </section>`;
}

function downloadRow(name: string, { path, size, sha256 }: ReleaseFile): Markup {
  return html`<tr>
    <td><a href="cli/${path}" download>${name}</a></td>
    <td>${(size / 1e6).toFixed(1)} MB</td>
    <td><code>${sha256}</code></td>
  </tr>`;
}
