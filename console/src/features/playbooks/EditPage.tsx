import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { Form, type FormState, useForm } from '../../components/Form';
import { CheckField, NumberField, SelectField, TextField } from '../../components/fields';
import { Card, Page } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { useId, useParam } from '../../lib/url';
import { ChecksField } from '../changes/ChecksField';
import { EMPTY, fieldsOf, type PlaybookFields, toDefinition } from './playbook-form';
import { PLAYBOOKS } from './playbooks';

const SOURCES = [
  { value: '', label: 'Any but syslog and traps' },
  { value: 'alertmanager', label: 'Alertmanager' },
  { value: 'grafana', label: 'Grafana' },
  { value: 'zabbix', label: 'Zabbix' },
  { value: 'librenms', label: 'LibreNMS' },
  { value: 'generic', label: 'Generic alerts' },
  { value: 'threshold', label: "A metric's threshold" },
  { value: 'reachability', label: 'Polling' },
  { value: 'rule', label: 'An event rule (syslog, traps)' },
];

function Limits({ field }: FormState<PlaybookFields>): ReactNode {
  return (
    <>
      <div className="columns">
        <NumberField
          label="Runs in 24 hours"
          hint="One more alarm suspends it and pages."
          min={1}
          max={1000}
          {...field('maxRunsPerDay')}
        />
        <NumberField
          label="Cool-down, in seconds"
          hint="Between two runs on one node."
          min={0}
          max={86_400}
          {...field('cooldownSeconds')}
        />
        <NumberField label="Nodes at once" min={1} max={25} {...field('maxNodesAtOnce')} />
      </div>
      <div className="columns">
        <NumberField label="Seconds for post-checks to pass" min={0} max={3600} {...field('settleSeconds')} />
        <TextField
          label="Expires"
          hint="In 90 days if left empty."
          type="datetime-local"
          step={1}
          {...field('expiresAt')}
        />
      </div>
      <CheckField
        label="Only watch"
        hint="It records what it would have done, and needs no approval."
        {...field('watchOnly')}
      />
    </>
  );
}

function PlaybookForm({ id, initial }: { id?: number; initial: PlaybookFields }): ReactNode {
  const navigate = useNavigate();
  const form = useForm(initial);
  const { values, field } = form;
  const store = async (): Promise<void> => {
    const body = toDefinition(values);
    const stored = await (id
      ? api.call('update-playbook', { ...body, id })
      : api.call('create-playbook', body));
    await navigate(`/playbooks/${stored.id}`);
  };
  return (
    <Page title={id ? `Edit playbook ${id}` : 'New playbook'} parent={PLAYBOOKS}>
      {id && (
        <Notice tone="info">Saving ends its approval. It sends nothing until it is approved again.</Notice>
      )}
      <Card>
        <Form
          submit={values.watchOnly ? 'Start watching' : 'Ask for approval'}
          onSubmit={store}
          onCancel={() => navigate(id ? `/playbooks/${id}` : PLAYBOOKS.to)}
        >
          <TextField label="Title" required maxLength={200} autoFocus {...field('title')} />
          <div className="columns">
            <TextField
              label="Alarm"
              hint="An RE2 pattern, searched for in the alarm's message."
              required
              spellCheck={false}
              {...field('alarm')}
            />
            <SelectField
              label="Source"
              hint="Anyone can forge syslog or a trap, so those need a pre-check that proves the fault."
              options={SOURCES}
              {...field('source')}
            />
          </div>
          <div className="columns">
            <TextField
              label="Nodes"
              hint="One on each line. A run acts only on the alarm's node."
              rows={3}
              required
              {...field('nodes')}
            />
            <TextField
              label="Description"
              hint="Optional. Why, and what the risk is."
              rows={3}
              {...field('description')}
            />
          </div>
          <ChecksField noun="Pre-check" ownNodeOnly {...field('preChecks')} />
          <div className="columns change-lines">
            <TextField
              label="Commands"
              hint="They are sent exactly as written."
              rows={4}
              required
              spellCheck={false}
              {...field('commands')}
            />
            <TextField
              label="Rollback"
              hint="Optional. The lines that undo them."
              rows={4}
              spellCheck={false}
              {...field('rollback')}
            />
          </div>
          <ChecksField noun="Post-check" ownNodeOnly {...field('postChecks')} />
          <Limits {...form} />
        </Form>
      </Card>
    </Page>
  );
}

/** A new playbook, one that repeats an approved fix, or an edit. */
export default function EditPage(): ReactNode {
  const id = useId();
  const approvalId = Number(useParam('approval')[0]);
  const stored = useApi('get-playbook', { id }, { enabled: id > 0, live: [] });
  const fromFix = useApi('get-playbook-from-fix', { id: approvalId }, { enabled: approvalId > 0, live: [] });
  if (id > 0) {
    return (
      <Loaded query={stored}>
        {({ definition, nodes }) => (
          <PlaybookForm id={id} initial={fieldsOf({ ...definition, nodes: nodes.map(({ name }) => name) })} />
        )}
      </Loaded>
    );
  }
  if (approvalId > 0)
    return <Loaded query={fromFix}>{(draft) => <PlaybookForm initial={fieldsOf(draft)} />}</Loaded>;
  return <PlaybookForm initial={EMPTY} />;
}
