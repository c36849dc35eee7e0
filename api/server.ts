import express, { type Express, Router } from 'express';
import helmet from 'helmet';
import { Refusal } from '../core/common/errors';
import { replyWithError } from '../core/http/errors';
import type { Feature } from '../engine/feature';
import type { Services } from '../engine/gate/operation';
import { publicEndpoint } from '../engine/raw-routes';
import { FEATURES } from '../features';
import { consolePages, consoleRoutes } from './console';
import { monitoringRoutes, observeRequests } from './monitoring';
import { openApiDocument } from './openapi';
import { createRoutes } from './routes';
import { TEMPORAL_UI_PATH, temporalUi } from './temporal-ui';
import { streams } from './updates';

export interface ApiOptions {
  services: Services;
  /** Whether work can run. */
  isReady(): Promise<boolean>;
  /** Where the Temporal UI listens. Its public path must be /temporal. */
  temporalUiUrl?: string;
  /** Routes to serve beside those of the features. */
  modules?: Feature[];
}

export function createApi({ services, isReady, temporalUiUrl, modules = [] }: ApiOptions): Express {
  const app = express().set('etag', false);
  trustProxies(app, process.env.NOCTURNE_TRUST_PROXY);
  app.use(observeRequests);
  // HSTS is left to the proxy that terminates TLS.
  app.use(
    helmet({
      contentSecurityPolicy: false,
      strictTransportSecurity: false,
      referrerPolicy: { policy: 'same-origin' },
    }),
  );
  // The Temporal UI brings its own content security policy.
  app.use(TEMPORAL_UI_PATH, temporalUi(services.db, temporalUiUrl));
  app.use(helmet.contentSecurityPolicy({ directives: { upgradeInsecureRequests: null } }));
  app.use((_request, response, next) => {
    response.set('Cache-Control', 'no-store');
    next();
  });

  let description: object | undefined;
  const selfDescription: Feature = {
    mount(router, { document }) {
      document(publicEndpoint('get-openapi', '/openapi.json', 'This document'));
      router.get('/openapi.json', (_request, response) => {
        description ??= openApiDocument(endpoints);
        response.json(description);
      });
    },
  };
  const builtIn = [monitoringRoutes(isReady), selfDescription, { streams }, ...consoleRoutes];
  const { router, endpoints } = createRoutes(services, [...builtIn, ...FEATURES, ...modules]);
  app.use(router);
  app.use(consolePages());

  app.use((request) => {
    throw new Refusal('not-found', `There is no route ${request.path}. /openapi.json lists them all.`);
  });
  app.use(replyWithError);
  return app;
}

/** What a worker serves by itself: /healthz, /readyz and /metrics. */
export function createMonitor(isReady: () => Promise<boolean>): Express {
  const router = Router();
  monitoringRoutes(isReady).mount(router, { document() {} });
  return express().use(router, replyWithError);
}

/**
 * X-Forwarded-For is trusted only from the named proxies, or anybody could use it to bypass the login limit.
 */
function trustProxies(app: Express, setting: string | undefined): void {
  if (!setting) return;
  try {
    app.set('trust proxy', /^\d+$/.test(setting) ? Number(setting) : setting);
  } catch {
    throw new Refusal(
      'invalid',
      `NOCTURNE_TRUST_PROXY: expected a number of proxies, or their addresses or subnets, not "${setting}"`,
    );
  }
}
