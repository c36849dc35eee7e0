import type { ReactNode } from 'react';
import { Filter } from '../../components/filters';
import { useParam } from '../../lib/url';
import type { TabProps } from '../estate/object-tab';
import { WhatChanged } from './WhatChanged';

const PERIODS = [
  { value: '1h', label: 'An hour ago' },
  { value: '1d', label: 'A day ago' },
  { value: '7d', label: 'A week ago' },
  { value: '90d', label: '90 days ago' },
];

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
