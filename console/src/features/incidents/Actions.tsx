import { Link2, Sparkles, UserRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { useCan, useSession } from '../../api/session';
import { AskAbout } from '../../components/assistant';
import { Button } from '../../components/Button';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog } from '../../components/Form';
import { NumberField, SelectField, TextField } from '../../components/fields';
import { AnalysisDialog } from './Analysis';
import { type IncidentProps, STATES } from './incidents';

type DialogProps = IncidentProps & { onClose(): void };

function AssignDialog({ incident, onClose }: DialogProps): ReactNode {
  const [user, setUser] = useState(incident.assignee ?? '');
  const { data } = useApi('suggest-incident-assignee', { id: incident.id });
  const names = new Set([...(data?.candidates ?? []).map((one) => one.user), useSession().userName]);
  const assign = (): Promise<unknown> =>
    api.call('assign-incident', { id: incident.id, user: user.trim() || null });
  return (
    <FormDialog title="Assign this incident" submit="Assign" onSubmit={assign} onClose={onClose}>
      <TextField
        label="User"
        hint="Leave it empty to remove the assignee."
        name="user"
        value={user}
        onChange={setUser}
      />
      <div className="row">
        {[...names].map((name) => (
          <Button key={name} icon={UserRound} onClick={() => setUser(name)}>
            {name}
          </Button>
        ))}
      </div>
    </FormDialog>
  );
}

function StateDialog({ incident, onClose }: DialogProps): ReactNode {
  const [state, setState] = useState(incident.state);
  const save = (): Promise<unknown> => api.call('set-incident-state', { id: incident.id, state });
  return (
    <FormDialog title="Change its state" submit="Save" onSubmit={save} onClose={onClose}>
      <SelectField<typeof state>
        label="State"
        hint="Its alarms keep their own states. A closed incident cannot be reopened."
        name="state"
        options={STATES}
        value={state}
        onChange={setState}
      />
    </FormDialog>
  );
}

function LinkDialog({ incident, onClose }: DialogProps): ReactNode {
  const [alarmId, setAlarmId] = useState(Number.NaN);
  const link = (): Promise<unknown> => api.call('link-alarm-to-incident', { id: incident.id, alarmId });
  return (
    <FormDialog title="Link an alarm" submit="Link" onSubmit={link} onClose={onClose}>
      <NumberField label="The alarm's number" name="alarmId" min={1} value={alarmId} onChange={setAlarmId} />
    </FormDialog>
  );
}

export function Actions({ incident }: IncidentProps): ReactNode {
  const can = useCan();
  const opens = (Dialog: (props: DialogProps) => ReactNode) => (close: () => void) => (
    <Dialog incident={incident} onClose={close} />
  );
  return (
    <>
      <AskAbout subject={{ type: 'incident', id: incident.id, label: incident.title }} />
      {can('use-assistant') && (
        <DialogButton icon={Sparkles} dialog={opens(AnalysisDialog)}>
          Analyse
        </DialogButton>
      )}
      {incident.mayHandle && incident.state !== 'closed' && (
        <>
          <DialogButton icon={Link2} dialog={opens(LinkDialog)}>
            Link an alarm
          </DialogButton>
          <DialogButton icon={UserRound} dialog={opens(AssignDialog)}>
            Assign
          </DialogButton>
          <DialogButton variant="primary" dialog={opens(StateDialog)}>
            Change state
          </DialogButton>
        </>
      )}
    </>
  );
}
