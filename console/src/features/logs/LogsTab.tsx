import type { ReactNode } from 'react';
import type { TabProps } from '../estate/object-tab';
import { Explorer } from './Explorer';

export default function LogsTab({ object }: TabProps): ReactNode {
  return <Explorer objectId={object.id} />;
}
