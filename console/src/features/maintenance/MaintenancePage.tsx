import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Card, Page } from '../../components/Page';
import { Windows } from './Windows';

export default function MaintenancePage(): ReactNode {
  return (
    <Page title="Maintenance" actions={<Link to="/alarms?state=suppressed">Suppressed alarms</Link>}>
      <Card flush>
        <Windows />
      </Card>
    </Page>
  );
}
