import { retryAfterOf } from '../../../core/common/http';
import { createFetch, noAnswer } from '../../../core/common/outbound';
import type { DeliveryAttempt } from '../../../core/messages/notice';

export const TIMEOUT_MS = 15_000;
const fetchChannel = createFetch({ timeoutMs: TIMEOUT_MS });
const WORTH_RETRYING = [408, 425, 429];

/** Slack answers with a bare code, Mattermost with one in `id`. Any other text might quote the URL. */
const ERROR_CODE = /^([a-z]+(?:_[a-z]+){1,9})$|"id": ?"([a-z_.]{1,100}\.app_error)"/;

export async function postJson(
  url: string,
  body: string,
  headers: Record<string, string> = {},
): Promise<DeliveryAttempt> {
  try {
    const response = await fetchChannel(url, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', ...headers },
      body,
    });
    const [, slackCode, mattermostCode] = ERROR_CODE.exec(await beginningOf(response)) ?? [];
    if (response.ok) return { sent: true };
    return {
      sent: false,
      error: `HTTP ${response.status} ${slackCode ?? mattermostCode ?? ''}`.trim(),
      permanent: response.status < 500 && !WORTH_RETRYING.includes(response.status),
      retryAfterMs: retryAfterOf(Object.fromEntries(response.headers)),
    };
  } catch (error) {
    return { sent: false, error: noAnswer(error), permanent: false };
  }
}

/** The status code already gives the outcome, so an endless or broken body is not an error. */
async function beginningOf({ body }: Response): Promise<string> {
  try {
    for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) return text;
  } catch {}
  return '';
}
