import { type Logger, logger } from '../../core/common/log';
import type { Leases } from '../../core/store/leases';
import { toFailure, WrongEndpoint } from './failures';
import { WIRE_FORMATS } from './formats';
import { DEFAULT_OUTPUT_TOKENS, type ModelTarget } from './formats/format';
import { type ModelLimits, serverLimits } from './limits';
import * as metrics from './metrics';
import { needsToken } from './presets';
import { trackProgress } from './progress';
import type { ProviderConfig } from './provider-config';
import { isLasting, type Quirk, quirksBehind } from './quirks';
import { toReply } from './reply';
import { portableSchema } from './schema';
import { Transport } from './transport';
import { type CallOptions, ModelFailure, type ModelReply, type ModelRequest, type Tool } from './types';

/**
 * `Timeout` limits each silence, so that a slow model can finish. A whole reply may take this many times as
 * long.
 */
const TIMEOUTS_PER_REPLY = 10;

/** Anthropic needs a limit in each request, and thinking counts towards it. */
const ROOM_TO_THINK_TOKENS = 32_000;

const portableTools = new WeakMap<Tool, Tool>();

/** One configured provider, and what has been learnt about its models. */
export class Provider {
  private readonly transport: Transport;
  private readonly limits: (model: string) => Promise<ModelLimits>;
  private readonly quirks = new Map<string, Quirk[]>();
  private readonly log: Logger;

  constructor(
    readonly config: ProviderConfig,
    private readonly leases: Pick<Leases, 'hold'>,
  ) {
    this.transport = new Transport(config);
    this.limits = serverLimits(config, this.transport);
    const family = config.format === 'chat' || config.format === 'responses' ? 'openai' : config.format;
    this.log = logger(`ai.prov.${family}`);
  }

  async inputLimit(model: string): Promise<number> {
    const window = (await this.limits(model)).window ?? this.config.contextWindow;
    const output = await this.outputLimit(model);
    return (
      window - Math.floor(output ? Math.min(output, window / 2) : Math.min(DEFAULT_OUTPUT_TOKENS, window / 4))
    );
  }

  async complete(model: string, request: ModelRequest, options: CallOptions): Promise<ModelReply> {
    const { name, maxConcurrency, url, token } = this.config;
    if (!token && needsToken(url)) {
      throw new ModelFailure('refused', name, `Provider "${name}" has no Token, which ${url.host} requires`);
    }
    if (!maxConcurrency) return this.measured(model, request, options);
    const admitted = metrics.queueingMetric.startTimer({ provider: name });
    return this.leases.hold(`provider ${name}`, maxConcurrency, options.signal, () => {
      admitted();
      return this.measured(model, request, options);
    });
  }

  /** The lowest of what is wanted, what is configured and what the model can write. */
  private async outputLimit(model: string, wanted?: number): Promise<number | undefined> {
    const limits = [wanted, this.config.maxOutputTokens].filter((limit) => limit !== undefined);
    if (limits.length === 0) return undefined;
    return Math.min(...limits, (await this.limits(model)).output ?? Infinity);
  }

  private async defaultOutputLimit(model: string): Promise<number | undefined> {
    const most = this.config.format === 'anthropic' ? (await this.limits(model)).output : undefined;
    return most && Math.min(most, ROOM_TO_THINK_TOKENS);
  }

  private async measured(model: string, request: ModelRequest, options: CallOptions): Promise<ModelReply> {
    const provider = this.config.name;
    const ended = metrics.durationMetric.startTimer({ provider });
    try {
      const maxOutputTokens =
        (await this.outputLimit(model, request.maxOutputTokens)) ?? (await this.defaultOutputLimit(model));
      const tools = request.tools.map(portable);
      const reply = await this.negotiate(model, { ...request, tools, maxOutputTokens }, options);
      const { usage, stop } = reply;
      metrics.requestsMetric.inc({ provider, outcome: 'ok' });
      for (const kind of ['input', 'cached', 'output'] as const) {
        metrics.tokensMetric.inc({ provider, kind }, usage[`${kind}Tokens`]);
      }
      this.log.debug({ provider, model, stop, calls: reply.calls.length, ...usage }, 'model replied');
      return reply;
    } catch (error) {
      const failure = options.signal.aborted ? undefined : toFailure(this.config, error);
      const outcome = failure?.kind ?? 'cancelled';
      metrics.requestsMetric.inc({ provider, outcome });
      this.log.debug({ provider, model, outcome }, 'model call failed');
      throw failure ?? options.signal.reason;
    } finally {
      ended();
    }
  }

  /** Sends the request, and again without each optional part that the server refuses. */
  private async negotiate(model: string, request: ModelRequest, options: CallOptions): Promise<ModelReply> {
    const quirks = [...(this.quirks.get(model) ?? [])];
    const targetWith = (...more: Quirk[]): ModelTarget => ({
      provider: this.config,
      model,
      quirks: new Set([...quirks, ...more]),
    });
    const jsonWith = (...more: Quirk[]): string =>
      JSON.stringify(WIRE_FORMATS[this.config.format].body(request, targetWith(...more)));
    for (;;) {
      try {
        const reply = await this.exchange(request, targetWith(), options);
        if (quirks.length > 0)
          this.quirks.set(
            model,
            quirks.filter((quirk) => isLasting(quirk, request)),
          );
        return reply;
      } catch (error) {
        const quirk = quirksBehind(error).find((candidate) => jsonWith(candidate) !== jsonWith());
        if (!quirk) throw error;
        this.log.info(
          { provider: this.config.name, model, quirk },
          'sending a refused request in another form',
        );
        quirks.push(quirk);
      }
    }
  }

  private async exchange(
    request: ModelRequest,
    target: ModelTarget,
    options: CallOptions,
  ): Promise<ModelReply> {
    const { name, timeoutMs } = this.config;
    const format = WIRE_FORMATS[this.config.format];
    const body = format.body(request, target);
    this.log.trace({ provider: name, messages: request.messages.length }, 'calling model');

    const timeouts = new AbortController();
    const limit = (ms: number, what: string): NodeJS.Timeout =>
      setTimeout(() => timeouts.abort(new Error(`${what} ${ms / 1000} s (see Timeout)`)), ms);
    const silence = limit(timeoutMs, 'it was silent for');
    const deadline = limit(timeoutMs * TIMEOUTS_PER_REPLY, 'it was still writing after');
    const fieldsSeen = new Set<string>();
    async function* watched(events: AsyncIterable<object>): AsyncGenerator<object> {
      for await (const event of events) {
        options.signal.throwIfAborted();
        silence.refresh();
        for (const field of Object.keys(event)) fieldsSeen.add(field);
        yield event;
      }
    }
    try {
      const signal = AbortSignal.any([options.signal, timeouts.signal]);
      // While Claude thinks it sends only pings, which its SDK does not pass on.
      const onBytes = (): unknown => this.config.format === 'anthropic' && silence.refresh();
      const progress = trackProgress(target, options);
      const draft = await format.read(
        watched(this.transport.events(body, signal, onBytes)),
        progress.add,
        body,
      );
      if (!draft) throw unfinished(fieldsSeen);
      progress.show(draft.text);
      return toReply(draft, target, body);
    } finally {
      clearTimeout(silence);
      clearTimeout(deadline);
    }
  }
}

function portable(tool: Tool): Tool {
  const converted = portableTools.get(tool) ?? { ...tool, parameters: portableSchema(tool.parameters) };
  portableTools.set(tool, converted);
  return converted;
}

/** A stream that was cut off is worth retrying, but JSON that no model API would send means a wrong URL. */
function unfinished(fieldsSeen: Set<string>): Error {
  const isForeign =
    fieldsSeen.size > 0 && !['choices', 'usage', 'type', 'done'].some((field) => fieldsSeen.has(field));
  return isForeign
    ? new WrongEndpoint("did not answer as a model's API")
    : new Error('the reply was cut off');
}
