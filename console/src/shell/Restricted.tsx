import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCan } from '../api/session';
import type { Right } from '../api/types';
import { Page } from '../components/Page';
import { Empty } from '../components/states';

/** Shows a page to those who have its right, and tells the others what they lack. */
export function Restricted({ right, children }: { right?: Right; children: ReactNode }): ReactNode {
  if (useCan()(right)) return children;
  return (
    <Page title="No access">
      {right === 'administer' ? (
        <Empty icon={Lock} title="This page is for administrators" />
      ) : (
        <Empty icon={Lock} title={`You need the right "${right}" to open this page`}>
          An administrator can give it to you.
        </Empty>
      )}
    </Page>
  );
}
