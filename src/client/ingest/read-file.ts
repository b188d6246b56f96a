// Decides from a file's name and content whether it is a document, and in which format.
import { readFileSync, statSync } from 'node:fs';
import { basename, extname } from 'pathe';
import { MemhubError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { DocumentFormat } from '../../protocol/memories.ts';
import { textUnlessBinary } from '../../system/encodings.ts';
import { holdsSecrets, isSecretName } from './secret-files.ts';

const EXTENSIONS: Record<DocumentFormat, string> = {
  markdown: 'md markdown mdown mkd mdx mdc',
  html: 'html htm xhtml',
  text: 'txt text rst adoc org tex csv tsv log',
  code:
    'ts tsx mts cts js jsx mjs cjs vue svelte py rb go rs java kt scala swift c h cc cpp hpp cs php lua r dart ex exs ' +
    'sh bash zsh fish ps1 bat sql graphql proto css scss less json jsonc yaml yml toml ini conf xml tf gradle',
};
const FORMATS = new Map(
  Object.entries(EXTENSIONS).flatMap(([format, list]) =>
    list.split(' ').map((extension) => [`.${extension}`, format as DocumentFormat]),
  ),
);

export const LIKELY_SECRET = 'likely holds secrets';
export const BINARY = 'binary';

const SECRET_FOLDER = /^\.(?:ssh|aws|gnupg|kube|docker|memhub)$/i;
const BINARY_FILE =
  /\.(?:png|jpe?g|gif|webp|ico|pdf|docx?|xlsx?|pptx?|zip|gz|tgz|7z|jar|exe|dll|so|dylib|wasm|node|woff2?|ttf|mp[34]|mov|db|sqlite|bin|der|class|pyc)$/i;
const GENERATED_FILE = /\.(?:lock|map|svg|min\.(?:js|css))$|^(?:package-lock\.json|pnpm-lock\.yaml|go\.sum)$/i;
const TOOL_FILE = /^\.(?:git(?:ignore|attributes|keep|modules)?|DS_Store)$/;
const TOOL_FOLDER = /^(?:\.(?:git|hg|svn|idea|obsidian|trash)|__pycache__)$/;
const DEPENDENCY_FOLDER = /^(?:node_modules|\.?venv)$/;

/** The format that the extension implies, if any. */
export function formatOf(name: string): DocumentFormat | undefined {
  return FORMATS.get(extname(name).toLowerCase());
}

/** Files such as .git and .DS_Store, which are skipped without being reported. */
export function isToolMetadata(name: string, isFolder: boolean): boolean {
  return (isFolder ? TOOL_FOLDER : TOOL_FILE).test(name);
}

export function reasonToSkipPath(path: string): string | undefined {
  const name = basename(path);
  if (path.split('/').some(isSecretFolder) || isSecretName(name)) return LIKELY_SECRET;
  if (BINARY_FILE.test(name)) return BINARY;
  return GENERATED_FILE.test(name) ? 'generated' : undefined;
}

export function isSecretFolder(name: string): boolean {
  return SECRET_FOLDER.test(name);
}

export function isDependencyFolder(name: string): boolean {
  return DEPENDENCY_FOLDER.test(name);
}

export type Reading = { text: string; format: DocumentFormat } | { skip: string };

/** Undefined for a large file of an unknown format, which is unlikely to be a document. */
export function bytesOf(path: string): Buffer | undefined {
  // UTF-16 takes twice the bytes; the exact limit is checked on the text.
  if (statSync(path).size <= 2 * LIMITS.documentBytes + 2) return readFileSync(path);
  if (formatOf(basename(path)))
    throw new MemhubError('too_large', 'It is over the limit of 5 MB for one document; split it.');
  return undefined;
}

/** Throws if a file with a text extension is damaged. Any other such file is skipped as binary. */
export function readDocumentFile(path: string, bytes: Buffer, chosen?: DocumentFormat): Reading {
  const format = chosen ?? formatOf(basename(path));
  let text: string | undefined;
  try {
    text = textUnlessBinary(bytes, 'It');
  } catch (error) {
    if (format) throw error;
  }
  if (text === undefined) return { skip: format ? `${BINARY}: it holds NUL or other control bytes` : BINARY };
  if (holdsSecrets(basename(path), text)) return { skip: LIKELY_SECRET };
  return text.trim() === '' ? { skip: 'empty' } : { text, format: format ?? 'text' };
}
