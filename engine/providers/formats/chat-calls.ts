import { tryJson } from '../../../core/common/json';

export interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown } | null;
  /** Gemini's thought signature. */
  extra_content?: unknown;
}

export interface StreamedCall {
  index: number | undefined;
  id: string | undefined;
  name: string;
  arguments: string;
  extra?: unknown;
  /** An earlier call that this call may only be repeating, as some servers do at the end of a stream. */
  repeats?: StreamedCall;
}

const MAX_CALLS = 1000;

/**
 * Assembles streamed calls. Servers omit or reuse `index` and `id`, and repeat or split the name, so no
 * single field marks the start of a call. Pieces that fit no rule are joined, and then fail to parse.
 */
export class CallAssembler {
  private readonly calls: StreamedCall[] = [];

  get count(): number {
    return this.calls.length;
  }

  add(piece: StreamedCall): void {
    const current = this.callFor(piece);
    if (!current || startsAnother(current, piece)) {
      const isRepeat = current?.name === piece.name && !idsDiffer(current, piece);
      if (this.calls.push({ ...piece, repeats: isRepeat ? current : undefined }) > MAX_CALLS) {
        throw new Error(`the reply has more than ${MAX_CALLS} calls`);
      }
      return;
    }
    if (piece.name !== current.name) current.name += piece.name;
    // Some gateways open every call with "{}", and then stream its real arguments.
    if (current.arguments === '{}' && piece.arguments.startsWith('{')) current.arguments = '';
    current.arguments += piece.arguments;
    current.id ??= piece.id;
    current.extra ??= piece.extra;
  }

  finish(): StreamedCall[] {
    return this.calls.filter(({ name, arguments: text, repeats }) =>
      repeats ? text !== '' && text !== repeats.arguments : name !== '' || text !== '',
    );
  }

  private callFor({ index, id, name }: StreamedCall): StreamedCall | undefined {
    const atIndex = this.calls.filter((call) => index === undefined || call.index === index);
    const match = atIndex.findLast((call) => id !== undefined && call.id === id) ?? atIndex.at(-1);
    // A piece with a new index but neither name nor id can only continue the last call.
    return match ?? (name || id ? undefined : this.calls.at(-1));
  }
}

export function pieceOf(delta: CallDelta): StreamedCall {
  const given = delta.function?.arguments ?? '';
  return {
    index: delta.index ?? undefined,
    id: delta.id || undefined,
    name: delta.function?.name ?? '',
    arguments: typeof given === 'string' ? given : JSON.stringify(given),
    extra: delta.extra_content,
  };
}

function startsAnother(current: StreamedCall, piece: StreamedCall): boolean {
  if (!piece.name || !current.name) return false;
  if (piece.name !== current.name) {
    const continuesName = piece.index !== undefined && !piece.id && !current.arguments;
    return !continuesName;
  }
  if (idsDiffer(current, piece) && /^(\{|$)/.test(piece.arguments)) return true;
  return current.arguments.trimEnd().endsWith('}') && tryJson(current.arguments) !== undefined;
}

function idsDiffer(a: StreamedCall, b: StreamedCall): boolean {
  return a.id !== undefined && b.id !== undefined && a.id !== b.id;
}
