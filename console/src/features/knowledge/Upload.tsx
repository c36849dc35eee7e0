import { type ChangeEvent, type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { ApiError, api, pathOf } from '../../api/http';
import { useAction } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { Badge } from '../../components/Badge';
import { Field } from '../../components/fields';
import { Row } from '../../components/Table';
import type { DocumentRow } from './parts';

type Uploaded = ReplyOf<'upload-document'>;

interface Result {
  file: File;
  uploaded?: Uploaded;
  error?: Error;
}

const OUTCOMES: Record<Uploaded['outcome'], string> = {
  created: 'Added',
  moved: 'Added',
  updated: 'Replaced',
  unchanged: 'Already here',
};

async function send(file: File, replace: boolean): Promise<Uploaded> {
  const response = await api.request(pathOf('upload-document', { name: file.name, replace }), {
    method: 'POST',
    headers: { 'Content-Type': 'application/octet-stream' },
    body: await file.arrayBuffer(),
  });
  return response.json();
}

function ResultRow({ result, replace }: { result: Result; replace(): Promise<void> }): ReactNode {
  const { file, uploaded, error } = result;
  const mayReplace = error instanceof ApiError && error.status === 409;
  const end = (
    <>
      {mayReplace && (
        <ActionButton aria-label={`Replace ${file.name}`} action={replace}>
          Replace
        </ActionButton>
      )}
      <Badge tone={error ? 'bad' : 'good'}>{uploaded ? OUTCOMES[uploaded.outcome] : 'Not added'}</Badge>
    </>
  );
  return (
    <Row detail={error?.message ?? file.name} end={end}>
      {uploaded ? (
        <Link to={`/documents/${uploaded.document.id}`}>{uploaded.document.title}</Link>
      ) : (
        file.name
      )}
    </Row>
  );
}

/** Uploads files as soon as they are chosen, and says what became of each. One that fails does not stop the others. */
export function Upload({ onUploaded }: { onUploaded?(document: DocumentRow): Promise<unknown> }): ReactNode {
  const [results, setResults] = useState<Result[]>([]);
  async function upload(file: File, replace = false): Promise<void> {
    const result: Result = { file };
    try {
      result.uploaded = await send(file, replace);
      await onUploaded?.(result.uploaded.document);
    } catch (error) {
      result.error = error as Error;
    }
    setResults((before) => [...before.filter((other) => other.file !== file), result]);
  }
  const { mutate, isPending } = useAction(async (files: File[]) => {
    for (const file of files) await upload(file);
  });
  function choose({ target }: ChangeEvent<HTMLInputElement>): void {
    setResults([]);
    mutate([...(target.files ?? [])]);
    // Choosing the same file again, after correcting it, would otherwise not count as a change.
    target.value = '';
  }
  const hint = isPending
    ? 'Uploading…'
    : 'Markdown, text, HTML or Word (.docx). Secrets are replaced as they are saved.';
  return (
    <>
      <Field label="Upload files" name="files" hint={hint}>
        {(control) => <input {...control} className="file-field" type="file" multiple onChange={choose} />}
      </Field>
      {results.length > 0 && (
        <ul className="rows card" aria-label="Uploads">
          {results.map((result, index) => (
            <ResultRow key={index} result={result} replace={() => upload(result.file, true)} />
          ))}
        </ul>
      )}
    </>
  );
}
