import { messageOf } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { PRESETS } from './presets';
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

type Ask = (messages: Message[], tools: Tool[]) => Promise<ModelReply>;

/** A model on a CPU needs minutes to read every tool. */
export const CHECK_TIMEOUT_MS = 15 * 60_000;
/** How many real tools are offered along with the test tool. */
const TOOLS_IN_ROUNDS = 8;
/**
 * About as many tools as a run starts with, so that a Timeout that is enough for runs is enough for this
 * check.
 */
const TOOLS_AT_ONCE = 24;

const HOST = 'edge-7';
const SYSTEM = 'You are checking that tool calls work. Do as asked, then answer in one short sentence.';
const QUESTION: Message = { role: 'user', text: `Call get-uptime for the host ${HOST}.` };
const GREETING: Message = { role: 'user', text: 'Call no tool. Say OK.' };
const TOOL: Tool = {
  name: 'get-uptime',
  description: 'Returns how long a host has been up.',
  parameters: { type: 'object', properties: { host: { type: 'string' } }, required: ['host'] },
};

const VLLM_FIX = 'start vLLM with --enable-auto-tool-choice and the --tool-call-parser that suits the model';
const LLAMA_CPP_FIX = "start llama.cpp's server with --jinja";
const MODEL_FIX = 'choose a Model that supports tools';

/**
 * Checks that the provider can call a tool and read its result. Then offers it all `tools`, because one
 * unsupported schema fails every request that includes it.
 */
export async function checkProvider(
  models: Models,
  name: string,
  tools: Tool[],
  signal: AbortSignal = AbortSignal.timeout(CHECK_TIMEOUT_MS),
): Promise<ProviderCheck> {
  const provider = models.providers().find((other) => other.name.toLowerCase() === name.toLowerCase());
  const choice = { slot: 'default', provider: name } as const;
  const ask: Ask = (messages, offered) =>
    models.complete(choice, { system: SYSTEM, messages, tools: offered }, { signal, withoutFallback: true });
  try {
    const failed =
      (await checkRounds(ask, [...tools.slice(0, TOOLS_IN_ROUNDS), TOOL], provider)) ??
      (await checkTools(ask, tools));
    if (failed) return failed;
    const room = pluralize(await models.inputLimit(choice), 'token');
    const taken = pluralize(tools.length, 'tool');
    return {
      ok: true,
      detail: `${provider?.model} made a tool call, took its result and accepted ${taken}; a request may hold ${room}`,
    };
  } catch (error) {
    return { ok: false, detail: messageOf(error), fix: fixFor(error) };
  }
}

async function checkRounds(
  ask: Ask,
  tools: Tool[],
  provider: ProviderSummary | undefined,
): Promise<ProviderCheck | undefined> {
  const first = await ask([QUESTION], tools);
  const [call] = first.calls;
  if (!call) return noCall(first, provider);
  if (call.name !== TOOL.name || call.arguments.host !== HOST) {
    return {
      ok: false,
      detail: `${first.model} made a tool call, but with ${call.defect ?? 'the wrong name or'} arguments`,
      fix: "Check that the server's tool-call parser suits the model, or use a larger model",
    };
  }
  const second = await ask(
    [
      QUESTION,
      { role: 'assistant', text: first.text, calls: [{ ...call, id: 1 }], native: first.native },
      { role: 'tool', callId: 1, name: call.name, text: '12 days', isError: false },
    ],
    tools,
  );
  // The tools are most of the prompt. If the prompt halves as the conversation grows, the chat template
  // dropped them.
  if (second.usage.inputTokens * 2 > first.usage.inputTokens) return undefined;
  return {
    ok: false,
    detail: `${first.model} is not shown its tools after a tool's result, so a run cannot make a second call`,
    fix: `Choose a Model whose chat template always shows the tools, such as ${PRESETS.ollama.model}`,
  };
}

/** Bisects the list while it is too long or is rejected, to find the tool that causes the error. */
async function checkTools(ask: Ask, tools: Tool[]): Promise<ProviderCheck | undefined> {
  try {
    if (tools.length <= TOOLS_AT_ONCE) return void (await ask([GREETING], [...tools, TOOL]));
  } catch (error) {
    if (!(error instanceof ModelFailure) || error.kind === 'outage' || error.kind === 'refused') throw error;
    if (tools.length <= 1) {
      const fix = fixFor(error) ?? 'Update the model server, or correct the schema of that tool';
      return { ok: false, detail: `the tool ${tools[0]?.name} was not accepted. ${error.message}`, fix };
    }
  }
  const half = Math.ceil(tools.length / 2);
  return (await checkTools(ask, tools.slice(0, half))) ?? checkTools(ask, tools.slice(half));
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
  const fixes = mayBeLocal ? `${VLLM_FIX}; or ${LLAMA_CPP_FIX}; or ${MODEL_FIX}` : MODEL_FIX;
  return { ok: false, detail, fix: toGetCalls(fixes) };
}

/** Other refusals already have advice in their message. */
function fixFor(error: unknown): string | undefined {
  const message = messageOf(error);
  if (/enable-auto-tool-choice/.test(message)) return toGetCalls(VLLM_FIX);
  if (/--jinja/.test(message)) return toGetCalls(LLAMA_CPP_FIX);
  if (/support tool|tools? (use |calling )?(is|are) not supported/i.test(message))
    return toGetCalls(MODEL_FIX);
  if (error instanceof ModelFailure && (error.kind === 'rejected' || error.kind === 'refused'))
    return undefined;
  if (error instanceof ModelFailure && error.kind === 'overflow')
    return 'Give the model a larger context window';
  return 'Check that the server is running and that this machine can reach its URL';
}

function toGetCalls(fix: string): string {
  return `To get tool calls, ${fix}`;
}
