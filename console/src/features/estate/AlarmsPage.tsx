import type { ReactNode } from 'react';
import { Page } from '../../components/Page';
import { AlarmList } from './alarms';
import { useObjectParam } from './object-param';

export default function AlarmsPage(): ReactNode {
  const [scope, picker] = useObjectParam('scope', 'Within');
  return (
    <Page title="Alarms">
      <AlarmList scope={scope}>{picker}</AlarmList>
    </Page>
  );
}
