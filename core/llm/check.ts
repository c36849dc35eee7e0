import { messageOf } from '../common/errors';
import { counted } from '../common/text';
import {
  type Message,
  ModelFailure,
  type ModelReply,
  type Models,
  type ProviderSummary,
  type Tool,
} from './types';

export interface ProviderCheck {
  ok: boolean;
  detail: string;
  fix?: string;
}

const CHECK_TIMEOUT_MS = 180_000;
const HOST = 'edge-7';
const SYSTEM = 'You are checking that tool calls work. Use the tool, then answer in one short sentence.';
const QUESTION: Message = { role: 'user', text: `Call get-uptime for the host ${HOST}.` };
const TOOL: Tool = {
  name: 'get-uptime',
  description: 'Returns how long a host has been up.',
  parameters: { type: 'object', properties: { host: { type: 'string' } }, required: ['host'] },
};

const VLLM_FIX = 'start vLLM with --enable-auto-tool-choice and the --tool-call-parser that suits the model';
const LLAMA_CPP_FIX = "start llama.cpp's server with --jinja";
const MODEL_FIX = 'choose a Model that supports tools';

/** Has the provider call a tool and read its result, as every run will. Costs two short requests. */
export async function checkProvider(
  models: Models,
  name: string,
  signal: AbortSignal = AbortSignal.timeout(CHECK_TIMEOUT_MS),
): Promise<ProviderCheck> {
  const provider = models.providers().find((other) => other.name.toLowerCase() === name.toLowerCase());
  const choice = { slot: 'default', provider: name } as const;
  const ask = async (messages: Message[]): Promise<ModelReply> => {
    const reply = await models.complete(choice, { system: SYSTEM, messages, tools: [TOOL] }, { signal });
    if (reply.provider === provider?.name) return reply;
    throw new ModelFailure(
      'outage',
      name,
      `Provider "${name}" is out; its fallback "${reply.provider}" answered`,
    );
  };
  try {
    const reply = await ask([QUESTION]);
    const [call] = reply.calls;
    if (!call) return noCall(reply, provider);
    if (call.name !== TOOL.name || call.arguments.host !== HOST) {
      const detail = `${reply.model} made a tool call, but with ${call.defect ?? 'the wrong name or'} arguments`;
      return {
        ok: false,
        detail,
        fix: "Check that the server's tool-call parser suits the model, or use a larger model",
      };
    }
    await ask([
      QUESTION,
      { role: 'assistant', text: reply.text, calls: [{ ...call, id: 1 }], native: reply.native },
      { role: 'tool', callId: 1, name: call.name, text: '12 days', isError: false },
    ]);
    const room = counted(await models.inputLimit(choice), 'token');
    return {
      ok: true,
      detail: `${reply.model} made a tool call and took its result; a request may hold ${room}`,
    };
  } catch (error) {
    return { ok: false, detail: messageOf(error), fix: fixFor(error) };
  }
}

function noCall({ model, text, stop }: ModelReply, provider: ProviderSummary | undefined): ProviderCheck {
  if (stop === 'length') {
    return { ok: false, detail: `${model} ran out of tokens before any tool call`, fix: 'Raise ContextSize' };
  }
  const printed = text.includes(TOOL.name) && /[{<(]/.test(text);
  const detail = printed
    ? `${model} wrote a tool call as text instead of making it`
    : `${model} made no tool call`;
  const mayBeLocal = provider?.type === 'openai' || provider?.type === 'litellm';
  const cures = mayBeLocal ? `${VLLM_FIX}; or ${LLAMA_CPP_FIX}; or ${MODEL_FIX}` : MODEL_FIX;
  return { ok: false, detail, fix: toGetCalls(cures) };
}

/** A refusal that is not about tools carries its own advice in its message. */
function fixFor(error: unknown): string | undefined {
  const message = messageOf(error);
  if (/enable-auto-tool-choice/.test(message)) return toGetCalls(VLLM_FIX);
  if (/--jinja/.test(message)) return toGetCalls(LLAMA_CPP_FIX);
  if (/support tool|tools? (use |calling )?(is|are) not supported/i.test(message))
    return toGetCalls(MODEL_FIX);
  if (error instanceof ModelFailure && error.kind === 'rejected') return undefined;
  if (error instanceof ModelFailure && error.kind === 'overflow')
    return 'Give the model a larger context window';
  return 'Check that the server is running and that this machine can reach its URL';
}

function toGetCalls(cure: string): string {
  return `To get tool calls, ${cure}`;
}
