import type * as z from 'zod';

/** Who may call a route. `any key` includes one that is limited to a knowledge base; `user` does not. */
export type Audience = 'public' | 'any key' | 'user' | 'admin';

export interface Route<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Input fields named here as `:field` travel in the path, the rest in the body or, with none, the query. */
  path: string;
  summary: string;
  input: Input;
  output: Output;
  audience: Audience;
}

type Definer<Who> = <Input extends z.ZodObject, Output extends z.ZodType>(
  address: `${Route['method']} /${string}`,
  summary: string,
  input: Input,
  output: Output,
) => Route<Input, Output> & { audience: Who };

function routeFor<Who extends Audience>(audience: Who): Definer<Who> {
  return (address, summary, input, output) => {
    const [method, path] = address.split(' ');
    return { method: method as Route['method'], path: `/api${path}`, summary, input, output, audience };
  };
}

export const forAnyone = routeFor('public');
export const forAnyKey = routeFor('any key');
export const forUsers = routeFor('user');
export const forAdmins = routeFor('admin');

export function hasBody({ method }: Route): boolean {
  return method === 'POST' || method === 'PATCH';
}

/** A save that repeats an earlier value of this header is not applied again. */
export const IDEMPOTENCY_HEADER = 'idempotency-key';
