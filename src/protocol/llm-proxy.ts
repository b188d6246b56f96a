// The status and usage of the hub's LLM proxy ("LLM gateway" to users). Proxied requests have no schema here.
import * as z from 'zod';

/** What to do, on the hub's machine, about a hub that has no upstream. */
export const HOW_TO_SET_UPSTREAM =
  'run `memhub config set upstream_url https://api.openai.com/v1` (or another provider), then `memhub config set upstream_key KEY`.';

export const LlmProxyStatus = z.object({
  paths: z.array(z.string()).describe('Those that have an upstream'),
});
export type LlmProxyStatus = z.infer<typeof LlmProxyStatus>;

export const LlmCall = z.object({
  id: z.string(),
  key_id: z.string(),
  path: z.string(),
  model: z.string().nullable(),
  status: z.int().nullable().describe("The upstream's HTTP status"),
  outcome: z.enum(['completed', 'cancelled', 'failed']),
  input_tokens: z.int().nullable().describe('Includes cached tokens'),
  cached_tokens: z.int().nullable(),
  output_tokens: z.int().nullable(),
  duration_ms: z.int(),
  created_at: z.string(),
});
export type LlmCall = z.infer<typeof LlmCall>;
