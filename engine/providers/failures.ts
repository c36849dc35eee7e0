import { messageOf, Refusal } from '../../core/common/errors';
import { isRecord } from '../../core/common/json';
import { ProxyFailure } from '../../core/common/outbound';
import { shorten, storable } from '../../core/common/text';
import type { ProviderConfig } from './provider-config';
import { ModelFailure, type ModelFailureKind } from './types';

/** An error that the server reported: an HTTP error status, or an error object inside a 200 reply. */
export class ServerError extends Error {
  constructor(
    readonly status: number | undefined,
    words: string,
    readonly retryAfterMs?: number,
  ) {
    super(words);
  }
}

/** The URL leads to something other than a model's API. */
export class WrongEndpoint extends Error {}

const MAX_WORDS = 4000;

const OVERFLOW =
  /context[_ ](length|window|size|limit)|(prompt|input) (is )?too long|maximum (prompt|model) length|input token count|`inputs` tokens|request[_ ]too[_ ]large/i;
const OUT_OF_CREDIT =
  /insufficient[_ ](quota|balance|credits|funds)|billing_(error|hard_limit|not_active)|credit balance|budget[_ ](has been )?exceeded|spend(ing)?[_ ]limit|\blimit: 0\b/i;
/** These errors come with a 400 or a 500, but only the server's operator can fix them. */
const MISCONFIGURED =
  /--jinja|enable-auto-tool-choice|does not support tools|requires more system memory|invalid model/i;
/** Gemini, and LiteLLM without a database, answer a wrong key with a 400. */
const WRONG_KEY = /API key not valid|pass a valid API key|no connected db/i;
/** llama.cpp answers 500 when a chat template cannot render the request. */
const TEMPLATE_FAILED = /roles must alternate|Jinja Exception/i;
const REFUSED_STATUSES = [401, 402, 403, 404, 405, 407, 501];
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY/;

/** How undici reports a tunnel that the proxy will never open. */
const TUNNEL_REFUSED = /^Proxy response \((40[1357])\)/;
const PROXY_ADVICE = 'Check the login in Proxy or HTTPS_PROXY, and that the proxy allows this host';

const STATUS_BY_TYPE: [RegExp, number][] = [
  [/authentication_error|invalid_api_key/, 401],
  [/permission_error/, 403],
  [/not_found/, 404],
  [/rate_limit/, 429],
  [/invalid_request|invalid_prompt|BadRequest|content_filter/, 400],
];

/** Whether an object from a server, or an SDK's exception, holds an error. */
export function bodyReportsError(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && (Boolean(value.error) || value.type === 'error' || value.object === 'error');
}

/** Reads the many shapes of error body: nested or flat, an object, a list or plain text. */
export function serverError(body: unknown, status?: number, retryAfterMs?: number): ServerError {
  const outer = Array.isArray(body) ? body[0] : body;
  const error = isRecord(outer) && outer.error ? outer.error : outer;
  if (!isRecord(error)) return new ServerError(status, shorten(String(error ?? ''), MAX_WORDS), retryAfterMs);

  const said = error.message ?? error.detail ?? error;
  const upstream = isRecord(error.metadata) ? error.metadata.raw : undefined;
  const labels = [...new Set([error.type, error.code])]
    .filter((label) => typeof label === 'string')
    .join(', ');
  const words = [said, upstream, labels && `(${labels})`]
    .filter(Boolean)
    .map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
  const stated = [error.code, error.status].map(Number).find((code) => code >= 400 && code < 600);
  const implied = stated ?? STATUS_BY_TYPE.find(([pattern]) => pattern.test(labels))?.[1];
  return new ServerError(status ?? implied, shorten(words.join(' '), MAX_WORDS), retryAfterMs);
}

export function kindOf({ status, message }: ServerError): ModelFailureKind {
  if (REFUSED_STATUSES.includes(status ?? 0) || OUT_OF_CREDIT.test(message)) return 'refused';
  // A request that exceeds the whole per-minute token limit gets a 429, but only a smaller request can
  // succeed.
  if (status === 429) return /request too large/i.test(message) ? 'overflow' : 'outage';
  if (status === 413 || OVERFLOW.test(message)) return 'overflow';
  if (MISCONFIGURED.test(message) || WRONG_KEY.test(message)) return 'refused';
  if (TEMPLATE_FAILED.test(message)) return 'rejected';
  return status === undefined || status === 408 || status === 409 || status >= 500 ? 'outage' : 'rejected';
}

export function toFailure(provider: ProviderConfig, error: unknown): ModelFailure {
  const [kind, what, advice] = explain(provider, error);
  const detail = shorten(storable(withoutSecrets(provider, what)).replace(/[\s\p{Cc}]+/gu, ' '), 600).trim();
  const message = `Provider "${provider.name}" ${detail}${advice ? `. ${advice}` : ''}`;
  return new ModelFailure(
    kind,
    provider.name,
    message,
    error instanceof ServerError ? error.retryAfterMs : undefined,
  );
}

function explain(provider: ProviderConfig, error: unknown): [ModelFailureKind, string, string?] {
  const { host, origin, pathname } = provider.url;
  if (error instanceof WrongEndpoint) {
    return ['refused', `at ${origin}${pathname} ${error.message}`, 'Check its URL and Type'];
  }
  if (error instanceof ServerError) {
    const what = `answered ${error.status ?? 'with an error'}: ${error.message || 'no reason given'}`;
    return [kindOf(error), what, adviceOn(provider, error)];
  }
  if (error instanceof Refusal) return ['rejected', 'sent a reply of more than 64 MiB'];
  const cause = error instanceof ProxyFailure ? error.cause : error;
  const code = isRecord(cause) ? cause.code : undefined;
  const reason = messageOf(cause) || code;
  const route = provider.proxy ? `${host}, through the proxy ${provider.proxy.host},` : host;
  const [, refusal] = TUNNEL_REFUSED.exec(String(reason)) ?? [];
  if (refusal) return ['refused', `at ${route} was not reached: the proxy answered ${refusal}`, PROXY_ADVICE];
  if (BAD_CERTIFICATE.test(String(code))) {
    const advice = 'Name its CA in NODE_EXTRA_CA_CERTS, or set VerifySSL = false';
    return ['refused', `at ${route} has a certificate that is not trusted: ${reason}`, advice];
  }
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') {
    return ['refused', `at ${origin} cannot be reached that way`, 'Check the scheme and port of its URL'];
  }
  return ['outage', `at ${route} gave no complete answer: ${reason}`];
}

function adviceOn({ format }: ProviderConfig, { status, message }: ServerError): string | undefined {
  if (OUT_OF_CREDIT.test(message) || status === 402) return 'Add credit or raise the quota of its account';
  if (status === 401 || status === 403 || WRONG_KEY.test(message)) return 'Check its Token';
  if (status === 407) return PROXY_ADVICE;
  if (status !== 404) return undefined;
  return format === 'ollama' ? 'Check its URL and Model, or run `ollama pull`' : 'Check its URL and Model';
}

/** Servers echo the key that they refuse, and some gateways take theirs in the query. */
function withoutSecrets({ token = '', url }: ProviderConfig, text: string): string {
  const queried = [...url.searchParams].filter(([name]) => name !== 'api-version').map(([, value]) => value);
  return [token, ...queried]
    .filter((secret) => secret.length >= 4)
    .reduce((clean, secret) => clean.replaceAll(secret, '[key]'), text);
}
