import { Repeat } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import { LinkButton } from '../../components/Button';

/** It is shown only if the approval was for a fix that a playbook can repeat. */
export function AutomateButton({ approvalId }: { approvalId: number }): ReactNode {
  const draft = useApi('get-playbook-from-fix', { id: approvalId }, { live: [] });
  return (
    draft.data && (
      <LinkButton icon={Repeat} to={`/playbooks/new?approval=${approvalId}`}>
        Do this automatically next time
      </LinkButton>
    )
  );
}
