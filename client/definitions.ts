import type { z } from 'zod';
import type { streams } from '../api/updates';
import type { Route } from '../engine/gate/operation';
import type { uploaded, uploadOptions } from '../engine/knowledge/upload';
import type { RoutedDefinition, RoutedStream } from '../features';
import type { credentials, session } from '../features/access/session-routes';
import type { exportRequest } from '../features/audit/export-routes';
import type { importOptions, importReport } from '../features/import/import';
import type { signOnOffer } from '../features/sign-on/routes';

type Nothing = Record<string, never>;

/** What the server's operations take and return, by name. */
export type Operations = {
  [Definition in RoutedDefinition as Definition['name']]: {
    input: z.input<Definition['input']>;
    reply: Awaited<ReturnType<Definition['handler']>>;
    route: Definition['route'];
  };
} & HandWrittenOperations;

/** Routes that take and return JSON, but whose types do not follow from a definition. */
interface HandWrittenOperations {
  login: { input: z.input<typeof credentials>; reply: z.output<typeof session> };
  logout: { input: Nothing; reply: undefined };
  'set-session-cookie': { input: Nothing; reply: undefined };
  'get-sso-offer': { input: Nothing; reply: z.output<typeof signOnOffer> };
  'nxai-set-context': { input: { objectId?: number; incidentId?: number }; reply: undefined };
  /** Its handler also serves the model, with another reply, so the handler's type does not give this one. */
  'run-script': { reply: { id: number } };
  /** The bodies of these two are in the formats of other programs. */
  'send-generic-alerts': { input: Record<string, unknown>; reply: unknown };
  'send-alertmanager-alerts': { input: Record<string, unknown>; reply: unknown };
}

export type Streams = {
  [Stream in RoutedStream | (typeof streams)[number] as Stream['name']]: {
    input: z.input<Stream['input']>;
    event: ReturnType<Stream['events']> extends AsyncIterable<infer Event> ? Event : never;
    route: { method: 'GET'; path: Stream['path'] };
  };
};

/** Routes that are reached through `pathOf`. Their input is the query. */
export interface RawRoutes {
  'import-nodes': { input: z.input<typeof importOptions>; reply: z.output<typeof importReport> };
  'upload-document': { input: z.input<typeof uploadOptions>; reply: z.output<typeof uploaded> };
  'export-audit': { input: z.input<typeof exportRequest> };
  'export-chat': { input: Nothing };
  'open-terminal': { input: { node: string | number; cols?: number; rows?: number } };
  'open-workflow': { input: Nothing };
  'begin-sso': { input: { returnTo?: string } };
  mcp: { input: { skills?: string } };
}

export type Definitions = Operations & Streams & RawRoutes;

/** The generated table must have the route of each definition. It also lists routes that only other programs call. */
export type RouteTable = Record<string, Route> & {
  [Name in keyof Definitions]: Definitions[Name] extends { route: infer Exact extends Route }
    ? Pick<Exact, 'method' | 'path'>
    : Route;
};
