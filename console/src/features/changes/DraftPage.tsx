import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { EditConflict } from '../../components/EditConflict';
import { Form, type FormState, useForm } from '../../components/Form';
import { CheckField, NumberField, TextField } from '../../components/fields';
import { Card, Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { useId, useParam } from '../../lib/url';
import { ChecksField } from './ChecksField';
import { CHANGES, type Change } from './changes';
import { type DraftFields, EMPTY, fieldsOf, toDraft } from './draft-form';
import { StepsField } from './StepsField';

function Terms({ values, field }: FormState<DraftFields>): ReactNode {
  const hasWindow = values.from !== '' || values.until !== '';
  return (
    <>
      <CheckField
        label="Use the node's rollback timer"
        hint="Linux, FRR, IOS and JunOS"
        {...field('timed')}
      />
      {values.timed && (
        <CheckField
          label="Use it on EOS and two-stage VRP too"
          hint="Not tried on real devices"
          {...field('commitTimer')}
        />
      )}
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
          disabled={values.inSteps}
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

function DraftForm({ id, source }: { id?: number; source?: Change }): ReactNode {
  const navigate = useNavigate();
  const form = useForm(source ? fieldsOf(source) : EMPTY);
  // The source may be fetched again, but the form still holds the revision that it was opened with.
  const [saved, setSaved] = useState(id ? { id, revision: source?.revision } : undefined);
  const { values, field } = form;
  const store = async (): Promise<void> => {
    const body = toDraft(values);
    const stored = saved
      ? await api.call('update-change', { ...body, ...saved })
      : { ...(await api.call('create-change', body)), revision: 1 };
    setSaved(stored);
    if (values.steps.some(({ files }) => files.length > 0))
      await api.call('read-change-files', { id: stored.id });
    await navigate(`/changes/${stored.id}`);
  };
  return (
    <Page title={id ? `Edit change ${id}` : 'New change'} parent={CHANGES}>
      <Card>
        <Form
          submit="Save the draft"
          onSubmit={store}
          onCancel={() => navigate(id ? `/changes/${id}` : CHANGES.to)}
        >
          <TextField label="Title" required maxLength={200} autoFocus {...field('title')} />
          <TextField
            label="Description"
            hint="Optional. Why, and what the risk is."
            rows={2}
            {...field('description')}
          />
          <ChecksField noun="Pre-check" {...field('preChecks')} />
          <CheckField
            label="Use steps"
            hint="Each step has its own nodes and commands. They are applied in order, and rolled back as a whole."
            {...field('inSteps')}
          />
          <StepsField inSteps={values.inSteps} {...field('steps')} />
          <ChecksField noun="Post-check" {...field('postChecks')} />
          <Terms {...form} />
          {id && source && source.revision > (saved?.revision ?? 0) && (
            <EditConflict
              theirs={`/changes/${id}`}
              onKeepMine={() => setSaved({ id, revision: source.revision })}
            />
          )}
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
  if (!(source > 0)) return <DraftForm />;
  return <Loaded query={query}>{(change) => <DraftForm id={id} source={change} />}</Loaded>;
}
