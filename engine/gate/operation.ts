import type { z } from 'zod';
import type { Actor, Right } from '../../core/access/actor';
import type { LiveRedactor } from '../../core/access/redaction';
import type { Vault } from '../../core/access/vault';
import type { Devices } from '../../core/devices';
import type { Contact } from '../../core/devices/policy';
import type { Platform } from '../../core/platforms';
import type { Bus } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import type { Leases } from '../../core/store/leases';
import type { EngineHooks } from '../hooks';
import type { Models } from '../providers/types';

/** `read` and `note` run at once, `write` needs approval, `dangerous` never runs. */
const EFFECTS = ['read', 'note', 'write', 'dangerous'] as const;
export type Effect = (typeof EFFECTS)[number];

/** An `mcp` run is one call of an outside assistant, and its subject is the token that was used. */
export const RUN_KINDS = ['task', 'operator', 'chat', 'mcp', 'playbook'] as const;
export type RunKind = (typeof RUN_KINDS)[number];

/** A run of these kinds has no model. Code gives it one call, and it ends with that call. */
export function isSingleCall(kind: string): kind is 'mcp' | 'playbook' {
  return kind === 'mcp' || kind === 'playbook';
}

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Path parameters, the query and the body together form the operation's input. */
  path: `/${string}`;
  /** The status of a success; 200 unless the handler returns nothing, which is 204. */
  status?: 201 | 202;
}

/** What a process opens once and hands to every operation. */
export interface Services extends LiveRedactor {
  db: Db;
  bus: Bus;
  leases: Leases;
  vault: Vault;
  models: Models;
  devices: Devices;
  registry: FunctionRegistry;
  features: readonly (EngineHooks & WriteHooks)[];
  /** The PromptInjectionGuard option of the config file. */
  guardsAgainstInjection: boolean;
}

/** Called around each command that changes a node. They must be quick, and must not throw. */
export interface WriteHooks {
  /** It is also called once for all the nodes of a wave, before it is called for each. */
  beforeWrite?(context: Omit<Context, 'actor'>, ...targets: Target[]): Promise<void>;
  afterWrite?(context: Omit<Context, 'actor'>, target: Target): Promise<void>;
}

/** What `Registry` provides. Functions and services refer to each other, so their types share this file. */
export interface FunctionRegistry {
  skills: Skill[];
  functions: AssistantFunction[];
  setStoredSkills(stored: Skill[]): void;
  find(name: string): AssistantFunction | undefined;
  offered(kind: RunKind, loadedSkills: string[], withheld: string[]): AssistantFunction[];
  isListed(definition: AssistantFunction, loadedSkills: string[], withheld: string[]): boolean;
  isWithheld(definition: AssistantFunction, names: string[]): boolean;
}

export interface Context extends Services {
  actor: Actor;
  /** Aborts when the caller has gone away or the run was cancelled. */
  signal: AbortSignal;
}

export type Needed = Right | 'signed-in';

interface Definition<Input extends z.ZodType, Name extends string> {
  /** kebab-case. It is also the model's tool name and the OpenAPI operation id. */
  name: Name;
  description: string;
  input: Input;
  /** The system right needed. Rights on objects are checked where the objects are looked up. */
  right: Needed;
}

/** An action that only people can call, over HTTP. It declares no effect, so no skill can offer it. */
export interface Operation<
  Input extends z.ZodType = z.ZodType,
  Output extends z.ZodType = z.ZodType,
  Name extends string = string,
  At extends Route = Route,
> extends Definition<Input, Name> {
  route: At;
  output: Output;
  /** Unless the method is GET or `remote` is set, it runs in one transaction with its audit row. */
  handler(context: Context, input: z.output<Input>): Promise<z.output<Output>>;
  /** The handler waits on something other than Postgres, so it must not hold a transaction. */
  remote?: true;
  /** Set to false for frequent and harmless operations, such as marking a message as read. */
  audited?: false;
  /** The objects to list in the audit row. Called before the handler, which may delete them. */
  auditedOn?(context: Context, input: z.output<Input>): Promise<NamedObject[]>;
  /** The id of a created or renamed object to list in the audit row. Called after the handler. */
  auditedOnResult?(output: z.output<Output>): number;
}

/** An object that a call acts on, as it was resolved. An approval is void once any field differs. */
export interface Target {
  id: number;
  name: string;
  /** Where the call would really go, such as `ops@192.0.2.7:22 (linux)`. */
  endpoint?: string;
  platform?: Platform;
  /** Set when a write goes to several nodes at once. Nodes with the same number are changed together. */
  wave?: number;
}

export type NamedObject = Pick<Target, 'id' | 'name'>;

/** A system that is not a node, such as an MCP server. An approval is void once its name or endpoint differs. */
export interface ExternalSystem {
  name: string;
  endpoint: string;
  id?: never;
  platform?: never;
}

export type Destination = Target | ExternalSystem;

/** What one call would do, worked out from its arguments before it runs. */
export interface Assessment {
  effect: Effect;
  /** Why it has that effect, for the person who is asked to approve it. */
  reason?: string;
  /** The model's own reason for this call, from its argument `rationale`. It is not part of what is approved. */
  rationale?: string;
  targets?: Target[];
  /**
   * The external system that the call goes to. A write there always needs approval, so name it in `reason`.
   */
  outside?: ExternalSystem;
  /** The exact text that would be sent to the targets. */
  command?: string;
  /** The hosts that the call would contact or look up. A host outside the estate requires approval. */
  contacts?: Contact[];
  /** Forces an approval, even in Go Nuts mode and even for a read, such as a heavy one on many nodes. */
  needsApproval?: boolean;
  /** A maintenance window. The approval stays valid until it ends, and the handler waits for it to start. */
  window?: { from: Date; until: Date };
  /**
   * The command may contain secret placeholders, because the handler restores each secret to its original
   * position.
   */
  restoresSecrets?: true;
}

/**
 * Claims the right to send a write. Await it after connecting and just before the first byte. It throws if
 * denied. Reads need no claim. `job` names a detached write, so that it can be found after a lost connection.
 */
export type Claim = (job?: string) => Promise<OpenWrite>;

/** A write from its claim until its ledger entry has a result. */
export interface OpenWrite {
  /** Await it before each part of the write. It throws once others have dealt with the node. */
  requireLatest(): Promise<void>;
  showOutput(outputSoFar: () => string): void;
  storeResult(answer: SendResult): Promise<SendResult>;
}

export interface CallContext extends Context {
  /** Absent when a person calls the function's route. */
  call?: { id: number; runId: number };
  /** What the gate cleared. A handler acts on these targets, and does not look them up again. */
  assessment: Assessment;
  /**
   * The only way for a remote function to reach a node or `assessment.outside`. For a write it holds the
   * writer lease and updates the ledger, so `work` gets past its claim at most once. The result is redacted.
   */
  send(
    target: Destination,
    work: (claim: Claim | undefined, signal: AbortSignal) => Promise<SendResult>,
  ): Promise<SendResult>;
}

export interface SendResult {
  ok: boolean;
  text: string;
  /** Set for a Linux command that ran to its end. */
  exitCode?: number;
}

/** A handler returns this when the work ran and reported failure, such as a change's exit status. */
export class Failed {
  constructor(readonly text: string) {}
}

/** A handler returns this when it knows best how to shorten a long result. `read-output` has the whole text. */
export class Abridged {
  constructor(
    readonly text: string,
    readonly preview: string,
  ) {}
}

/** A handler returns this to wait without holding a worker. It runs again at `until`, or on `resumeCall`. */
export class Asleep {
  constructor(readonly until: Date) {}
}

/** What a model may call. With a route, people can call it too. */
export interface AssistantFunction<
  Input extends z.ZodType = z.ZodType,
  Output = unknown,
  Name extends string = string,
  At extends Route = Route,
> extends Definition<Input, Name> {
  /** The effect, or how to work it out. It throws a Refusal when the actor may not touch a target. */
  effect:
    | Effect
    | {
        assess(context: Context, input: z.output<Input>): Promise<Assessment>;
        /** What the reference shows, if not `write`. The gate never reads it. */
        usually?: Effect | 'by command';
      };
  /**
   * Returns text, or data that the model reads as JSON. The model also reads the message of a Refusal. Unless
   * `remote` is set, a note or a write runs in one transaction with its result.
   */
  handler(context: CallContext, input: z.output<Input>): Promise<Output>;
  /** The handler waits on something other than Postgres. It runs as a heartbeating activity. */
  remote?: true;
  /**
   * The function manages the run itself. It is never evidence, is not audited, and also runs in a dry run.
   */
  bookkeeping?: true;
  /**
   * The function reads stored text, such as a runbook or an earlier finding, so its result cannot be cited as
   * evidence.
   */
  notEvidence?: true;
  /** Its result may hold what only its user may see, so a task that calls it becomes private. */
  personal?: true;
  /** The kinds of run that are offered it; all of them when absent. */
  offeredTo?: RunKind[];
  /** For a basic function that few runs need. It can always be called, but is listed only with this skill. */
  listedWith?: string;
  /** Another function does the same. This one can still be called, but is listed only if that one is withheld. */
  replacedBy?: string;
  route?: At;
  /** What a model reads in place of the JSON that the route returns. */
  asText?(output: Output): string;
  /** Describes the route's reply in OpenAPI. */
  output?: z.ZodType<Output>;
}

export interface StreamEvent {
  event: string;
  /** Sent as JSON. */
  data: unknown;
  /** A client that reconnects passes the last one back, as the input's `after`. */
  id?: number | string;
}

/** Served as server-sent events. `events` must end when `context.signal` aborts. */
export interface Stream<
  Input extends z.ZodType = z.ZodType,
  Event extends StreamEvent = StreamEvent,
  Name extends string = string,
  Path extends Route['path'] = Route['path'],
> extends Definition<Input, Name> {
  path: Path;
  events(context: Context, input: z.output<Input>): AsyncIterable<Event>;
}

// These three keep the name, the route and the schemas as exact types, from which the typed client is derived.
// A list of their results must therefore have no type annotation.

export function defineOperation<
  Input extends z.ZodType,
  Output extends z.ZodType,
  const Name extends string,
  const At extends Route,
>(operation: Operation<Input, Output, Name, At>): Operation<Input, Output, Name, At> {
  return operation;
}

export function defineFunction<
  Input extends z.ZodType,
  Output,
  const Name extends string,
  const At extends Route = never,
>(
  definition: AssistantFunction<Input, Output, Name, At>,
): AssistantFunction<Input, Output, Name, NoInfer<At>> {
  return definition;
}

export function defineStream<
  Input extends z.ZodType,
  Event extends StreamEvent,
  const Name extends string,
  const Path extends Route['path'],
>(stream: Stream<Input, Event, Name, Path>): Stream<Input, Event, Name, Path> {
  return stream;
}

/** A guide and the functions that come with it when a run loads it. */
export type Skill = {
  name: string;
  /** One line that tells the model when to load it. */
  description: string;
  functions: AssistantFunction[];
} & Guide;

/** The folder that holds `guide.md`, or the text itself. */
type Guide = { folder: string } | { guide: string };
