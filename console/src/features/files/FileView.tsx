import { type ReactNode, useState } from 'react';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { Button } from '../../components/Button';
import { Output } from '../../components/Code';
import { Card } from '../../components/Page';
import { Loaded } from '../../components/states';

type Part = ReplyOf<'read-file-part'>;

const bytes = new Intl.NumberFormat('en');

function scrollToEnd(holder: HTMLElement | null): void {
  const output = holder?.firstElementChild;
  output?.scrollTo({ top: output.scrollHeight });
}

function Pager({ part, goTo }: { part: Part; goTo(offset?: number): void }): ReactNode {
  const { size, offset, previousOffset, nextOffset } = part;
  return (
    <div className="row">
      <Button disabled={previousOffset === null} onClick={() => goTo(0)}>
        Start
      </Button>
      <Button disabled={previousOffset === null} onClick={() => goTo(previousOffset ?? 0)}>
        Earlier
      </Button>
      <Button disabled={nextOffset === null} onClick={() => goTo(nextOffset ?? undefined)}>
        Later
      </Button>
      <Button disabled={nextOffset === null} onClick={() => goTo()}>
        End
      </Button>
      <span className="muted">
        Bytes {bytes.format(offset)} to {bytes.format(nextOffset ?? size)} of {bytes.format(size)}
      </span>
    </div>
  );
}

/** A large file opens at its end, where a log has its newest lines. */
export function FileView({ node, path }: { node: number; path: string }): ReactNode {
  const [offset, setOffset] = useState<number>();
  const query = useApi('read-file-part', { node, path, offset });
  return (
    <Card title={path}>
      <Loaded query={query}>
        {(part) => {
          const isWhole = part.previousOffset === null && part.nextOffset === null;
          return (
            <div className="stack tight">
              {!isWhole && <Pager part={part} goTo={setOffset} />}
              <div key={part.offset} ref={isWhole || offset !== undefined ? undefined : scrollToEnd}>
                <Output value={part.text} />
              </div>
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}
