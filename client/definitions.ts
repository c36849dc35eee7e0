import type { z } from 'zod';
import type { ChangeEvent } from '../api/updates';
import type { Route } from '../engine/gate/operation';
import type { RunEvent } from '../engine/loop/follow';
import type { RoutedOperation } from '../features';
import type { credentials, session } from '../features/access/session-routes';
import type { exportRequest } from '../features/audit/export-routes';
import type { importOptions, importReport } from '../features/import/import';
import type { signOnOffer } from '../features/sign-on/routes';

type Nothing = Record<string, never>;

/** What the server's operations take and return, by name. */
export type Operations = {
  [Operation in RoutedOperation as Operation['name']]: {
    input: z.input<Operation['input']>;
    reply: Awaited<ReturnType<Operation['handler']>>;
  };
} & HandWrittenOperations;

/** Routes that the server mounts by hand, but that take and return JSON as operations do. */
interface HandWrittenOperations {
  login: { input: z.input<typeof credentials>; reply: z.output<typeof session> };
  logout: { input: Nothing; reply: undefined };
  'set-session-cookie': { input: Nothing; reply: undefined };
  'get-sso-offer': { input: Nothing; reply: z.output<typeof signOnOffer> };
  /** The bodies of these two are in the formats of other programs. */
  'send-generic-alerts': { input: Record<string, unknown>; reply: unknown };
  'send-alertmanager-alerts': { input: Record<string, unknown>; reply: unknown };
}

export interface Streams {
  'follow-run': { input: { after?: number }; event: RunEvent };
  'follow-updates': { input: Nothing; event: ChangeEvent };
}

/** Routes that are reached through `pathOf`. Their input is the query. */
export interface RawRoutes {
  'import-nodes': { input: z.input<typeof importOptions>; reply: z.output<typeof importReport> };
  'export-audit': { input: z.input<typeof exportRequest> };
  'export-chat': { input: Nothing };
  'open-terminal': { input: { node: string | number; cols?: number; rows?: number } };
  'open-workflow': { input: Nothing };
  'begin-sso': { input: { returnTo?: string } };
  mcp: { input: { skills?: string } };
}

export type Definitions = Operations & Streams & RawRoutes;

/** The generated table must have a route for each definition. It also lists routes that only other programs call. */
export type RouteTable = Record<keyof Definitions, Route> & Record<string, Route>;
