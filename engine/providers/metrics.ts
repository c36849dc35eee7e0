import { Counter, Histogram } from 'prom-client';

export const requestsMetric = new Counter({
  name: 'nocturne_model_requests_total',
  help: 'Model calls by outcome: ok, outage, overflow, rejected or cancelled',
  labelNames: ['provider', 'outcome'] as const,
});

export const tokensMetric = new Counter({
  name: 'nocturne_model_tokens_total',
  help: 'Tokens by kind: input, cached (a part of input) or output',
  labelNames: ['provider', 'kind'] as const,
});

export const failoversMetric = new Counter({
  name: 'nocturne_model_failovers_total',
  help: 'Calls handed to a fallback provider',
  labelNames: ['provider', 'fallback'] as const,
});

const buckets = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];

export const durationMetric = new Histogram({
  name: 'nocturne_model_request_seconds',
  help: 'Time from sending a model call to its end',
  labelNames: ['provider'] as const,
  buckets,
});

export const queueingMetric = new Histogram({
  name: 'nocturne_model_queue_seconds',
  help: 'Time that a model call waited for a free slot under MaxConcurrency',
  labelNames: ['provider'] as const,
  buckets,
});
