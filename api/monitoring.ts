import type { RequestHandler, Router } from 'express';
import { collectDefaultMetrics, Histogram, register } from 'prom-client';
import { z } from 'zod';
import { Refusal } from '../core/common/errors';
import { logger } from '../core/common/log';
import type { RouteTools } from '../engine/raw-routes';
import { publicEndpoint } from '../engine/raw-routes';

const log = logger('api');

collectDefaultMetrics();

const durations = new Histogram({
  name: 'nocturne_http_request_duration_seconds',
  help: 'Time from an HTTP request to the end of its reply',
  labelNames: ['method', 'route', 'status'],
  buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10],
});

/**
 * Logs and counts by route template, because a real path or query may contain a secret, and labels must be
 * few.
 */
export const observeRequests: RequestHandler = (request, response, next) => {
  const stopTimer = durations.startTimer();
  response.once('close', () => {
    const labels = {
      method: request.method,
      route: String(request.route?.path ?? 'other'),
      status: response.headersSent ? response.statusCode : 499,
    };
    const ms = Math.round(stopTimer(labels) * 1000);
    log.debug({ ...labels, ms, userId: response.locals.userId, address: request.ip }, 'request');
  });
  next();
};

export function monitoringRoutes(isReady: () => Promise<boolean>): {
  mount(router: Router, tools: Pick<RouteTools, 'document'>): void;
} {
  const output = z.object({ status: z.string() });
  return {
    mount(router, { document }) {
      document({ ...publicEndpoint('check-health', '/healthz', '200 while the process answers'), output });
      router.get('/healthz', (_request, response) => {
        response.json({ status: 'ok' });
      });

      document({
        ...publicEndpoint('check-readiness', '/readyz', '200 once work can run, else 503'),
        output,
      });
      router.get('/readyz', async (_request, response) => {
        if (!(await isReady().catch(() => false))) throw new Refusal('unavailable', 'Nocturne is not ready');
        response.json({ status: 'ready' });
      });

      document({
        ...publicEndpoint('get-prometheus-metrics', '/metrics', 'Prometheus metrics'),
        produces: 'text/plain',
      });
      router.get('/metrics', async (_request, response) => {
        const text = await register.metrics();
        response.set('Content-Type', register.contentType).end(text);
      });
    },
  };
}
