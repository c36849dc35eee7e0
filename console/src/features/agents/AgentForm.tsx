import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { useSuggest } from '../../components/assistant';
import { type Bound, Form, type FormState, useForm } from '../../components/Form';
import { CheckField, NumberField, SelectField, TextField } from '../../components/fields';
import { ObjectPicker } from '../../components/ObjectPicker';
import { Card } from '../../components/Page';
import { useProfile } from '../chats/chats';
import { type Agent, type AgentFields, LIMITS, useDefaults } from './agents';

const TYPES: AgentFields['type'][] = ['custom', 'triage', 'protocol'];
const SEVERITIES: AgentFields['triageSeverity'][] = ['normal', 'warning', 'minor', 'major', 'critical'];

type Section = FormState<AgentFields>;

/** The form shows the API's null as an empty field. */
function nullable({ name, value, onChange }: Bound<string | null>): Bound<string> {
  return { name, value: value ?? '', onChange: (text) => onChange(text || null) };
}

/** It keeps the text as typed, since 0.0 on the way to 0.05 would be written back as 0. */
function LimitField(props: Bound<number | null> & { label: string; placeholder: string }): ReactNode {
  const [typed, setTyped] = useState(String(props.value ?? ''));
  function change(text: string): void {
    setTyped(text);
    props.onChange(text === '' ? null : Number(text));
  }
  return <TextField type="number" {...props} value={typed} onChange={change} />;
}

function Basics({ values, field }: Section): ReactNode {
  const { name, description, type, protocol, prompt } = values;
  const suggest = useSuggest('agent', { name, description, type, protocol, prompt });
  return (
    <Card>
      <TextField
        label="Name"
        required
        autoFocus
        maxLength={255}
        suggest={suggest('name')}
        {...field('name')}
      />
      <TextField
        label="Description"
        hint="Other models read it when they choose whom to delegate to."
        suggest={suggest('description')}
        {...field('description')}
      />
      <TextField
        label="Prompt"
        hint="Its expertise and its way of working. Each run adds a task."
        rows={6}
        required
        suggest={suggest('prompt')}
        {...field('prompt')}
      />
      <div className="columns">
        <SelectField label="Type" options={TYPES} {...field('type')} />
        {type === 'protocol' && (
          <TextField label="Protocol" placeholder="bgp" required {...nullable(field('protocol'))} />
        )}
      </div>
      <CheckField label="Enabled" {...field('enabled')} />
      <CheckField
        label="Shared"
        hint="Everyone may see and run it, each with their own rights."
        {...field('shared')}
      />
    </Card>
  );
}

function Model({ values, field }: Section): ReactNode {
  const defaultOf = useDefaults();
  const configured = useProfile().data?.providers ?? [];
  const providers = [...new Set([...configured, values.provider ?? '', ''])].toSorted();
  return (
    <Card title="Model and limits">
      <div className="columns">
        <SelectField
          label="Provider"
          options={providers.map((value) => ({ value, label: value || 'Default' }))}
          {...nullable(field('provider'))}
        />
        <TextField label="Model" placeholder="Default" {...nullable(field('model'))} />
      </div>
      <div className="columns">
        {LIMITS.map(({ name, ...input }) => (
          <LimitField key={name} placeholder={defaultOf(name)} {...input} {...field(name)} />
        ))}
      </div>
    </Card>
  );
}

function Triage({ values, field }: Section): ReactNode {
  return (
    <Card title="Triage">
      <CheckField
        label="Investigate matching alarms"
        hint="It runs with its owner's rights. A change still needs approval."
        {...field('autoTriage')}
      />
      {values.autoTriage && (
        <>
          <ObjectPicker
            label="Only within"
            value={values.triageScopeId ?? undefined}
            onChange={(object) => field('triageScopeId').onChange(object?.id ?? null)}
          />
          <div className="columns">
            <SelectField label="Least severity" options={SEVERITIES} {...field('triageSeverity')} />
            <TextField label="Source" placeholder="Any" {...nullable(field('triageSource'))} />
            <TextField label="Message holds" placeholder="Anything" {...nullable(field('triageText'))} />
            <NumberField
              label="Seconds to wait for more alarms"
              min={1}
              max={3600}
              {...field('triageHoldSeconds')}
            />
            <NumberField label="Maximum per hour" min={1} max={600} {...field('triageRunsPerHour')} />
          </div>
        </>
      )}
    </Card>
  );
}

interface Props {
  initial: AgentFields;
  submit: string;
  cancelTo: string;
  save(values: AgentFields): Promise<Agent>;
}

export function AgentForm({ initial, submit, cancelTo, save }: Props): ReactNode {
  const navigate = useNavigate();
  const form = useForm(initial);
  async function send(): Promise<void> {
    const { values } = form;
    const { id } = await save({ ...values, protocol: values.type === 'protocol' ? values.protocol : null });
    await navigate(`/agents/${id}`);
  }
  return (
    <Form submit={submit} onSubmit={send} onCancel={() => navigate(cancelTo)}>
      <Basics {...form} />
      <Model {...form} />
      <Triage {...form} />
    </Form>
  );
}
