import type { CallContext, Context } from './operation';

/** A read needs no claim: sending it twice does no harm. */
export function sendRead({ signal, redact }: Context): CallContext['send'] {
  return async (target, work) => {
    const { ok, text } = await work(undefined, signal);
    return { ok, text: await redact(text, target.platform) };
  };
}
