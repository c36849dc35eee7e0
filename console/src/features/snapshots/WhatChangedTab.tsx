import type { ReactNode } from 'react';
import { Filter } from '../../components/filters';
import { useParam } from '../../lib/url';
import type { TabProps } from '../estate/object-tab';
import { PERIODS } from './periods';
import { WhatChanged } from './WhatChanged';

export default function WhatChangedTab({ object }: TabProps): ReactNode {
  const [since, setSince] = useParam('since');
  return (
    <>
      <div className="row">
        <Filter label="Since" any="It was last healthy" value={since} onChange={setSince} options={PERIODS} />
      </div>
      <WhatChanged nodes={[object.id]} since={since} isOneNode={object.class === 'node'} />
    </>
  );
}
