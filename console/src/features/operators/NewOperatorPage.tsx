import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { Page } from '../../components/Page';
import { type OperatorFields, OperatorForm } from './OperatorForm';
import { OPERATORS } from './parts';

const INITIAL: OperatorFields = {
  name: '',
  description: '',
  enabled: true,
  scopeFilter: '',
  containerId: null,
  personaPrompt: '',
  modelSlot: 'background',
  minInterval: 300,
  maxInterval: 3600,
  // An operator runs forever, so the form starts with a daily token budget.
  dailyTokenBudget: 1_000_000,
  observationRetentionDays: 0,
  observationMaxRecords: 0,
};

export default function NewOperatorPage(): ReactNode {
  return (
    <Page title="New operator" parent={OPERATORS} narrow>
      <OperatorForm
        initial={INITIAL}
        submit="Create"
        isNew
        cancelTo={OPERATORS.to}
        save={(values) => api.call('create-operator', values)}
      />
    </Page>
  );
}
