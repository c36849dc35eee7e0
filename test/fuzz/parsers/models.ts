import { readFileSync } from 'node:fs';
import { transformSync } from '@swc/core';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { Refusal } from '../../../core/common/errors';
import { escapeForTerminal } from '../../../core/common/escape';
import { tryJson } from '../../../core/common/json';
import { renderMarkdown, startOfLastBlock } from '../../../engine/chats/commands/terminal/markdown';
import { repairArguments } from '../../../engine/gate/repair-arguments';
import { parseConfig } from '../../../engine/providers/config';
import { toFailure } from '../../../engine/providers/failures';
import { WIRE_FORMATS } from '../../../engine/providers/formats';
import { toReply } from '../../../engine/providers/reply';
import { portableSchema } from '../../../engine/providers/schema';
import { Transport } from '../../../engine/providers/transport';
import { changeDraft } from '../../../features/changes/plan';
import { nxaiLiteral } from '../../../features/nxai/literal';
import { answerMessages } from '../../../features/slack/answer';
import type { Parser, Parsers } from './support';
import { inPackets } from './support';

const asEvents = (...events: string[]) =>
  events
    .map((event) => `event: ${/^{"type":"(.*?)"/.exec(event)?.[1] ?? 'message'}\ndata: ${event}\n\n`)
    .join('');

const CHAT = [
  asEvents(
    '{"choices":[{"delta":{"content":"<think>a</think>b","reasoning_content":"c"}}]}',
    '{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{\\"a\\":1}"}}]}}]}',
    '{"choices":[{"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":1,"completion_tokens":2}}',
    '[DONE]',
  ),
  '{\n"choices":[{"message":{"content":[{"type":"text","text":"a"}]},"finish_reason":"stop"}]\n}',
];

const STREAMS: Record<keyof typeof WIRE_FORMATS, string[]> = {
  chat: CHAT,
  mistral: CHAT,
  anthropic: [
    asEvents(
      '{"type":"message_start","message":{"usage":{"input_tokens":1}}}',
      '{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}',
      '{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"a"}}',
      '{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}',
      '{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{}"}}',
      '{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":2}}',
      '{"type":"message_stop"}',
    ),
  ],
  responses: [
    asEvents(
      '{"type":"response.output_text.delta","delta":"a"}',
      '{"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}}',
      '{"type":"response.completed","response":{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"a"}]}],"usage":{"input_tokens":1}}}',
    ),
  ],
  ollama: [
    '{"message":{"content":"a","thinking":"b","tool_calls":[{"function":{"name":"f","arguments":{"a":1}}}]},"done":false}\n' +
      '{"message":{"content":""},"done":true,"done_reason":"stop","prompt_eval_count":1}\n',
  ],
};

const provider = parseConfig('[AI/Provider/lab]\nType = ollama', {}).providers[0]!;
const target = { provider, model: 'small', quirks: new Set<never>() };

/** Any error in reading a reply becomes a ModelFailure, which is a provider's Refusal. */
async function readReply(name: keyof typeof WIRE_FORMATS, text: string) {
  const format = WIRE_FORMATS[name];
  const sent = format.body({ system: '', tools: [], messages: [] }, target);
  try {
    const transport = Object.assign(new Transport({ ...provider, format: name }), {
      fetch: async () => new Response(ReadableStream.from(inPackets(text))),
    }) as Transport;
    const draft = await format.read(
      transport.events(sent, new AbortController().signal, () => {}),
      () => {},
      sent,
    );
    if (draft) toReply(draft, target, {});
  } catch (error) {
    throw new Refusal('unavailable', toFailure(provider, error).message);
  }
}

require.extensions['.tsx'] = (module: any, file) => {
  const jsc = {
    parser: { syntax: 'typescript', tsx: true },
    transform: { react: { runtime: 'automatic' } },
  } as const;
  module._compile(
    transformSync(readFileSync(file, 'utf8'), { jsc, module: { type: 'commonjs' } }).code,
    file,
  );
};
Object.assign(globalThis, { location: new URL('http://127.0.0.1/') });
const { Markdown } = require('../../../console/src/components/Markdown');

const markdown: Omit<Parser, 'read'> = {
  samples: [
    '# Cause\n\n`eth0` is **down**, see [the *wiki*](http://a.invalid "b") or ![c][d] <b>www.e.invalid</b> a@b.c &amp;\n',
    '1. One\n   - [x] _two_\n     > three\n\n```sh\nls\n```\n\n---\n[d]: /e\n\nA[^1] ~~b~~\n===\n\n[^1]: c\n',
    '| Port | State |\n|---|--:|\n| `a` | up \\| idle |\n| b | down |\n',
  ],
  hard: [
    { opener: '[a](bbbbbbbbbbbbbbbbb' },
    { opener: '>' },
    { opener: '- ' },
    { opener: '> > a\nb\n' },
    { opener: '*a ', closer: ' a*' },
    { opener: '[', closer: '](a)' },
    { before: 'www.a.invalid/', opener: ')', after: 'x' },
    { opener: 'a]' },
  ],
  isBounded: true,
};

export const models: Parsers = {
  ...Object.fromEntries(
    Object.entries(STREAMS).map(([name, samples]) => [
      `model stream, ${name}`,
      { read: (text: string) => readReply(name as keyof typeof WIRE_FORMATS, text), samples },
    ]),
  ),
  "a tool's schema": {
    read: (text) => portableSchema(Object(tryJson(text))),
    samples: [
      '{"properties":{"a":{"oneOf":[{"$ref":"#/$defs/b"},{"const":1}]}},"$defs":{"b":{"allOf":[{"items":true}]}}}',
    ],
  },
  "a call's arguments": {
    read: (text) => repairArguments(changeDraft, Object(tryJson(text))),
    samples: [
      '{"Title":"a","node":"web1","commands":"[\\"a\\"]","timer_minutes":"5","window":{"from":"-1h"},"postChecks":{"command":"a","expects":"Succeeds"}}',
    ],
  },
  'Markdown, terminal': {
    ...markdown,
    read: (text) => [startOfLastBlock(escapeForTerminal(text)), renderMarkdown(escapeForTerminal(text), 80)],
  },
  'Markdown, Slack': { ...markdown, read: (text) => answerMessages(text, { path: '/', url: null }) },
  'Markdown, console': {
    ...markdown,
    read: (text) => renderToStaticMarkup(createElement(Markdown, { text })),
  },
  'text for nxai': { read: nxaiLiteral, samples: ['[red]a[/] \\[ 02:ab:00 :smile: \x1b[0m\\'] },
};
