import { RotateCcw, Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { Badge } from '../../components/Badge';
import { CheckField } from '../../components/fields';
import { Card } from '../../components/Page';
import { actionsColumn, EditButton } from '../../components/row-actions';
import { mentions, SearchFilter } from '../../components/SearchFilter';
import { Empty, Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { useParam } from '../../lib/url';
import { type Setting, SettingDialog } from './SettingDialog';
import { UpgradeQuestions } from './UpgradeQuestions';

const SUMMARY_LENGTH = 32;

function summarise(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'On' : 'Off';
  if (typeof value === 'number') return value.toLocaleString('en');
  if (Array.isArray(value)) return value.length === 1 ? '1 entry' : `${value.length} entries`;
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length > SUMMARY_LENGTH ? `${text.slice(0, SUMMARY_LENGTH)}…` : text || 'Empty';
}

function isChanged(setting: Setting): boolean {
  return JSON.stringify(setting.value) !== JSON.stringify(setting.default);
}

function ResetButton({ setting }: { setting: Setting }): ReactNode {
  const label = `Reset ${setting.name}`;
  const text = `Its value is replaced by the default: ${summarise(setting.default)}`;
  return (
    <ActionButton
      variant="quiet"
      icon={RotateCcw}
      aria-label={label}
      action={() => api.call('reset-setting', { name: setting.name })}
      confirm={{ title: `${label}?`, text, verb: 'Reset' }}
    />
  );
}

const COLUMNS: Column<Setting>[] = [
  {
    title: 'Setting',
    kind: 'main',
    cell: (setting) => (
      <>
        <strong>{setting.name}</strong> {isChanged(setting) && <Badge tone="info">Changed</Badge>}
        <p className="muted small">{setting.description}</p>
      </>
    ),
  },
  { title: 'Value', kind: 'number', cell: ({ value }) => summarise(value) },
  actionsColumn((setting) => (
    <>
      {isChanged(setting) && <ResetButton setting={setting} />}
      <EditButton
        name={setting.name}
        dialog={(close) => <SettingDialog setting={setting} onClose={close} />}
      />
    </>
  )),
];

export function Settings(): ReactNode {
  const [text, setText] = useParam('text');
  const [changed, setChanged] = useParam('changed');
  const settings = useApi('list-settings');
  const wanted = (setting: Setting): boolean =>
    mentions(text, setting.name, setting.description) && (!changed || isChanged(setting));
  return (
    <>
      <UpgradeQuestions />
      <div className="row">
        <SearchFilter label="Search" value={text} onChange={setText} />
        <CheckField
          label="Only the changed ones"
          name="changed"
          value={changed !== ''}
          onChange={(on) => setChanged(on ? 'true' : '')}
        />
      </div>
      <Card flush>
        <Loaded query={settings}>
          {({ items }) =>
            items.some(wanted) ? (
              <Table items={items.filter(wanted)} columns={COLUMNS} keyOf={({ name }) => name} />
            ) : (
              <Empty icon={Search} title="No setting matches" />
            )
          }
        </Loaded>
      </Card>
    </>
  );
}
