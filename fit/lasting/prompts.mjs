// Rebuilds the labelled prompts from git clones. Their text is only ever in memory.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listBlobs, readBlob } from '../data/clone.mjs';
import { readPrompts } from '../data/prompts.mjs';
import { hashOf, scrub } from '../data/text.mjs';

export function labelledPrompts(clones, labelsFolder) {
  return readdirSync(labelsFolder).flatMap((file) => {
    const { repository, commit, folder, transcripts, ...labels } = JSON.parse(
      readFileSync(join(labelsFolder, file), 'utf8'),
    );
    const clone = join(clones, repository.replace('/', '+'));
    if (!existsSync(clone)) throw new Error(`Clone https://github.com/${repository} to ${clone}.`);
    const texts = new Map(
      listBlobs(clone, commit, folder)
        .filter(({ blob }) => transcripts.split(' ').some((start) => blob.startsWith(start)))
        .flatMap(({ blob, path }) => readPrompts(path, readBlob(clone, blob)))
        .map(({ query }) => [hashOf('q', query), query]),
    );
    return Object.entries(labels).flatMap(([label, hashes]) =>
      (hashes.match(/\S+/g) ?? []).map((hash) => {
        if (!texts.has(hash)) throw new Error(`Prompt ${hash} is not in ${repository} at ${commit}.`);
        return { owner: repository.split('/')[0], hash, label, text: scrub(texts.get(hash)) };
      }),
    );
  });
}

/** Plain statements, such as "I prefer…", which are too rare among the real prompts to be learnt there. They have no owner. */
export function writtenPrompts(file) {
  return [...readFileSync(file, 'utf8').matchAll(/^(yes|no) (.+)/gm)].map(([, label, text]) => ({
    hash: hashOf('q', text),
    label,
    text,
  }));
}
