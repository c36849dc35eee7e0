import { FolderOpen, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useApi, useList } from '../../api/queries';
import { useCan } from '../../api/session';
import type { ItemOf } from '../../api/types';
import { Badge } from '../../components/Badge';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { Empty, Loaded, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { formatCount } from '../../lib/format';
import { useParam } from '../../lib/url';
import type { TabProps } from '../estate/object-tab';
import { FileView } from './FileView';

type Entry = ItemOf<'list-files'>;

function linkTo(kind: 'folder' | 'file', path: string): string {
  return `?${new URLSearchParams({ [kind]: path })}`;
}

function RootsDialog({ id, roots, onClose }: { id: number; roots: string[]; onClose(): void }): ReactNode {
  const { field, values } = useForm({ roots: roots.join('\n') });
  const save = (): Promise<unknown> =>
    api.call('set-file-roots', {
      id,
      roots: values.roots
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean),
    });
  return (
    <FormDialog title="Root folders" submit="Save" onSubmit={save} onClose={onClose}>
      <TextField
        label="Folders"
        rows={5}
        hint="One on each line, such as /etc/nginx or /var/log;ro;nofollow"
        {...field('roots')}
      />
    </FormDialog>
  );
}

function EditRoots({ object }: TabProps): ReactNode {
  const { data } = useApi('get-file-roots', { id: object.id });
  return (
    data && (
      <DialogButton
        icon={Pencil}
        dialog={(close) => <RootsDialog id={object.id} roots={data.roots} onClose={close} />}
      >
        Edit root folders
      </DialogButton>
    )
  );
}

function Roots({ object }: TabProps): ReactNode {
  const query = useApi('list-file-roots', { node: object.id });
  const none = (
    <Empty icon={FolderOpen} title="No folder can be reached">
      An admin sets root folders here, or on a container above.
    </Empty>
  );
  return (
    <Card title="Root folders" actions={useCan()('administer') && <EditRoots object={object} />}>
      <Loaded query={query}>
        {(roots) =>
          roots.length === 0
            ? none
            : roots.map(({ path, readOnly, noFollow }) => (
                <div key={[path, readOnly, noFollow].join()} className="row">
                  {object.class === 'node' ? <Link to={linkTo('folder', path)}>{path}</Link> : path}
                  {readOnly && <Badge tone="neutral">read-only</Badge>}
                  {noFollow && <Badge tone="neutral">no links</Badge>}
                </div>
              ))
        }
      </Loaded>
    </Card>
  );
}

function Folder({ object, path }: TabProps & { path: string }): ReactNode {
  const entries = useList('list-files', { node: object.id, path });
  const columns: Column<Entry & { id: string }>[] = [
    {
      title: 'Name',
      kind: 'main',
      cell: ({ name, type }) => (
        <Link to={linkTo(type === 'folder' ? type : 'file', `${path}/${name}`)}>{name}</Link>
      ),
    },
    { title: 'Type', cell: ({ type }) => type },
    { title: 'Bytes', cell: ({ size }) => formatCount(size) },
    { title: 'Mode', minor: true, cell: ({ mode }) => mode },
    { title: 'Modified', minor: true, cell: ({ modified }) => <Time at={modified} /> },
  ];
  return (
    <Card title={path} flush>
      <Paged list={entries} empty={<Empty icon={FolderOpen} title="This folder is empty" />}>
        {(items) => <Table items={items.map((item) => ({ ...item, id: item.name }))} columns={columns} />}
      </Paged>
    </Card>
  );
}

export default function FilesTab({ object }: TabProps): ReactNode {
  const [folder] = useParam('folder');
  const [file] = useParam('file');
  return (
    <div className="stack">
      <Roots object={object} />
      {folder && <Folder object={object} path={folder} />}
      {file && <FileView key={file} node={object.id} path={file} />}
    </div>
  );
}
