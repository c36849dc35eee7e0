import type { Request, Response } from 'express';
import type { z } from 'zod';
import type { Context, Needed, Route, Services } from './gate/operation';

/** The OpenAPI description of one route. Every `Operation` already has this shape. */
export interface OpenApiEndpoint {
  name: string;
  description: string;
  route: Route;
  right: Needed | 'anyone';
  input?: z.ZodType;
  output?: z.ZodType;
  /** The media types of a body that the route reads itself. Its input is then all in the URL. */
  consumes?: string[];
  /** The media type of a reply that is not JSON. */
  produces?: string;
  /** It honours an Idempotency-Key. */
  takesKey?: boolean;
}

/** What the API hands to a route that reads its own request or writes its own reply. */
export interface RouteTools {
  services: Services;
  /** Refuses unless the caller has the right. Call it before reading the body. */
  authenticate(request: Request, response: Response, right: Needed): Promise<Context>;
  /** The path parameters and the query, converted and validated. */
  urlInput<Schema extends z.ZodType>(request: Request, schema: Schema): z.output<Schema>;
  /** Lists a route in /openapi.json, and has other methods on its path answered with 405. */
  document(endpoint: OpenApiEndpoint): void;
}

export function publicEndpoint(name: string, path: `/${string}`, description: string): OpenApiEndpoint {
  return { name, description, route: { method: 'GET', path }, right: 'anyone' };
}
