// The only requests that the LLM proxy passes on. An upstream's key opens far more, such as its files and billing.

export interface Endpoint {
  /** Under /v1. */
  path: string;
  /** Both APIs list models. */
  api: 'openai' | 'anthropic' | 'either';
  /** Whether it runs a model, and so is recorded. */
  isMetered: boolean;
}

const POSTED: Endpoint[] = [
  { path: '/responses', api: 'openai', isMetered: true },
  { path: '/responses/compact', api: 'openai', isMetered: true },
  { path: '/chat/completions', api: 'openai', isMetered: true },
  { path: '/messages', api: 'anthropic', isMetered: true },
  { path: '/messages/count_tokens', api: 'anthropic', isMetered: false },
];

/** An id may be `vendor/name:tag`. No part of it starts with a dot, however the upstream decodes it. */
const MODELS = /^\/v1(\/models(?:(?:\/|%2[Ff])\w(?:[\w.:@-]|%3[Aa]|%40){0,200}){0,8})$/;

/** `path` is as the client sent it, neither decoded nor normalised. */
export function findEndpoint(method: string, path: string): Endpoint | undefined {
  if (method === 'POST') return POSTED.find((endpoint) => `/v1${endpoint.path}` === path);
  const models = method === 'GET' ? MODELS.exec(path)?.[1] : undefined;
  return models ? { path: models, api: 'either', isMetered: false } : undefined;
}
