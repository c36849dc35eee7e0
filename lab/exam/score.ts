import type { Cause, CauseKind } from '../../engine/loop/causes';

/** A planted fault, and the answers that are right for it. */
export interface Truth {
  fault: string;
  unseen: boolean;
  noSetting: boolean;
  kinds: CauseKind[];
  places: { node: string; components: string[] }[];
}

/** How much of the answer was right. Each field includes those before it. */
export interface Score {
  node: boolean;
  component: boolean;
  right: boolean;
}

const WRONG: Score = { node: false, component: false, right: false };

/** Whether `text` has `name` as whole words: eth1 is not in eth10, but nginx is in /etc/nginx/nginx.conf. */
function mentions(text: string, name: string): boolean {
  const words = (value: string): string =>
    ` ${value
      .toLowerCase()
      .match(/\d+(?:\.\d+){3}|[a-z\d]+/g)
      ?.join(' ')} `;
  return words(text).includes(words(name));
}

function compare(cause: Cause, truth: Truth): Score {
  const places = truth.places.filter(({ node }) => node === cause.node.trim().toLowerCase());
  const component = places.some(({ components }) =>
    components.some((name) => mentions(cause.component, name)),
  );
  return { node: places.length > 0, component, right: component && truth.kinds.includes(cause.kind) };
}

function byLevel(holds: (level: keyof Score) => boolean): Score {
  return { node: holds('node'), component: holds('component'), right: holds('right') };
}

/** A finding must name every fault and blame no other node. For a healthy network it must name nothing. */
export function scoreFinding(causes: Cause[] | null, truths: Truth[]): Score {
  if (!causes?.every((cause) => truths.some((truth) => compare(cause, truth).node))) return WRONG;
  return byLevel((level) => truths.every((truth) => causes.some((cause) => compare(cause, truth)[level])));
}

export const FIRST_SUSPECTS = 3;

/** Each fault must be among the first suspects for its own alert. A healthy network must have none. */
export function scoreSuspects(lists: Cause[][], truths: Truth[]): Score {
  if (truths.length === 0) return scoreFinding(lists.flat(), []);
  return byLevel((level) =>
    truths.every((truth, index) =>
      lists[index]?.slice(0, FIRST_SUSPECTS).some((suspect) => compare(suspect, truth)[level]),
    ),
  );
}
