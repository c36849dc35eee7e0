import {
  createContext,
  type Dispatch,
  type SetStateAction,
  use,
  useCallback,
  useEffect,
  useState,
} from 'react';
import { useMatch } from 'react-router';
import type { DocumentRow } from '../knowledge/parts';
import type { Choices } from './chats';

/** What a browser remembers for each user. */
export interface Placement {
  chatId?: number;
  panel: 'open' | 'collapsed' | 'closed';
  pinned: boolean;
  width: number;
}

/** What has been typed or chosen and not yet sent. It moves with the assistant between panel and page. */
export interface Unsent {
  text: string;
  /** For a chat that does not exist yet. */
  choices: Choices & { documents?: DocumentRow[] };
}

export interface AssistantState extends Placement {
  place(changes: Partial<Placement>): void;
  /** The last page other than the assistant's own, beside which it docks again. */
  pagePath: string;
  unsent: Unsent;
  setUnsent: Dispatch<SetStateAction<Unsent>>;
  /** Adds to the input and puts the cursor there. Nothing is sent until the person sends it. */
  compose(text?: string): void;
  /** Whether the input should take the focus, now or when it appears. */
  wantsFocus: boolean;
  tookFocus(): void;
}

export const StateContext = createContext<AssistantState | undefined>(undefined);

export function useAssistant(): AssistantState {
  const state = use(StateContext);
  if (!state) throw new Error('You need the right use-assistant');
  return state;
}

export function useOnAssistantPage(): boolean {
  return useMatch('/assistant/*') !== null;
}

const FIRST: Placement = { panel: 'closed', pinned: true, width: 440 };

function load(key: string): Placement {
  return { ...FIRST, ...JSON.parse(localStorage.getItem(key) ?? '{}') };
}

export function usePlacement(userId: number): [Placement, AssistantState['place']] {
  const key = `assistant-${userId}`;
  const [placement, setPlacement] = useState(() => load(key));
  useEffect(() => localStorage.setItem(key, JSON.stringify(placement)), [key, placement]);
  const place = useCallback(
    (changes: Partial<Placement>) => setPlacement((before) => ({ ...before, ...changes })),
    [],
  );
  return [placement, place];
}
