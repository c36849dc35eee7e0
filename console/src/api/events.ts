import { useEffect, useEffectEvent, useState, useSyncExternalStore } from 'react';
import type { Args, EventOf, InputOf, StreamName, StreamOptions } from '../../../client';
import { api } from './http';
import { noticeLogout } from './queries';

const RETRY_MS = 2000;
/** The server sends something every 15 s, so a longer silence is a dead connection. */
const SILENCE_MS = 40_000;

async function read<Name extends StreamName>(
  name: Name,
  input: InputOf<Name>,
  onEvent: (event: EventOf<Name>) => void,
  stop: AbortSignal,
): Promise<void> {
  const silence = new AbortController();
  const watch = (): number => window.setTimeout(() => silence.abort(), SILENCE_MS);
  let watchdog = watch();
  const onActivity = (): void => {
    clearTimeout(watchdog);
    watchdog = watch();
  };
  const args = [input, { signal: AbortSignal.any([stop, silence.signal]), onActivity }];
  try {
    for await (const event of api.events(name, ...(args as Args<Name, StreamOptions>))) onEvent(event);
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
 * Follows a stream while there is an input, and returns whether the connection is broken. After a break it reads
 * from the start again. A hidden tab disconnects, because a browser has six connections to share among all tabs.
 */
export function useEvents<Name extends StreamName>(
  name: Name,
  input: InputOf<Name> | undefined,
  onEvent: (event: EventOf<Name>) => void,
): boolean {
  const [broken, setBroken] = useState(false);
  const visible = useVisible();
  const receive = useEffectEvent((event: EventOf<Name>) => {
    setBroken(false);
    onEvent(event);
  });
  // The input is a new object at each render, so the effect depends on its text.
  const inputText = JSON.stringify(input);

  useEffect(() => {
    if (!inputText || !visible) return;
    const stop = new AbortController();
    const follow = async (): Promise<void> => {
      while (!stop.signal.aborted) {
        await read(name, JSON.parse(inputText), receive, stop.signal).catch(noticeLogout);
        if (!stop.signal.aborted) setBroken(true);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    };
    void follow();
    return () => stop.abort();
  }, [name, inputText, visible]);

  return broken && input !== undefined;
}
