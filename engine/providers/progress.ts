import type { ModelTarget, OnPiece } from './formats/format';
import { withoutThinking } from './reply';
import type { CallOptions } from './types';

/**
 * Reports a reply's progress to the caller. `show` takes the whole text, for a reply that came in one piece.
 */
export function trackProgress(
  { provider, model }: ModelTarget,
  { onText, onProgress }: CallOptions,
): { add: OnPiece; show(text: string): void } {
  const progress = { provider: provider.name, model, characters: 0, calls: 0 };
  let written = '';
  let shown = '';
  const show = (text: string): void => {
    const visible = onText ? withoutThinking(text) : '';
    if (visible !== shown) onText?.(visible);
    shown = visible;
  };
  const add: OnPiece = ({ text, hidden, calls = 0 }) => {
    progress.characters += (text?.length ?? 0) + (hidden?.length ?? 0);
    progress.calls += calls;
    onProgress?.({ ...progress });
    written += text ?? '';
    if (text) show(written);
  };
  add({});
  return { add, show };
}
