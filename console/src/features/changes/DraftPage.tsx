import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { Form, type FormState, useForm } from '../../components/Form';
import { CheckField, NumberField, TextField } from '../../components/fields';
import { Card, Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { useId, useParam } from '../../lib/url';
import { ChecksField } from './ChecksField';
import { CHANGES } from './changes';
import { type DraftFields, EMPTY, fieldsOf, toDraft } from './draft-form';

function Terms({ values, field }: FormState<DraftFields>): ReactNode {
  const hasWindow = values.from !== '' || values.until !== '';
  return (
    <>
      <CheckField label="Use the device's rollback timer" hint="IOS and JunOS" {...field('timed')} />
      <CheckField label="Save the configuration once the post-checks pass" {...field('save')} />
      <div className="columns">
        <NumberField
          label="Timer, in minutes"
          min={1}
          max={120}
          disabled={!values.timed}
          {...field('timerMinutes')}
        />
        <NumberField label="Seconds for post-checks to pass" min={0} max={3600} {...field('settleSeconds')} />
        <TextField
          label="Nodes in each wave"
          hint="The last size repeats."
          required
          pattern="[0-9, ]+"
          {...field('waves')}
        />
      </div>
      <div className="columns">
        <TextField
          label="Window from"
          hint="Optional. In your own time zone."
          type="datetime-local"
          required={hasWindow}
          {...field('from')}
        />
        <TextField
          label="Window until"
          hint="No node is started after this time."
          type="datetime-local"
          required={hasWindow}
          {...field('until')}
        />
      </div>
    </>
  );
}

function DraftForm({ id, initial }: { id?: number; initial: DraftFields }): ReactNode {
  const navigate = useNavigate();
  const form = useForm(initial);
  const { values, field } = form;
  const store = async (): Promise<void> => {
    const body = toDraft(values);
    const stored = await (id ? api.call('update-change', { ...body, id }) : api.call('create-change', body));
    await navigate(`/changes/${stored.id}`);
  };
  const lines = { rows: 6, required: true, spellCheck: false };
  return (
    <Page title={id ? `Edit change ${id}` : 'New change'} parent={CHANGES}>
      <Card>
        <Form
          submit="Save the draft"
          onSubmit={store}
          onCancel={() => navigate(id ? `/changes/${id}` : CHANGES.to)}
        >
          <TextField label="Title" required maxLength={200} autoFocus {...field('title')} />
          <div className="columns">
            <TextField
              label="Nodes"
              hint="One node on each line, in the order to change them. All must have the same platform."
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
          <ChecksField noun="Pre-check" {...field('preChecks')} />
          <div className="columns change-lines">
            <TextField
              label="Commands"
              hint="Configuration lines only. Nocturne enters the mode, commits and saves."
              {...lines}
              {...field('commands')}
            />
            <TextField label="Rollback" hint="The lines that undo them." {...lines} {...field('rollback')} />
          </div>
          <ChecksField noun="Post-check" {...field('postChecks')} />
          <Terms {...form} />
        </Form>
      </Card>
    </Page>
  );
}

/** A new draft, a copy of a change, or the edit of a draft. */
export default function DraftPage(): ReactNode {
  const id = useId() || undefined;
  const [copy] = useParam('copy');
  const source = id ?? Number(copy);
  const query = useApi('get-change', { id: source }, { enabled: source > 0, live: [] });
  if (!(source > 0)) return <DraftForm initial={EMPTY} />;
  return <Loaded query={query}>{(change) => <DraftForm id={id} initial={fieldsOf(change)} />}</Loaded>;
}
