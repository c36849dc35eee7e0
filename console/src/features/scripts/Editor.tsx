import { Check, Play, Save } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Button } from '../../components/Button';
import { Output } from '../../components/Code';
import { EditConflict } from '../../components/EditConflict';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { toast } from '../../components/Toasts';
import { useUnsaved } from '../../lib/unsaved';
import { NeedsYou } from '../runs/NeedsYou';
import { parseField, type Script, SourceField } from './parts';

const EXAMPLE =
  "const text = call('execute-ssh-command', { node: input.node, command: 'uptime' });\nreturn text;";

function Result({ taskId }: { taskId: number }): ReactNode {
  const query = useApi('get-task', { id: taskId }, { live: ['tasks', 'runs', 'approvals'] });
  return (
    <Loaded query={query}>
      {({ state, explanation, runs: [run] }) => (
        <>
          {run && <NeedsYou run={run} />}
          <Card title="Result" actions={<State state={state} />}>
            {explanation !== null && <Output value={explanation} />}
            {run && <Link to={`/runs/${run.id}`}>Every call of run {run.id}</Link>}
          </Card>
        </>
      )}
    </Loaded>
  );
}

function SaveDialog({
  script,
  source,
  original,
  onSaved,
  onClose,
}: {
  script?: Script;
  source: string;
  /** The source that the edit began from. */
  original: string;
  onSaved(): void;
  onClose(): void;
}): ReactNode {
  const navigate = useNavigate();
  const { values, field } = useForm({ name: script?.name ?? '', description: script?.description ?? '' });
  const save = async (): Promise<void> => {
    const { name, description } = values;
    const replace = name === script?.name;
    if (replace && (await api.call('get-script', { name })).source !== original)
      throw new Error('Nothing was saved, because somebody else has saved this script since you opened it.');
    await api.call('save-script', { name, description, source, replace });
    onSaved();
    toast(`Saved ${name}.`);
    await navigate(`/scripts/library/${name}`);
  };
  return (
    <FormDialog title="Save to the library" submit="Save" onSubmit={save} onClose={onClose}>
      <TextField label="Name" required maxLength={64} {...field('name')} />
      <TextField
        label="Description"
        hint="What it does, and what it expects as input. Models read this."
        rows={2}
        maxLength={500}
        {...field('description')}
      />
    </FormDialog>
  );
}

export function Editor({ script }: { script?: Script }): ReactNode {
  const can = useCan();
  const { values, field } = useForm({ source: script?.source ?? '', input: '' });
  const { source } = values;
  const [error, setError] = useState<string>();
  const [taskId, setTaskId] = useState<number>();
  const [saving, setSaving] = useState(false);
  const [original, setOriginal] = useState(source);
  // Saving leaves the page before the next render, so state would be too late.
  const saved = useRef(source);
  useUnsaved({ isUnsaved: () => source !== saved.current });
  const onSaved = (): void => {
    saved.current = source;
    setOriginal(source);
  };

  async function check(): Promise<boolean> {
    const checked = await api.call('check-script', { source });
    setError(checked.error);
    return checked.valid;
  }
  async function run(): Promise<void> {
    if (!(await check())) return;
    const which = source === script?.source ? { name: script.name } : { source };
    const task = await api.call('run-script', {
      ...which,
      input: parseField<Record<string, unknown>>('Input', values.input),
    });
    setTaskId(task.id);
  }
  return (
    <>
      <Card>
        <SourceField
          label="Source"
          hint="The body of a JavaScript function, with input, log and call. It runs with your rights, and asks before it changes anything."
          placeholder={EXAMPLE}
          rows={14}
          {...field('source')}
        />
        <SourceField
          label="Input"
          hint="Optional. A JSON object."
          placeholder='{ "node": "web-1" }'
          rows={2}
          {...field('input')}
        />
        {script && script.source !== original && script.source !== source && !saving && (
          <EditConflict
            theirs={`/scripts/library/${script.name}`}
            onKeepMine={() => setOriginal(script.source)}
          />
        )}
        {error && <Notice tone="bad">{error}</Notice>}
        <div className="row">
          <ActionButton variant="primary" icon={Play} disabled={!source} action={run}>
            Run
          </ActionButton>
          <ActionButton
            icon={Check}
            disabled={!source}
            action={async () => (await check()) && toast('No syntax errors.')}
          >
            Check
          </ActionButton>
          {can('administer') && (
            <Button icon={Save} disabled={!source} onClick={() => setSaving(true)}>
              Save…
            </Button>
          )}
        </div>
      </Card>
      {taskId && <Result taskId={taskId} />}
      {saving && (
        <SaveDialog
          script={script}
          source={source}
          original={original}
          onSaved={onSaved}
          onClose={() => setSaving(false)}
        />
      )}
    </>
  );
}
