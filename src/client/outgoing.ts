// What is taken out of a memory before it is sent or queued, and how the user is told.
import { CUES_CUT_NOTE, fitCues } from '../protocol/cues.ts';
import { MemhubError } from '../protocol/errors.ts';
import { withoutInjectedText } from '../protocol/injected.ts';
import type { DocumentFormat, MemoryDraft } from '../protocol/memories.ts';
import { allPrivateError, splitPrivate, withoutPrivateBlocks } from '../protocol/private-text.ts';
import { maskSecrets } from '../protocol/secrets/mask.ts';

export const MASKED_NOTE = 'Something that looked like a secret is stored as [REDACTED].';

export function outgoing<Draft extends Partial<MemoryDraft>>(
  draft: Draft,
  format?: DocumentFormat,
): { input: Draft; notes: string[] } {
  const { text, title, tags, cues, files, uri, origin } = draft;
  const shareable = text && format !== 'code' ? withoutPrivate(text, format) : text;
  const fitted = cues && fitCues(cues);
  const mask = (value: string | undefined): string | undefined => value && maskSecrets(value);
  const input = {
    ...draft,
    text: mask(shareable),
    title: mask(title && format !== 'code' ? withoutPrivateBlocks(title) : title),
    uri: mask(uri),
    origin: mask(origin),
    tags: tags?.map(maskSecrets),
    cues: fitted?.cues,
    files: files?.map(maskSecrets),
  };
  const notes = [
    input.text !== shareable && MASKED_NOTE,
    shareable !== text && 'The text marked <private> is left out.',
    text !== undefined && withoutInjectedText(text) !== text && 'Text that memhub itself had injected is left out.',
    fitted?.isCut && CUES_CUT_NOTE,
  ];
  return { input, notes: notes.filter((note) => typeof note === 'string') };
}

function withoutPrivate(text: string, format?: DocumentFormat): string {
  const { kept, open } = splitPrivate(text);
  if (open && !format) {
    const hint = 'Close it with </private> or, to keep it as text, put it in backticks.';
    throw new MemhubError('invalid_input', 'The text has a <private> tag that is not closed. Nothing was saved.', hint);
  }
  if ((kept + open).trim() === '') throw allPrivateError();
  return kept + open;
}
