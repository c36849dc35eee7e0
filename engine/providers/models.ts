import { logger } from '../../core/common/log';
import type { Leases } from '../../core/store/leases';
import type { Config } from './config';
import { failoversMetric } from './metrics';
import { Provider } from './provider';
import type { ProviderConfig } from './provider-config';
import { isNamed, servingProvider } from './routing';
import {
  type CallOptions,
  type ModelChoice,
  ModelFailure,
  type ModelReply,
  type ModelRequest,
  type Models,
  type ProviderSummary,
  type Slot,
} from './types';

export const HOW_TO_STORE_A_PROVIDER =
  'An admin can add one in the console under Admin > Providers, or with `nocturne provider create`';

const log = logger('ai.provider');

export function createModels(config: Pick<Config, 'providers'>, leases: Pick<Leases, 'hold'>): Models {
  const providers = config.providers.map((provider) => new Provider(provider, leases));
  const named = (name: string | undefined): Provider | undefined =>
    providers.find((provider) => isNamed(name)(provider.config));
  const serving = (slot: Slot): Provider | undefined => named(servingProvider(config.providers, slot)?.name);

  const chosen = ({ slot, provider }: ModelChoice): Provider | undefined =>
    provider ? named(provider) : serving(slot);

  function choose(choice: ModelChoice): Provider {
    const { slot, provider: name } = choice;
    const provider = chosen(choice);
    if (provider) return provider;
    const known = providers.map((other) => other.config.name).join(', ');
    if (!known)
      throw new ModelFailure('refused', 'none', `No model provider is set up. ${HOW_TO_STORE_A_PROVIDER}`);
    const missing = name ? `is named "${name}"` : `serves the ${slot} slot`;
    throw new ModelFailure('refused', name ?? 'none', `No provider ${missing}. The providers are: ${known}`);
  }

  async function complete(
    choice: ModelChoice,
    request: ModelRequest,
    options: CallOptions,
  ): Promise<ModelReply> {
    const failures: ModelFailure[] = [];
    let provider = choose(choice);
    let model = choice.model ?? provider.config.model;
    for (;;) {
      try {
        return await provider.complete(model, request, options);
      } catch (error) {
        if (!(error instanceof ModelFailure)) throw error;
        failures.push(error);
        const isUnusable = error.kind === 'outage' || error.kind === 'refused';
        const next = isUnusable && !options.withoutFallback ? named(provider.config.fallback) : undefined;
        if (!next || failures.some((failure) => failure.provider === next.config.name)) {
          throw combined(error, failures);
        }
        const handover = { provider: provider.config.name, fallback: next.config.name };
        failoversMetric.inc(handover);
        log.warn({ ...handover, kind: error.kind }, 'provider failed; trying its fallback');
        options.onText?.('');
        provider = next;
        model = next.config.model;
      }
    }
  }

  return {
    complete,
    async inputLimit(choice) {
      // Without a provider any limit will do, because `complete` reports the missing provider.
      const provider = chosen(choice);
      return provider?.inputLimit(choice.model ?? provider.config.model) ?? 128_000;
    },
    serves: (slot) => serving(slot) !== undefined,
    providerOf: (choice) => chosen(choice)?.config.name,
    providers: () => config.providers.map(summaryOf),
  };
}

export function summaryOf({ name, type, model, slots, fallback, stored }: ProviderConfig): ProviderSummary {
  return { name, type, model, slots, fallback: fallback ?? null, readOnly: !stored };
}

/** A fallback's wrong key does not end the run: the first provider is still worth waiting for. */
function combined(last: ModelFailure, failures: ModelFailure[]): ModelFailure {
  const [first] = failures;
  if (!first || first === last || last.kind === 'overflow') return last;
  const delays = failures.flatMap(({ retryAfterMs }) => retryAfterMs ?? []);
  const message = failures.map((failure) => failure.message).join('. Fallback: ');
  return new ModelFailure(
    failures.some(({ kind }) => kind === 'outage') ? 'outage' : first.kind,
    first.provider,
    message,
    delays.length > 0 ? Math.min(...delays) : undefined,
  );
}
