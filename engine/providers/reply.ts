import { messageOf } from '../../core/common/errors';
import { isRecord } from '../../core/common/json';
import { shorten, storable } from '../../core/common/text';
import type { ModelTarget, RawCall, RawReply } from './formats/format';
import type { ModelReply, RequestedCall, Usage } from './types';

/** On the low side, as command output and JSON take more tokens than prose. */
const CHARACTERS_PER_TOKEN = 3.5;
const MAX_COUNT = 100_000_000;

/** Applies the rules that hold for every format. `sent` is the request's body. */
export function toReply(draft: RawReply, { provider, model }: ModelTarget, sent: object): ModelReply {
  const refused = draft.stop === 'refusal';
  const calls = refused ? [] : draft.calls;
  const native = { provider: provider.name, model, content: { [provider.format]: draft.native } };
  return {
    provider: provider.name,
    model,
    text: storable(withoutThinking(draft.text)),
    // Some servers close the JSON of a call that ran out of tokens, so the last call counts as cut off even
    // if it parses.
    calls: calls.map((call) =>
      checkedCall(draft.stop === 'length' && call === calls.at(-1) ? { ...call, defect: 'cut-off' } : call),
    ),
    stop: draft.stop,
    usage: usageOf(draft, sent),
    ...(draft.native !== undefined && !refused && { native }),
  };
}

/**
 * Servers without a reasoning parser leave the thinking in the text. Some templates supply the opening tag
 * themselves.
 */
export function withoutThinking(text: string): string {
  const start = text.trimStart();
  if (start.startsWith('<think>')) {
    const end = start.indexOf('</think>');
    return end < 0 ? '' : start.slice(end + '</think>'.length).trimStart();
  }
  if ('<think>'.startsWith(start)) return '';
  const end = text.indexOf('\n</think>\n');
  return end < 0 || text.includes('<think>') ? text : text.slice(end + '\n</think>'.length).trimStart();
}

function checkedCall(call: RawCall): RequestedCall {
  const name = shorten(storable(String(call.name ?? '').trim()), 200);
  if (call.defect || !name)
    return { name: name || 'unnamed', arguments: {}, defect: call.defect ?? 'malformed' };
  let text = typeof call.arguments === 'string' ? call.arguments.trim() : '';
  try {
    text ||= typeof call.arguments === 'string' ? 'null' : JSON.stringify(call.arguments ?? null);
    // Encoded twice: a JSON string that holds the JSON.
    if (text.startsWith('"')) text = String(JSON.parse(text)).trim() || 'null';
    const value: unknown =
      JSON.parse(text, (_, item) => (typeof item === 'string' ? storable(item) : item)) ?? {};
    return isRecord(value) ? { name, arguments: value } : { name, arguments: {}, defect: 'malformed' };
  } catch (error) {
    const complaint = messageOf(error);
    const atEnd = complaint.startsWith('Unexpected end') || complaint.includes(`at position ${text.length}`);
    return { name, arguments: {}, defect: atEnd ? 'cut-off' : 'malformed' };
  }
}

/** If a server reports no token count, an estimate is used, so that budgets still apply. */
function usageOf({ usage, text, calls }: RawReply, sent: object): Usage {
  const reported = (count: unknown): number => {
    const value = Math.ceil(Number(count));
    return value > 0 && value <= MAX_COUNT ? value : 0;
  };
  const estimate = (characters: number): number => Math.ceil(characters / CHARACTERS_PER_TOKEN);
  const inputTokens = reported(usage.inputTokens) || estimate(JSON.stringify(sent).length);
  const cachedTokens = Math.min(reported(usage.cachedTokens), inputTokens);
  const cacheWriteTokens = Math.min(reported(usage.cacheWriteTokens), inputTokens - cachedTokens);
  return {
    inputTokens,
    cachedTokens,
    ...(cacheWriteTokens > 0 && { cacheWriteTokens }),
    outputTokens: reported(usage.outputTokens) || estimate(text.length + JSON.stringify(calls).length),
  };
}
