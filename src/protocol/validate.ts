import type * as z from 'zod';
import { MemhubError } from './errors.ts';

/** Listing every issue of a huge request would take far more memory than the request. */
const FIRST_ISSUE: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

export function describeIssues({ issues }: z.ZodError): string {
  return issues
    .slice(0, 3)
    .map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '))
    .join('; ');
}

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, FIRST_ISSUE);
  if (result.success) return result.data;
  const tooLarge = result.error.issues.some((issue) => issue.code === 'custom' && issue.params?.tooLarge);
  throw new MemhubError(tooLarge ? 'too_large' : 'invalid_input', describeIssues(result.error));
}
