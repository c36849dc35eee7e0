import type { ReactNode } from 'react';
import { useObjectParam } from '../../components/object-param';
import { Page } from '../../components/Page';
import { AuditLog } from './AuditLog';

export default function AuditPage(): ReactNode {
  const [objectId, picker] = useObjectParam('objectId', 'Object');
  return (
    <Page title="Audit log" summary="What models and people have done, newest first">
      <AuditLog objectId={objectId}>{picker}</AuditLog>
    </Page>
  );
}
