import { BookOpen, FileUp, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../components/Button';
import { Dialog } from '../../components/Dialog';
import { DialogButton } from '../../components/DialogButton';
import { Card, Page } from '../../components/Page';
import { SearchFilter } from '../../components/SearchFilter';
import { Empty, Paged } from '../../components/states';
import { useParam } from '../../lib/url';
import { DocumentDialog } from './DocumentDialog';
import { DocumentRows, KnowledgeTabs, useDocuments } from './parts';
import { Upload } from './Upload';

function UploadDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Upload documents" onClose={onClose}>
      <Upload />
      <div className="row">
        <Button onClick={onClose}>Done</Button>
      </div>
    </Dialog>
  );
}

export default function DocumentsPage(): ReactNode {
  const [query, setQuery] = useParam('query');
  const documents = useDocuments(query);
  const add = (
    <>
      <DialogButton icon={FileUp} dialog={(close) => <UploadDialog onClose={close} />}>
        Upload
      </DialogButton>
      <DialogButton variant="primary" icon={Plus} dialog={(close) => <DocumentDialog onClose={close} />}>
        New document
      </DialogButton>
    </>
  );
  const empty = query ? (
    <Empty icon={BookOpen} title="No document matches" />
  ) : (
    <Empty icon={BookOpen} title="No documents yet">
      Upload your runbooks, or bring in a whole folder with <code>nocturne document import FOLDER</code>.
    </Empty>
  );
  return (
    <Page title="Documents" summary="Runbooks and reports, which runs can search and read." actions={add}>
      <KnowledgeTabs />
      <div className="row filters">
        <SearchFilter label="Search" placeholder='Words, or "a phrase"' value={query} onChange={setQuery} />
      </div>
      <Card flush>
        <Paged list={documents} empty={empty}>
          {(items) => <DocumentRows items={items} />}
        </Paged>
      </Card>
    </Page>
  );
}
