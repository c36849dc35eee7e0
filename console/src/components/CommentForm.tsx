import { type ReactNode, useState } from 'react';
import { Form } from './Form';
import { TextField } from './fields';

/** Sends a comment, and then empties its field. */
export function CommentForm({ send }: { send(text: string): Promise<unknown> }): ReactNode {
  const [text, setText] = useState('');
  return (
    <Form submit="Comment" onSubmit={() => send(text).then(() => setText(''))}>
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
