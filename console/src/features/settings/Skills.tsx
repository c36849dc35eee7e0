import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Card } from '../../components/Page';
import { Loaded } from '../../components/states';
import { Row } from '../../components/Table';
import './settings.css';

type Catalogue = ReplyOf<'list-skills'>;
type Skill = Catalogue['skills'][number];
type AssistantFunction = Catalogue['functions'][number];
type Entry = Skill | AssistantFunction;

function Toggle({ name, disabled }: Entry): ReactNode {
  const toggle = async (): Promise<void> => {
    // Read the setting again first, so that another admin's change is not overwritten.
    const { value } = await api.call('get-setting', { name: 'AI.Disabled' });
    const others = (value as string[]).filter((other) => other !== name);
    await api.call('change-setting', { name: 'AI.Disabled', value: disabled ? others : [...others, name] });
  };
  const verb = disabled ? 'Enable' : 'Disable';
  return (
    <ActionButton action={toggle} title={`${verb} ${name}`}>
      {verb}
    </ActionButton>
  );
}

function FunctionRows({ functions, skill }: { functions: AssistantFunction[]; skill?: Skill }): ReactNode {
  return (
    <ul className="rows">
      {functions.map((entry) => (
        <Row
          key={entry.name}
          detail={entry.description}
          end={entry.required ? 'Always on' : !skill?.disabled && <Toggle {...entry} />}
        >
          <code>{entry.name}</code> <State state={entry.effect === 'read' ? 'read-only' : entry.effect} />{' '}
          {entry.disabled && <State state="disabled" />}
        </Row>
      ))}
    </ul>
  );
}

function SkillCards({ skills, functions }: Catalogue): ReactNode {
  const inSkills = new Set(skills.flatMap((skill) => skill.functions));
  return (
    <>
      {skills.map((skill) => (
        <Card
          key={skill.name}
          title={skill.name}
          actions={
            <>
              {skill.disabled && <State state="disabled" />}
              <Toggle {...skill} />
            </>
          }
          flush
        >
          <p className="skill-description muted">{skill.description}</p>
          <FunctionRows
            skill={skill}
            functions={functions.filter(({ name }) => skill.functions.includes(name))}
          />
        </Card>
      ))}
      <Card title="Outside any skill" flush>
        <FunctionRows functions={functions.filter(({ name }) => !inSkills.has(name))} />
      </Card>
    </>
  );
}

export function Skills(): ReactNode {
  const catalogue = useApi('list-skills', {}, { live: ['settings'] });
  return (
    <>
      <p className="muted">No model may use a skill or a function that is disabled.</p>
      <Loaded query={catalogue}>{(data) => <SkillCards {...data} />}</Loaded>
    </>
  );
}
