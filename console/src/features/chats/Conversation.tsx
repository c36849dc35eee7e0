import type { UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef } from 'react';
import { useList } from '../../api/queries';
import { Button } from '../../components/Button';
import { Loaded } from '../../components/states';
import type { Chat } from './chats';
import { Turn } from './Turn';

const TURNS_AT_ONCE = 10;

function Turns({ chat }: { chat: Chat }): ReactNode {
  const turns = useList('list-turns', { id: chat.id, limit: TURNS_AT_ONCE }, { live: [] });
  const { data, refetch } = turns;
  // A turn may have been started in another window.
  const behind = data && (data[0]?.id ?? null) !== chat.lastRunId;
  useEffect(() => {
    if (behind) void refetch({ cancelRefetch: false });
  }, [behind, refetch]);

  return (
    <Loaded query={turns}>
      {(items) => (
        <>
          {turns.hasNextPage && (
            <Button disabled={turns.isFetchingNextPage} onClick={() => turns.fetchNextPage()}>
              Show earlier messages
            </Button>
          )}
          {items.toReversed().map((turn) => (
            <Turn key={turn.id} turn={turn} />
          ))}
        </>
      )}
    </Loaded>
  );
}

export function Conversation({ query }: { query: UseQueryResult<Chat> }): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const lastRunId = query.data?.lastRunId;
  // The column is reversed, so scroll position 0 is the end, and the browser stays there as a reply grows.
  useEffect(() => {
    if (lastRunId) scroller.current?.scrollTo({ top: 0 });
  }, [lastRunId]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
    <section ref={scroller} className="chat-body" aria-label="Conversation" tabIndex={0}>
      <div className="stack">
        <Loaded query={query}>{(chat) => <Turns chat={chat} />}</Loaded>
      </div>
    </section>
  );
}
