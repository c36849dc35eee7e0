import type { ReactNode } from 'react';
import { Page } from '../../components/Page';
import { IncidentList, NewIncident } from './incidents';

export default function IncidentsPage(): ReactNode {
  return (
    <Page title="Incidents" actions={<NewIncident />}>
      <IncidentList />
    </Page>
  );
}
