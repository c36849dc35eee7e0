import type { ReactNode } from 'react';
import { Filter } from '../../components/filters';
import { Page } from '../../components/Page';
import { useParam } from '../../lib/url';
import { PERIODS } from './periods';
import { WhatChanged } from './WhatChanged';

const DEFAULT_PERIOD = '1d';

export default function WhatChangedPage(): ReactNode {
  const [since, setSince] = useParam('since');
  const others = PERIODS.filter(({ value }) => value !== DEFAULT_PERIOD);
  return (
    <Page title="What changed" summary="The differences between snapshots, on every node that you can see">
      <div className="row">
        <Filter label="Since" any="A day ago" value={since} onChange={setSince} options={others} />
      </div>
      <WhatChanged since={since || DEFAULT_PERIOD} />
    </Page>
  );
}
