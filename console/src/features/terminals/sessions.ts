/** This tab's terminals. They stay open while other pages are visited. */
import { useSyncExternalStore } from 'react';
import { queryClient, SESSION_KEY } from '../../api/queries';
import { Session } from './session';

interface Sessions {
  all: Session[];
  front?: Session;
  /**
   * The assistant selected this terminal, so it does not take the focus: the next key may be meant for
   * another node.
   */
  isImposed?: boolean;
}

let sessions: Sessions = { all: [] };
const listeners = new Set<() => void>();

function update(changes: Partial<Sessions>): void {
  sessions = { ...sessions, ...changes };
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useSessions(): Sessions {
  return useSyncExternalStore(subscribe, () => sessions);
}

export function bringToFront(session: Session, isImposed = false): void {
  if (session !== sessions.front) update({ front: session, isImposed });
  else if (!isImposed) session.takeKeyboard();
}

export function openSession(node: Session['node']): void {
  const session: Session = new Session(node, {
    changed: () => update({}),
    focus: () => bringToFront(session, true),
  });
  update({ all: [...sessions.all, session], front: session, isImposed: false });
}

export function closeSession(session: Session): void {
  session.dispose();
  const all = sessions.all.filter((other) => other !== session);
  update({ all, front: sessions.front === session ? all.at(-1) : sessions.front });
}

addEventListener('beforeunload', (event) => {
  if (sessions.all.some(({ isOpen }) => isOpen)) event.preventDefault();
});

// Whoever logs in next must not find these screens.
queryClient.getQueryCache().subscribe(() => {
  if (queryClient.getQueryData(SESSION_KEY) === null) sessions.all.forEach(closeSession);
});
