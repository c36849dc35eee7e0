import { OctagonX, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { ActionButton } from '../../components/ActionButton';
import { Notice } from '../../components/states';
import type { Operator } from './parts';

export function KillSwitch(): ReactNode {
  const can = useCan();
  const { data } = useApi('get-setting', { name: 'AIOperator.Enabled' }, { enabled: can('administer') });
  if (!data) return null;
  if (!data.value) {
    return (
      <ActionButton
        icon={Play}
        action={() => api.call('change-setting', { name: 'AIOperator.Enabled', value: true })}
      >
        Let operators run
      </ActionButton>
    );
  }
  const confirm = {
    title: 'Stop all operators?',
    text: 'Every operator stops at once, also in the middle of an iteration, until you let them run again.',
    verb: 'Stop all',
  };
  return (
    <ActionButton
      variant="danger"
      icon={OctagonX}
      confirm={confirm}
      action={() => api.call('change-setting', { name: 'AIOperator.Enabled', value: false })}
    >
      Kill switch
    </ActionButton>
  );
}

/**
 * Only admins can read the setting. For others, an enabled operator that is not running shows that the
 * switch is off.
 */
export function KilledNotice({ operators }: { operators: Operator[] }): ReactNode {
  return (
    operators.some(({ enabled, state }) => enabled && state === 'disabled') && (
      <Notice tone="warn">
        The kill switch has stopped every operator. An admin can let them run again.
      </Notice>
    )
  );
}
