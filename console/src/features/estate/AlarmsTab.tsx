import type { ReactNode } from 'react';
import { AlarmList } from './alarms';
import type { TabProps } from './object-tab';

export default function AlarmsTab({ object }: TabProps): ReactNode {
  return <AlarmList scope={object.id} />;
}
