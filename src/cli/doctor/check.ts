import { describeError } from '../../protocol/errors.ts';

export interface Check {
  name: string;
  status: 'ok' | 'warn' | 'fail' | 'skip';
  message: string;
  fix?: string;
  /** Shown with --verbose. */
  detail?: string;
}

export function failedCheck(name: string, error: unknown): Check {
  const { message, hint } = describeError(error);
  return { name, status: 'fail', message, fix: hint?.includes('memhub doctor') ? undefined : hint };
}
