import type { ReactNode } from 'react';
import type { TabProps } from '../estate/object-tab';
import { AuditLog } from './AuditLog';

export default function AuditTab({ object }: TabProps): ReactNode {
  return <AuditLog objectId={object.id} />;
}
