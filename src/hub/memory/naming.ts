import { slugOf, titleFrom } from '../../protocol/titles.ts';
import { isBootUri } from '../../protocol/uris.ts';

export { slugOf, titleFrom };

/** The origin of a memory that was promoted from captured commands. */
export const AUTOMATIC_ORIGIN = 'hook-auto';

export function hasOwnTitle({ title, text }: { title: string; text: string }): boolean {
  return title !== titleFrom(text);
}

/** `project://checkout/refund-webhooks` in a repository, `memory://refund-webhooks` for a global memory. */
export function uriFrom(title: string, repo: string, project: string | undefined): string {
  if (!repo) return `memory://${slugOf(title)}`;
  return `project://${slugOf(project ?? repo.slice(repo.lastIndexOf('/') + 1))}/${slugOf(title)}`;
}

/** Schemes ignore case, and `claudecode` is another name for `claude`. */
export function canonicalUri(uri: string): string {
  return uri
    .replace(/^[^:]+(?=:\/\/)/, (scheme) => scheme.toLowerCase())
    .replace(/^(core:\/\/agent\/claude)-?code$/i, '$1');
}

export function isAboutTheUser(uri: string): boolean {
  return /^(core|preferences):/.test(uri);
}

export function isNote({ uri, document_format }: { uri: string; document_format?: string | null }): boolean {
  return !document_format && !isBootUri(uri);
}
