// Reads the model and the token counts from a reply as it passes, in any of the three APIs.
import { createParser } from 'eventsource-parser';
import { exceededJsonLimit } from '../../protocol/limits.ts';
import type { LlmCall } from '../../protocol/llm-proxy.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { type Path, valueAt } from '../../system/config-files/format.ts';
import { parseJson } from '../../system/json.ts';

/** A longer event or body passes unread. */
const MAX_READ = 8 * 1024 * 1024;
const MAX_MODEL_CHARS = 200;
/** What an integer column holds in any database. */
const MAX_COUNT = 2 ** 31 - 1;

const LAST_EVENTS: unknown[] = ['response.completed', 'response.incomplete', 'message_stop'];
const FAILURES: unknown[] = ['response.failed', 'error'];

/** Where each API puts a count, inside `usage`. */
const COUNTS = {
  input: [['input_tokens'], ['prompt_tokens']],
  output: [['output_tokens'], ['completion_tokens']],
  cached: [
    ['input_tokens_details', 'cached_tokens'],
    ['prompt_tokens_details', 'cached_tokens'],
  ],
  // Anthropic counts these two beside the input, not within it.
  cacheRead: [['cache_read_input_tokens']],
  cacheWritten: [['cache_creation_input_tokens']],
} satisfies Record<string, Path[]>;
type Count = keyof typeof COUNTS;

export type Usage = Pick<LlmCall, 'model' | 'input_tokens' | 'cached_tokens' | 'output_tokens'>;

export class Meter {
  /** What the reply itself has said of how it ended. */
  ending?: 'completed' | 'failed';
  private model: string | null = null;
  private readonly counts: Partial<Record<Count, number>> = {};
  private readonly decoder = new TextDecoder();
  private body: string | undefined = '';
  private readonly events = createParser({
    maxBufferSize: MAX_READ,
    onEvent: ({ data }) => this.read(data),
    onError: ({ type }) => type === 'max-buffer-size-exceeded' && this.events.reset(),
  });

  constructor(readonly isStream: boolean) {}

  push(chunk: Buffer): void {
    const text = this.decoder.decode(chunk, { stream: true });
    if (this.isStream) this.events.feed(text);
    else if (this.body !== undefined)
      this.body = this.body.length + text.length > MAX_READ ? undefined : this.body + text;
  }

  /** Call it when the reply has come whole. */
  end(): void {
    // Some upstreams leave out the blank line after the last event.
    if (this.isStream) return this.events.feed('\n\n');
    this.read(this.body ?? '');
    this.ending ??= 'completed';
  }

  get usage(): Usage {
    const { input, output, cached, cacheRead, cacheWritten } = this.counts;
    return {
      model: this.model,
      input_tokens: input === undefined ? null : Math.min(MAX_COUNT, input + (cacheRead ?? 0) + (cacheWritten ?? 0)),
      cached_tokens: cached ?? cacheRead ?? null,
      output_tokens: output ?? null,
    };
  }

  private read(data: string): void {
    const event = parseJson(data);
    const type = valueAt(event, ['type']);
    if (FAILURES.includes(type) || valueAt(event, ['error'])) this.ending = 'failed';
    if (data === '[DONE]' || LAST_EVENTS.includes(type) || valueAt(event, ['choices', 0, 'finish_reason']))
      this.ending ??= 'completed';

    const reply = valueAt(event, ['response']) ?? valueAt(event, ['message']) ?? event;
    this.model ??= modelIn(reply);
    for (const [name, paths] of Object.entries(COUNTS) as [Count, Path[]][]) {
      const count = paths.map((path) => valueAt(reply, ['usage', ...path])).find(isCount);
      // Counts only grow, but a later event may repeat one as 0.
      if (count !== undefined) this.counts[name] = Math.max(count, this.counts[name] ?? 0);
    }
  }
}

/** For a call whose reply named no model. */
export function modelAskedFor(body: Buffer): string | null {
  const text = body.length > MAX_READ ? '' : body.toString();
  return exceededJsonLimit(text) ? null : modelIn(parseJson(text));
}

function modelIn(message: unknown): string | null {
  const model = valueAt(message, ['model']);
  return typeof model === 'string' && model !== '' && model.length <= MAX_MODEL_CHARS ? maskSecrets(model) : null;
}

function isCount(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MAX_COUNT;
}
