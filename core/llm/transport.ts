import type { Dispatcher } from 'undici';
import { textOf } from './events';
import { retryAfterOf, serverError, WrongEndpoint } from './failures';
import { tryJson } from './json';
import type { ProviderConfig } from './provider-config';

/**
 * HTTP to one provider, with its key and nothing else. The vendors' SDKs lend only their types: as clients
 * they add headers from the environment, which cannot be switched off and would reach any compatible server.
 */
export class Transport {
  private dispatcher: Dispatcher | undefined;

  constructor(private readonly provider: ProviderConfig) {}

  /** Posts a model request, and returns the reply unparsed. */
  async post(body: string, signal: AbortSignal): Promise<AsyncIterable<string>> {
    return textOf((await this.send(this.provider.url, body, signal)).body);
  }

  async json(url: URL, body: object | undefined, signal: AbortSignal): Promise<unknown> {
    return tryJson(await wholeText(await this.send(url, body && JSON.stringify(body), signal)));
  }

  private async send(url: URL, body: string | undefined, signal: AbortSignal): Promise<Response> {
    const { Agent, fetch } = await import('undici');
    this.dispatcher ??= new Agent({
      connect: { rejectUnauthorized: this.provider.verifySsl },
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    const response = (await fetch(url, {
      method: body === undefined ? 'GET' : 'POST',
      headers: this.headers(),
      body,
      signal,
      dispatcher: this.dispatcher,
      redirect: 'manual',
    })) as unknown as Response;
    if (response.ok) return response;

    const text = await wholeText(response).catch(() => '');
    if (response.status < 400) {
      const [target] = (response.headers.get('location') ?? 'another address').split('?');
      throw new WrongEndpoint(`redirects to ${target}, and redirects are not followed`);
    }
    const said = text.trimStart().startsWith('<') ? response.statusText : (tryJson(text) ?? text);
    throw serverError(said, response.status, retryAfterOf(response.headers));
  }

  private headers(): Record<string, string> {
    const { format, type, token } = this.provider;
    const headers: Record<string, string> = { 'content-type': 'application/json', 'user-agent': 'nocturne' };
    if (format === 'anthropic') headers['anthropic-version'] = '2023-06-01';
    if (!token) return headers;
    if (format === 'anthropic') return { ...headers, 'x-api-key': token };
    if (type === 'azure') return { ...headers, 'api-key': token };
    return { ...headers, authorization: `Bearer ${token}` };
  }
}

async function wholeText(response: Response): Promise<string> {
  let text = '';
  for await (const chunk of textOf(response.body)) text += chunk;
  return text;
}
