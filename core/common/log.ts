import { destination, type Logger, pino, stdTimeFunctions } from 'pino';

export type { Logger };

const stderr = destination({ fd: process.stderr.fd, sync: true });
// A log file on a full disk must not end the process. Its lines are kept, and written when there is space.
stderr.on('error', () => {});

const root = pino(
  {
    level: process.env.NOCTURNE_LOG_LEVEL?.toLowerCase() || 'info',
    base: null,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  },
  stderr,
);

export interface DebugTag {
  /** A tag such as `ai.provider`, or a prefix such as `ai.*`. */
  pattern: string;
  /** NetXMS's scale: 0 is off, 1 to 6 is debug, 7 and up is trace. */
  level: number;
}

const loggers = new Map<string, Logger>();
let debugTags: DebugTag[] = [];

function levelOf(tag: string): string {
  const level = debugTags.findLast(({ pattern }) =>
    pattern.endsWith('*') ? tag.startsWith(pattern.slice(0, -1)) : tag === pattern,
  )?.level;
  if (!level) return root.level;
  return level < 7 ? 'debug' : 'trace';
}

/** JSON lines on stderr. Log ids and redacted text only. */
export function logger(tag: string): Logger {
  const log = loggers.get(tag) ?? root.child({ tag }, { level: levelOf(tag) });
  loggers.set(tag, log);
  return log;
}

export function setDebugTags(tags: DebugTag[]): void {
  debugTags = tags;
  for (const [tag, log] of loggers) log.level = levelOf(tag);
}
