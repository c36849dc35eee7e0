import type { Group } from '../fleet';
import { type FileEdit, MISSING } from './scripts';

/** Nodes with the same diff share it. Each is listed with its own file's state, so that an approval covers that too. */
export function describeFiles({ plan, targets }: Group, edits: FileEdit[]): string[] {
  return (plan.files ?? []).flatMap(({ path, edits: planned = [], content }) => {
    const byDiff = new Map<string, string[]>();
    for (const { id, name } of targets) {
      const edit = edits.find((each) => each.nodeId === id && each.path === path);
      if (edit)
        byDiff.set(edit.diff, [
          ...(byDiff.get(edit.diff) ?? []),
          `=== ${path} on ${name} (${describeState(edit)})`,
        ]);
    }
    if (byDiff.size > 0) return [...byDiff].flatMap(([diff, places]) => [...places, ...diff.split('\n')]);

    const marked = (mark: string, text: string): string[] =>
      text
        .trimEnd()
        .split('\n')
        .map((line) => mark + line);
    return [
      `=== ${path} (not read yet)`,
      ...(content === undefined ? [] : marked('+', content)),
      ...planned.flatMap(({ find, replace }) => [...marked('-', find), ...marked('+', replace)]),
    ];
  });
}

function describeState({ state, mode, sudo }: FileEdit): string {
  const [oldMode, owner, checksum = ''] = state.split(' ');
  const facts =
    state === MISSING
      ? ['new', `mode ${mode}`]
      : [
          Number(oldMode) === Number(mode) ? `mode ${mode}` : `mode ${oldMode} becomes ${mode}`,
          `owner ${owner}`,
          `SHA-256 ${checksum.slice(0, 12)}`,
        ];
  return [...facts, ...(sudo ? ['with sudo'] : [])].join(', ');
}
