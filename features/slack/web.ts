import {
  type Logger,
  LogLevel,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  WebClient,
  type WebClientOptions,
} from '@slack/web-api';
import { messageOf, Refusal } from '../../core/common/errors';
import { createFetch, noAnswer } from '../../core/common/outbound';
import { TIMEOUT_MS } from '../messages';
import type { Credentials, Workspace } from './app';

/** Slack's packages log whole payloads, which nothing has redacted. Their failures reach us as errors. */
export const silentLogger: Logger = {
  debug() {},
  info() {},
  warn() {},
  error() {},
  setLevel() {},
  setName() {},
  getLevel: () => LogLevel.ERROR,
};

/** Slack's error codes for temporary failures: the same message may be accepted later. */
const TEMPORARY_ERRORS =
  /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited|invalid_auth|not_authed|token_\w+|account_inactive|missing_scope)$/;

const fetchSlack = createFetch({ timeoutMs: TIMEOUT_MS });

/** The client does not retry. Pending messages are kept in Postgres, where they survive a restart. */
export function clientOptions(apiUrl: string): WebClientOptions {
  return {
    slackApiUrl: apiUrl,
    fetch: fetchSlack,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
  };
}

export function webClient(apiUrl: string, token: string): WebClient {
  return new WebClient(token, { ...clientOptions(apiUrl), logger: silentLogger });
}

export interface Failure {
  reason: string;
  permanent?: boolean;
  retryAfterSeconds?: number;
}

export function failureOf(error: unknown): Failure {
  if (error instanceof WebAPIRateLimitedError)
    return { reason: 'ratelimited', retryAfterSeconds: error.retryAfter };
  if (error instanceof WebAPIHTTPError) return { reason: `HTTP ${error.statusCode}` };
  if (error instanceof WebAPIRequestError) return { reason: noAnswer(error.original) };
  if (!(error instanceof WebAPIPlatformError)) return { reason: messageOf(error) };
  // If a proxy answered with a page, the client puts that page where the error code should be.
  const code = /^\w{1,80}$/.exec(error.data.error)?.[0];
  return code
    ? { reason: code, permanent: !TEMPORARY_ERRORS.test(code) }
    : { reason: 'The answer is not from Slack' };
}

/** Tests both tokens, and returns the workspace that they belong to. */
export async function identifyWorkspace({ apiUrl, appToken, botToken }: Credentials): Promise<Workspace> {
  const refuse = (field: string) => (error: unknown) => {
    throw new Refusal('invalid', `${field}: Slack rejected the token: ${failureOf(error).reason}`);
  };
  const bot = await webClient(apiUrl, botToken).auth.test().catch(refuse('botToken'));
  await webClient(apiUrl, appToken).apps.connections.open().catch(refuse('appToken'));
  const { team_id: teamId, team, user_id: botUserId } = bot;
  if (!teamId || !team || !botUserId || bot.is_enterprise_install) {
    throw new Refusal('invalid', 'botToken: the app must be installed in one workspace');
  }
  return { teamId, team, botUserId };
}
