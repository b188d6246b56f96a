import * as z from 'zod';
import { hasBody, IDEMPOTENCY_HEADER, type Route } from '../../protocol/route.ts';
import { ROUTES } from '../../protocol/routes.ts';
import { VERSION } from '../../protocol/version.ts';

const Failure = z.object({
  ok: z.literal(false),
  error: z.object({ code: z.string(), message: z.string(), hint: z.string().optional() }),
});

export function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [name, route] of Object.entries<Route>(ROUTES)) {
    (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {})[route.method.toLowerCase()] = operationOf(name, route);
  }
  return {
    openapi: '3.1.0',
    info: { title: 'memhub', version: VERSION },
    security: [{ key: [] }],
    components: {
      securitySchemes: { key: { type: 'http', scheme: 'bearer' } },
      schemas: { Failure: schemaOf(Failure) },
    },
    paths,
  };
}

function operationOf(name: string, route: Route): object {
  const { path, summary, input, output, audience } = route;
  const { properties = {}, required = [] } = schemaOf(input);
  const inPath = (field: string): boolean => path.split('/').includes(`:${field}`);
  const parameters: object[] = Object.entries(properties)
    .filter(([field]) => inPath(field) || !hasBody(route))
    .map(([field, schema]) => ({
      name: field,
      in: inPath(field) ? 'path' : 'query',
      required: required.includes(field),
      schema,
    }));
  if (['saveMemory', 'saveHandoff', 'saveDocument'].includes(name)) {
    parameters.push({
      name: IDEMPOTENCY_HEADER,
      in: 'header',
      description: 'A repeat is not applied again',
      schema: { type: 'string' },
    });
  }
  const body = z.object(Object.fromEntries(Object.entries(input.shape).filter(([field]) => !inPath(field))));
  return {
    operationId: name,
    summary,
    parameters,
    'x-audience': audience,
    ...(audience === 'public' && { security: [] }),
    ...(hasBody(route) && { requestBody: asJson(schemaOf(body)) }),
    responses: {
      200: { description: 'Success', ...asJson(schemaOf(output)) },
      default: { description: 'Failure', ...asJson({ $ref: '#/components/schemas/Failure' }) },
    },
  };
}

/** As input, which allows further properties: later versions add fields to replies too. */
function schemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: 'input' });
  return json;
}

function asJson(schema: object): object {
  return { content: { 'application/json': { schema } } };
}
