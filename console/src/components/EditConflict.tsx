import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Button } from './Button';
import { Notice } from './states';

interface Props {
  /** The page that shows what the other person saved. */
  theirs: string;
  /** Lets the next save replace it. */
  onKeepMine(): void;
}

/** For an editor whose subject was saved by somebody else after the edit began. */
export function EditConflict({ theirs, onKeepMine }: Props): ReactNode {
  return (
    <Notice tone="warn" action={<Button onClick={onKeepMine}>Keep mine</Button>}>
      Somebody else saved this while you were editing. Your text is still here.{' '}
      <Link to={theirs} target="_blank">
        Read their version in a new tab
      </Link>
      , and copy what you need. After "Keep mine", saving replaces their version.
    </Notice>
  );
}
