import { useQuery } from '@tanstack/react-query';
import { ListChecks, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CommandRule } from '../../../../core/devices/policy/rule-schema';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { State } from '../../components/Badge';
import { Exact } from '../../components/Code';
import { useForm } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { Empty, Loaded, Notice } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { PLATFORM_NAMES, PLATFORM_OPTIONS } from '../estate/objects';
import { type Setting, SettingDialog } from '../settings/SettingDialog';
import './ssh.css';
import { DialogButton } from '../../components/DialogButton';

type Verdict = ReplyOf<'classify-command'>;

const CONSEQUENCES: Record<Verdict['class'], string> = {
  'read-only': 'It runs at once.',
  write: 'It needs approval.',
  dangerous: 'It never runs.',
};

function TryCommand(): ReactNode {
  const { field, values } = useForm({ platform: 'linux' as CommandRule['platform'] | '', command: '' });
  const given = values.command.trim() !== '';
  const { data, error } = useQuery({
    queryKey: ['classify-command', values],
    queryFn: () => api.call('classify-command', { ...values, platform: values.platform || null }),
    enabled: given,
    meta: { topics: ['settings'] },
  });
  return (
    <Card title="Try a command">
      <SelectField
        label="Platform"
        options={[...PLATFORM_OPTIONS, { value: '', label: 'Not known' }]}
        {...field('platform')}
      />
      <TextField
        label="Command"
        hint="Nothing is sent to any node."
        rows={2}
        spellCheck={false}
        autoCapitalize="off"
        {...field('command')}
      />
      <div className="verdict" role="status">
        {error && <Notice tone="bad">{error.message}</Notice>}
        {data && (
          <>
            <State state={data.class} /> {CONSEQUENCES[data.class]}{' '}
            {data.heavy && 'On many nodes at once, it needs approval.'}
            <p className="muted plain">{data.reason}</p>
          </>
        )}
      </div>
    </Card>
  );
}

const COLUMNS: Column<CommandRule>[] = [
  { title: 'Platform', cell: ({ platform }) => PLATFORM_NAMES[platform] },
  {
    title: 'Pattern',
    kind: 'main',
    cell: ({ pattern, reason }) => (
      <>
        <Exact text={pattern} />
        <p className="muted small">{reason}</p>
      </>
    ),
  },
  { title: 'Class', cell: (rule) => <State state={rule.class} /> },
];

function Rules({ setting }: { setting: Setting }): ReactNode {
  const rules = setting.value as CommandRule[];
  const edit = (
    <DialogButton icon={Pencil} dialog={(close) => <SettingDialog setting={setting} onClose={close} />}>
      Edit rules
    </DialogButton>
  );
  return (
    <Card title="The admins' rules" actions={edit} flush>
      {rules.length > 0 ? (
        <Table items={rules} columns={COLUMNS} keyOf={(rule) => rules.indexOf(rule)} />
      ) : (
        <Empty icon={ListChecks} title="Only the built-in policy applies">
          A rule can mark a tool of your own as read-only, or forbid a command.
        </Empty>
      )}
    </Card>
  );
}

export function CommandPolicy(): ReactNode {
  const rules = useApi('get-setting', { name: 'SSH.CommandRules' });
  return (
    <div className="columns">
      <TryCommand />
      <Loaded query={rules}>{(setting) => <Rules setting={setting} />}</Loaded>
    </div>
  );
}
