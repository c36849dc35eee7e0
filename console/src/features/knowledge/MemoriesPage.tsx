import { Brain, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { ObjectField, ObjectPicker } from '../../components/ObjectPicker';
import { Card, Page } from '../../components/Page';
import { SearchFilter } from '../../components/SearchFilter';
import { Empty, Paged } from '../../components/states';
import { filled } from '../../lib/form-values';
import { useParam } from '../../lib/url';
import { MemoryRows } from './Memories';
import { KnowledgeTabs } from './parts';

function NewMemory({ onClose }: { onClose(): void }): ReactNode {
  const { values, field } = useForm({ key: '', value: '', object: null as number | null });
  const save = (): Promise<unknown> =>
    api.call('save-memory', { ...values, object: values.object ?? undefined });
  return (
    <FormDialog title="New memory" submit="Save" onSubmit={save} onClose={onClose}>
      <TextField
        label="Key"
        hint="It replaces a memory with the same key."
        required
        maxLength={128}
        {...field('key')}
      />
      <TextField label="What to remember" required rows={4} {...field('value')} />
      <ObjectField label="About" {...field('object')} />
      <small>With no object it is your own, and your runs start with it.</small>
    </FormDialog>
  );
}

export default function MemoriesPage(): ReactNode {
  const [search, setSearch] = useParam('search');
  const [object, setObject] = useParam('object');
  const memories = useList('recall-memories', filled({ search, object }));
  const add = (
    <DialogButton variant="primary" icon={Plus} dialog={(close) => <NewMemory onClose={close} />}>
      New memory
    </DialogButton>
  );
  const empty = <Empty icon={Brain} title={search || object ? 'No memory matches' : 'No memories yet'} />;
  return (
    <Page title="Memories" summary="What the assistant keeps from one run to the next." actions={add}>
      <KnowledgeTabs />
      <div className="row filters">
        <SearchFilter label="Search" value={search} onChange={setSearch} />
        <ObjectPicker
          label="About"
          value={Number(object) || undefined}
          onChange={(chosen) => setObject(String(chosen?.id ?? ''))}
        />
      </div>
      <Card flush>
        <Paged list={memories} empty={empty}>
          {(items) => <MemoryRows items={items} />}
        </Paged>
      </Card>
    </Page>
  );
}
