import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { Notice } from '../../components/states';

/** The settings that an upgrade left undecided. A question goes away when any admin answers it. */
export function UpgradeQuestions(): ReactNode {
  return useApi('list-setting-questions').data?.items.map(({ name, question }) => {
    const answer = (yes: boolean) => () => api.call('answer-setting-question', { name, yes });
    const buttons = (
      <div className="row">
        <ActionButton variant="primary" action={answer(true)}>
          Yes
        </ActionButton>
        <ActionButton action={answer(false)}>No</ActionButton>
      </div>
    );
    return (
      <Notice key={name} tone="info" action={buttons}>
        {question} <span className="muted">You can change this later with the setting {name}.</span>
      </Notice>
    );
  });
}
