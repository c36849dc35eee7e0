import type { ReactNode } from 'react';
import { useObjectParam } from '../../components/object-param';
import { Page } from '../../components/Page';
import { MaintenanceNotice } from '../maintenance/MaintenanceNotice';
import { AlarmList } from './alarms';

export default function AlarmsPage(): ReactNode {
  const [scope, picker] = useObjectParam('scope', 'Within');
  return (
    <Page title="Alarms">
      <MaintenanceNotice object={scope} />
      <AlarmList scope={scope}>{picker}</AlarmList>
    </Page>
  );
}
