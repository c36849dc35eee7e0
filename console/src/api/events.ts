import { createParser } from 'eventsource-parser';
import { useEffect, useEffectEvent, useState, useSyncExternalStore } from 'react';
import { request } from './http';
import { noticeLogout } from './queries';

const RETRY_MS = 2000;
/** The server sends something every 15 s, so a longer silence is a dead connection. */
const SILENCE_MS = 40_000;

export interface ServerEvent {
  event: string;
  data: unknown;
}

async function read(path: string, onEvent: (event: ServerEvent) => void, stop: AbortSignal): Promise<void> {
  const silence = new AbortController();
  const watch = (): number => window.setTimeout(() => silence.abort(), SILENCE_MS);
  const parser = createParser({
    onEvent: ({ event = 'message', data }) => {
      if (event !== 'error') onEvent({ event, data: JSON.parse(data) });
    },
  });
  let watchdog = watch();
  try {
    const { body } = await request(path, { signal: AbortSignal.any([stop, silence.signal]) });
    const write = (text: string): void => {
      clearTimeout(watchdog);
      watchdog = watch();
      parser.feed(text);
    };
    await body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
  } finally {
    clearTimeout(watchdog);
  }
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

export function useVisible(): boolean {
  return useSyncExternalStore(onVisibilityChange, () => !document.hidden);
}

/**
 * Follows a stream for as long as there is a path, from its start again after each break, and returns
 * whether it is broken now. A hidden tab lets go of it: a browser has six connections to share among all tabs.
 */
export function useEvents<Event extends ServerEvent>(
  path: string | undefined,
  onEvent: (event: Event) => void,
): boolean {
  const [broken, setBroken] = useState(false);
  const visible = useVisible();
  const receive = useEffectEvent((event: ServerEvent) => {
    setBroken(false);
    onEvent(event as Event);
  });

  useEffect(() => {
    if (!path || !visible) return;
    const stop = new AbortController();
    const follow = async (): Promise<void> => {
      while (!stop.signal.aborted) {
        await read(path, receive, stop.signal).catch(noticeLogout);
        if (!stop.signal.aborted) setBroken(true);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    };
    void follow();
    return () => stop.abort();
  }, [path, visible]);

  return broken && path !== undefined;
}
