// Adds up the caller's calls through the LLM proxy.
import type { HubClient } from '../../client/hub-client.ts';
import type { LlmCall } from '../../protocol/llm-proxy.ts';
import { ageOf, counted, oneLine } from '../../protocol/text.ts';
import { daysAgo } from '../../system/time.ts';
import { bold, columns, dim, lines } from '../style.ts';

const TOKENS = ['input_tokens', 'cached_tokens', 'output_tokens'] as const;
const SUMS = ['calls', 'failed', 'cancelled', ...TOKENS] as const;
type Totals = Record<(typeof SUMS)[number], number>;

export interface UsageReport {
  days: number;
  totals: Totals;
  models: (Totals & Pick<LlmCall, 'model'>)[];
  /** The newest calls. */
  items: LlmCall[];
}

export async function usageReport(hub: HubClient, days: number, limit: number): Promise<UsageReport> {
  const calls = await callsSince(hub, daysAgo(days));
  const models = [...new Set(calls.map((call) => call.model))]
    .map((model) => ({ model, ...totalsOf(calls.filter((call) => call.model === model)) }))
    .toSorted((a, b) => b.calls - a.calls);
  return { days, totals: totalsOf(calls), models, items: calls.slice(0, limit) };
}

export function totalsText({ days, totals }: Pick<UsageReport, 'days' | 'totals'>): string {
  const period = `in the last ${days === 1 ? '24 hours' : `${days} days`}`;
  if (totals.calls === 0) return `No calls ${period}.`;
  const failed = totals.failed > 0 ? ` (${totals.failed} failed)` : '';
  return `${counted(totals.calls, 'call')} ${period}${failed}: ${figure(totals.input_tokens)} tokens in, ${figure(totals.output_tokens)} out.`;
}

export function usageText(report: UsageReport): string {
  const { models, items } = report;
  if (items.length === 0) return totalsText(report);
  const nameOf = (model: string | null): string => oneLine(model ?? 'unknown');
  const byModel = models.map((row) => [nameOf(row.model), ...SUMS.map((sum) => figure(row[sum]))]);
  const newest = items.map((call) => [
    ageOf(call.created_at),
    nameOf(call.model),
    call.outcome + ((call.status ?? 0) >= 300 ? ` (HTTP ${call.status})` : ''),
    ...TOKENS.map((count) => figure(call[count])),
    dim(call.path),
  ]);
  return lines(
    totalsText(report),
    '',
    columns([['Model', 'Calls', 'Failed', 'Cancelled', 'In', 'Cached', 'Out'].map(bold), ...byModel]),
    '',
    columns([['When', 'Model', 'Outcome', 'In', 'Cached', 'Out', 'Path'].map(bold), ...newest]),
  );
}

async function callsSince(hub: HubClient, since: string): Promise<LlmCall[]> {
  const calls: LlmCall[] = [];
  for (let cursor: string | undefined; ;) {
    const { items, next_cursor } = await hub.call('listLlmCalls', { limit: 1000, cursor });
    const recent = items.filter((call) => call.created_at >= since);
    calls.push(...recent);
    if (!next_cursor || recent.length < items.length) return calls;
    cursor = next_cursor;
  }
}

function totalsOf(calls: LlmCall[]): Totals {
  const sum = (count: (typeof TOKENS)[number]): number => calls.reduce((total, call) => total + (call[count] ?? 0), 0);
  const ended = (outcome: LlmCall['outcome']): number => calls.filter((call) => call.outcome === outcome).length;
  return {
    calls: calls.length,
    failed: ended('failed'),
    cancelled: ended('cancelled'),
    input_tokens: sum('input_tokens'),
    cached_tokens: sum('cached_tokens'),
    output_tokens: sum('output_tokens'),
  };
}

function figure(count: number | null): string {
  return count?.toLocaleString('en-US') ?? '-';
}
