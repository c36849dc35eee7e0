import { writeFileSync } from 'node:fs';

const WIDTH = 32;
const ALIGNMENT = 32;
const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, byte: 6 };
const END = 2;

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value: number) => Buffer.from(Float32Array.of(value).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);

/** GGUF's typed values. */
const gguf = {
  integer: (value: number) => [u32(4), u32(value)],
  float: (value: number) => [u32(6), f32(value)],
  text: (value: string) => [u32(8), text(value)],
  list: (type: number, items: Buffer[]) => [u32(9), u32(type), u64(items.length), Buffer.concat(items)],
};

/** The tokenizer joins letters pair by pair, so a word needs each of its beginnings as a token too. */
function wordsOf(sample: string) {
  const words = new Set(sample.replaceAll(' ', '▁').match(/▁?[a-zA-Z]+|[^a-zA-Z▁]{1,4}/g));
  const beginnings = [...words].flatMap((word) => [...word].map((_, end) => word.slice(0, end + 1)));
  return [...new Set([...sample.replaceAll(' ', '▁'), ...beginnings])];
}

/**
 * Writes a Llama model of one empty layer, which answers every prompt with `reply`, as a single token.
 * It has the words of `sample`, so that such text takes about as many tokens as with a real model.
 */
export function writeTinyModel(file: string, reply: string, sample: string) {
  const bytes = Array.from({ length: 256 }, (_, byte) => byte.toString(16).toUpperCase().padStart(2, '0'));
  const vocabulary: [string, number][] = [
    ['<unk>', TOKEN_TYPES.unknown],
    ['<s>', TOKEN_TYPES.control],
    ['</s>', TOKEN_TYPES.control],
    ...bytes.map((hex): [string, number] => [`<0x${hex}>`, TOKEN_TYPES.byte]),
    ...[...wordsOf(sample), reply.replaceAll(' ', '▁')].map((word): [string, number] => [
      word,
      TOKEN_TYPES.normal,
    ]),
  ];
  const size = vocabulary.length;
  const replyToken = size - 1;

  // Every token points one way, which the output reads as the reply. The reply points another, read as the end.
  const embedding = new Float32Array(size * WIDTH);
  for (let token = 0; token < size; token++) embedding[token * WIDTH + (token === replyToken ? 1 : 0)] = 1;
  const output = new Float32Array(size * WIDTH);
  output[replyToken * WIDTH] = 10;
  output[END * WIDTH] = 5;
  output[END * WIDTH + 1] = 10;
  const tensors = [
    { name: 'token_embd', shape: [WIDTH, size], data: embedding },
    { name: 'output', shape: [WIDTH, size], data: output },
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => ({
      name,
      shape: [WIDTH],
      data: new Float32Array(WIDTH).fill(1),
    })),
    ...['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'].map((name) => ({
      name: `blk.0.${name}`,
      shape: [WIDTH, WIDTH],
      data: new Float32Array(WIDTH * WIDTH),
    })),
  ];

  const metadata = Object.entries({
    'general.architecture': gguf.text('llama'),
    'llama.context_length': gguf.integer(32_768),
    'llama.embedding_length': gguf.integer(WIDTH),
    'llama.feed_forward_length': gguf.integer(WIDTH),
    'llama.block_count': gguf.integer(1),
    'llama.attention.head_count': gguf.integer(1),
    'llama.attention.layer_norm_rms_epsilon': gguf.float(1e-5),
    'tokenizer.ggml.model': gguf.text('llama'),
    'tokenizer.ggml.tokens': gguf.list(
      8,
      vocabulary.map(([token]) => text(token)),
    ),
    'tokenizer.ggml.scores': gguf.list(
      6,
      vocabulary.map(([token]) => f32(token.length)),
    ),
    'tokenizer.ggml.token_type': gguf.list(
      5,
      vocabulary.map(([, type]) => u32(type)),
    ),
    'tokenizer.ggml.bos_token_id': gguf.integer(1),
    'tokenizer.ggml.eos_token_id': gguf.integer(END),
  });
  const head = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(metadata.length)];
  for (const [key, value] of metadata) head.push(text(key), ...value);
  let offset = 0;
  for (const { name, shape, data } of tensors) {
    head.push(text(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset));
    offset += data.byteLength;
  }
  const padding = Buffer.alloc(-Buffer.concat(head).length & (ALIGNMENT - 1));
  writeFileSync(
    file,
    Buffer.concat([...head, padding, ...tensors.map(({ data }) => Buffer.from(data.buffer))]),
  );
}
