import { type ReactNode, useState } from 'react';
import { api } from '../api/http';
import { Form } from './Form';
import { TextField } from './fields';

/** Posts a text to `path`, and empties itself. */
export function CommentForm({ path }: { path: string }): ReactNode {
  const [text, setText] = useState('');
  return (
    <Form submit="Comment" onSubmit={() => api.post(path, { text }).then(() => setText(''))}>
      <TextField
        label="Add a comment"
        name="text"
        rows={2}
        required
        maxLength={4000}
        value={text}
        onChange={setText}
      />
    </Form>
  );
}
