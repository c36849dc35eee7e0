import type { ReactNode } from 'react';
import type { TabProps } from '../estate/object-tab';
import { IncidentList } from './incidents';

export default function IncidentsTab({ object }: TabProps): ReactNode {
  return <IncidentList scope={object.id} />;
}
