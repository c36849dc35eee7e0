import { Check, Lock, Pencil, Trash2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi, useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { Badge } from '../../components/Badge';
import { DialogButton } from '../../components/DialogButton';
import { Markdown } from '../../components/Markdown';
import { Card, Page } from '../../components/Page';
import { Loaded, Notice, Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { useId, useParam } from '../../lib/url';
import { DocumentDialog } from './DocumentDialog';
import { DOCUMENTS, type Document, type DocumentRow, MAX_DOCUMENT_LENGTH, Origin } from './parts';

const FRONT_MATTER = /^---\n(.*?)\n---\n/s;

function Actions({ document }: { document: Document }): ReactNode {
  const navigate = useNavigate();
  const { id, title, version, latestVersion } = document;
  if (version !== latestVersion) {
    const restore = (): Promise<unknown> =>
      api.call('restore-document', { id, version }).then(() => navigate(`/documents/${id}`));
    return (
      <ActionButton icon={Undo2} action={restore}>
        Restore this version
      </ActionButton>
    );
  }
  const remove = { title: `Delete ${title}?`, text: 'All its versions are deleted too.', verb: 'Delete' };
  return (
    <>
      {document.narrowedTo && (
        <ActionButton
          icon={Check}
          action={() => api.call('edit-document', { id, version })}
          done="Runs now trust this text"
        >
          Confirm
        </ActionButton>
      )}
      <DialogButton icon={Pencil} dialog={(close) => <DocumentDialog document={document} onClose={close} />}>
        Edit
      </DialogButton>
      <ActionButton
        icon={Trash2}
        aria-label="Delete"
        confirm={remove}
        action={() => api.call('delete-document', { id }).then(() => navigate(DOCUMENTS.to))}
      />
    </>
  );
}

function History({ id }: { id: number }): ReactNode {
  const versions = useList('list-document-versions', { id });
  const row = (saved: DocumentRow): ReactNode => (
    <Row key={saved.version} detail={<Origin {...saved} />} end={<Time at={saved.savedAt} />}>
      <Link className="item-link" to={`/documents/${id}?version=${saved.version}`}>
        Version {saved.version}
      </Link>
    </Row>
  );
  return (
    <Card title="History" flush>
      <Paged list={versions} empty={null}>
        {(items) => <ul className="rows">{items.map(row)}</ul>}
      </Paged>
    </Card>
  );
}

function OpenDocument({ document }: { document: Document }): ReactNode {
  const { id, title, text, format, source, version, latestVersion } = document;
  const summary = (
    <>
      {document.restricted && <Badge icon={Lock}>Restricted</Badge>}
      <span>
        <Origin {...document} /> · <Time at={document.savedAt} />
        {source && ` · ${source}`}
      </span>
    </>
  );
  return (
    <Page
      title={title}
      parent={DOCUMENTS}
      summary={summary}
      actions={document.mayEdit && <Actions document={document} />}
    >
      {version !== latestVersion && (
        <Notice tone="warn">
          This is version {version}. <Link to={`/documents/${id}`}>The current one</Link> is {latestVersion}.
        </Notice>
      )}
      <Card>
        {format === 'text' ? (
          <pre className="plain">{text}</pre>
        ) : (
          <Markdown text={text.replace(FRONT_MATTER, '~~~\n$1\n~~~\n')} />
        )}
      </Card>
      <History id={id} />
    </Page>
  );
}

export default function DocumentPage(): ReactNode {
  const [version] = useParam('version');
  const query = useApi('read-document', {
    id: useId(),
    version: version || undefined,
    length: MAX_DOCUMENT_LENGTH,
  });
  return <Loaded query={query}>{(document) => <OpenDocument document={document} />}</Loaded>;
}
