// The sections of CHANGELOG.md. The program carries its own, and a site lists them in its manifest.
import { stripVTControlCharacters } from 'node:util';
import { compareVersions, validate } from 'compare-versions';
import * as z from 'zod';
import CHANGELOG from '../../CHANGELOG.md?raw';

const MAX_SECTION_CHARS = 20_000;

/** A version ends up in paths and addresses, so it is checked strictly. */
export const Version = z
  .string()
  .regex(/^\d+\.\d+\.\d+(-[\w.-]+)?$/)
  .refine(validate);

const ChangelogEntry = z.object({ version: Version, text: z.string().transform(plainText) });
export type ChangelogEntry = z.infer<typeof ChangelogEntry>;

/** Entries from a site or another program. A malformed list counts as empty, since it must not block an update. */
export const Changelog = z.array(ChangelogEntry).catch([]);

/**
 * The entries that a build of `version` ships, from headings such as `## 1.2.0` or `## [1.2.0] - 2026-03-31`.
 * "Unreleased" counts as `version`, unless that version has a section of its own.
 */
export function changelogOf(version: string, markdown: string = CHANGELOG): ChangelogEntry[] {
  const sections = markdown
    .split(/^## +/m)
    .slice(1)
    .map((section) => ({
      name: /^\[?v?([\w.-]*)/.exec(section)![1]!,
      text: section.replace(/^.*/, ''),
    }));
  const isReleased = sections.some(({ name }) => name === version);
  return sections
    .map(({ name, text }) => ({ version: !isReleased && /^unreleased$/i.test(name) ? version : name, text }))
    .flatMap((entry) => ChangelogEntry.safeParse(entry).data ?? [])
    .filter(({ text }) => text !== '');
}

/** The entries after `from`, up to and including `to`, newest first. */
export function changesBetween(entries: ChangelogEntry[], from: string, to: string): ChangelogEntry[] {
  return entries
    .filter(({ version }) => compareVersions(version, from) > 0 && compareVersions(version, to) <= 0)
    .toSorted((a, b) => compareVersions(b.version, a.version));
}

/** Drops escape sequences, control characters and bidirectional overrides, so that the text cannot drive a terminal. */
function plainText(text: string): string {
  return stripVTControlCharacters(text.slice(0, MAX_SECTION_CHARS))
    .replace(/[^\P{Cc}\n]|[\p{Bidi_Control}\p{Cs}]/gu, '')
    .trim();
}
