import type { ReactNode } from 'react';
import { MaintenanceNotice } from '../maintenance/MaintenanceNotice';
import { AlarmList } from './alarms';
import type { TabProps } from './object-tab';

export default function AlarmsTab({ object }: TabProps): ReactNode {
  return (
    <>
      <MaintenanceNotice object={object.id} />
      <AlarmList scope={object.id} />
    </>
  );
}
