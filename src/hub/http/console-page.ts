import { createHash } from 'node:crypto';
import type { Context as Http } from 'hono';
import { ROUTES } from '../../protocol/routes.ts';

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Ccircle cx='8' cy='8' r='5.5' fill='none' stroke='%230b9a82' stroke-width='4'/%3E%3C/svg%3E";

const hashOf = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** Serves the console, to anyone: it holds no data, and asks the API with a session's key. */
export function consolePage(http: Http): Response {
  const [script, style] = [BUILD_CONSOLE_SCRIPT, BUILD_CONSOLE_STYLE];
  const routes = Object.entries(ROUTES).map(([name, { method, path }]) => [name, { method, path }]);
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`;
  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>memhub</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
<body>
<noscript>The console needs JavaScript.</noscript>
<script id="routes" type="application/json">${JSON.stringify(Object.fromEntries(routes))}</script>
<script>${script}</script>
`;
  return http.html(page, 200, {
    'content-security-policy': policy,
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-cache',
  });
}
