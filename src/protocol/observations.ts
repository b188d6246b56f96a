// What hooks capture, and the memories that are made of it.
import * as z from 'zod';
import { CaptureMode } from './fields.ts';
import { Proposal } from './proposals.ts';

export const ObservationConfig = z.object({
  capture_mode: CaptureMode.describe('For events that name none; hooks name their own'),
  consolidation_scheduler: z.enum(['embedded', 'off']),
  promotion_mode: z.enum(['propose', 'execute']),
});
export type ObservationConfig = z.infer<typeof ObservationConfig>;

export const Observation = z.object({
  id: z.string(),
  kind: z.enum(['command', 'turn_end', 'session_end']),
  agent: z.string().nullable(),
  session_id: z.string(),
  repo: z.string().nullable(),
  command: z.string().nullable(),
  exit_code: z.int().nullable(),
  output: z.string(),
  created_at: z.string(),
});
export type Observation = z.infer<typeof Observation>;

export const Consolidation = z.object({
  observations: z.int().describe('Read in this run'),
  proposed: z.int(),
  promoted: z.int(),
  open: z.int().describe('Proposals that wait for a decision, from earlier runs too'),
  items: z.array(Proposal),
});
export type Consolidation = z.infer<typeof Consolidation>;

export const SchedulerStatus = ObservationConfig.extend({
  observations: z.int(),
  pending: z.int().describe('Observations that no run has read'),
  proposals: z.int().describe('Those that wait for a decision'),
  promoted: z.int(),
  last_run_at: z.string().nullable(),
});
export type SchedulerStatus = z.infer<typeof SchedulerStatus>;
