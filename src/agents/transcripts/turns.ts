// Turns a transcript's events into what is kept of each turn. Only one turn is in memory at a time.
import { remove } from 'es-toolkit';
import { basename, isAbsolute, resolve } from 'pathe';
import { type Entry, HISTORY_LIMITS, type Turn } from '../../protocol/history.ts';
import { LEARN_TAG } from '../../protocol/lessons.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { oneLine } from '../../protocol/text.ts';
import { typedPartOf } from '../../protocol/typed-prompt.ts';
import { fingerprint } from '../../system/hash.ts';
import { Fixes } from './fixes.ts';
import { isNarration, keptText } from './kept-text.ts';
import type { Setting, TranscriptEvent } from './transcript.ts';

/** A longer prompt is mostly a paste. */
const MAX_CHARS = { asked: 6000, planned: HISTORY_LIMITS.entryChars, said: 8000, title: 1000 };
/** A turn is sent in one request. Past this it loses what is said along the way, and past twice this all but its end. */
const TURN_BYTES = 100_000;
const SETTING_FIELDS = ['session_id', 'cwd', 'branch', 'remote', 'title'] as const;

/** All that is needed to digest a transcript again from one of its prompts. */
export interface Bookmark {
  offset?: number;
  setting: Omit<Setting, 'title'>;
  /** Fingerprints of the plans before it. */
  plans: string[];
}

export interface DigestedTurn extends Turn {
  bookmark: Bookmark;
  /** As of its end. */
  setting: Setting;
  /** Whether each was edited, by absolute path. */
  files: Map<string, boolean>;
  folders: Set<string>;
  /** How many of its records could not be read. */
  skipped: number;
  /** Whether `isOffLimits` cut it short. */
  isWithheld: boolean;
}

export interface DigestOptions {
  from?: Bookmark;
  /** The time of a turn whose host records none. */
  defaultTime: string;
  /** Nothing is kept from such a moment until the next prompt. */
  isOffLimits(setting: Setting): Promise<boolean> | boolean;
}

/** A turn may have no entries. */
export async function* turnsOf(
  events: AsyncIterable<TranscriptEvent>,
  { from, defaultTime, isOffLimits }: DigestOptions,
): AsyncGenerator<DigestedTurn> {
  const setting: Setting = { ...from?.setting };
  const plans = [...(from?.plans ?? [])];
  let turn = new OpenTurn({ setting: {}, plans: [] }, plans);
  for await (const event of events) {
    if (event.kind === 'prompt' && event.text.trimStart().startsWith(LEARN_TAG)) return;
    const hasEnded = event.kind === 'prompt' && typedPartOf(event.text) !== undefined;
    if (hasEnded) yield turn.close(setting, defaultTime);
    update(setting, event);
    if (hasEnded) {
      const { title, ...rest } = setting;
      turn = new OpenTurn({ offset: event.offset, setting: rest, plans: [...plans] }, plans);
    }
    if (event.kind === 'skipped') turn.skipped++;
    else if (event.kind === 'setting' || turn.isWithheld) continue;
    else if (await isOffLimits(setting)) turn.isWithheld = true;
    else turn.add(event, setting);
  }
  yield turn.close(setting, defaultTime);
}

function update(setting: Setting, event: Setting): void {
  for (const field of SETTING_FIELDS) if (event[field]) setting[field] = event[field];
  if (event.remote) setting.remote = maskSecrets(event.remote);
  const time = new Date(event.at ?? NaN);
  if (time.getTime() > 0 && time.getUTCFullYear() <= 9999) setting.at = time.toISOString();
}

class OpenTurn {
  skipped = 0;
  isWithheld = false;
  private at?: string;
  private bytes = 0;
  private readonly entries: Entry[] = [];
  private readonly files = new Map<string, boolean>();
  private readonly folders = new Set<string>();
  private readonly fixes = new Fixes();
  /** It is the conclusion, unless more follows. */
  private lastMessage = '';
  private hasReply = false;

  constructor(
    private readonly bookmark: Bookmark,
    private readonly plans: string[],
  ) {}

  add(event: TranscriptEvent, { at, cwd }: Setting): void {
    this.at ??= at;
    this.hasReply ||= event.kind !== 'prompt';
    if (cwd) this.folders.add(cwd);
    if (event.kind === 'prompt' || event.kind === 'aside')
      this.keep({ kind: 'asked', text: keptText(typedPartOf(event.text) ?? '', MAX_CHARS.asked) });
    else if (event.kind === 'plan') this.addPlan(keptText(event.text, MAX_CHARS.planned));
    else if (event.kind === 'command') {
      this.keepLastMessage();
      for (const fix of this.fixes.ran(event)) this.keep(fix);
    } else if (event.kind === 'file' && (cwd || isAbsolute(event.path))) {
      const path = resolve(cwd ?? '', event.path);
      this.files.set(path, this.files.get(path) || event.access === 'edit');
      if (event.access === 'edit') this.fixes.note({ kind: 'edited', text: shortPath(path, cwd) });
    } else if (event.kind === 'message') {
      const text = keptText(event.text, MAX_CHARS.said);
      if (!text) return;
      this.keepLastMessage();
      this.fixes.note({ kind: 'said', text: (this.lastMessage = text) });
    }
  }

  close(setting: Setting, defaultTime: string): DigestedTurn {
    const { bookmark, entries, files, folders, skipped, isWithheld, lastMessage, at = defaultTime } = this;
    if (!isNarration(lastMessage)) entries.push({ kind: 'concluded', text: lastMessage });
    // A command to the host itself, such as /clear.
    if (!this.hasReply && entries[0]?.kind === 'asked' && /^\/[\w:-]+(?: |$)/.test(entries[0].text)) entries.length = 0;
    const title = setting.title && keptText(setting.title, MAX_CHARS.title);
    return { at, entries, bookmark, setting: { ...setting, title }, files, folders, skipped, isWithheld };
  }

  private addPlan(text: string): void {
    const print = fingerprint(oneLine(text));
    if (this.plans.includes(print)) return;
    this.plans.push(print);
    const heading = `${text.split('\n', 1)[0]}\n`;
    // A revision takes the place of its draft.
    if (heading.startsWith('# '))
      remove(this.entries, (entry) => entry.kind === 'planned' && entry.text.startsWith(heading));
    this.keep({ kind: 'planned', text });
  }

  private keepLastMessage(): void {
    const text = this.lastMessage;
    this.lastMessage = '';
    if (!isNarration(text) && this.bytes < TURN_BYTES) this.keep({ kind: 'said', text });
  }

  private keep(entry: Entry): void {
    const bytes = bytesOf(entry);
    if (bytes === 0) return;
    if (this.lastMessage) this.keepLastMessage();
    // One is left for the conclusion.
    if (this.entries.length >= HISTORY_LIMITS.entries - 1 || this.bytes >= 2 * TURN_BYTES) return;
    this.bytes += bytes;
    this.entries.push(entry);
  }
}

function shortPath(path: string, cwd?: string): string {
  return maskSecrets(cwd && path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : basename(path));
}

export function bytesOf(entry: Entry): number {
  return Buffer.byteLength(entry.kind === 'fixed' ? entry.command + entry.error + entry.remedy : entry.text);
}
