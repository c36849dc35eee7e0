import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';

/** A model writes the label, so the reader is also shown where a link leads. */
function Anchor({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  const target = href && URL.parse(href, location.href);
  if (!target) return children;
  return (
    <>
      <a href={href} target="_blank" rel="noreferrer noopener">
        {children}
      </a>
      {target.host && target.host !== location.host && children !== href && <small> ({target.host})</small>}
    </>
  );
}

function Heading({ children }: { children?: ReactNode }): ReactNode {
  return <p className="heading">{children}</p>;
}

const components: Components = {
  a: Anchor,
  // Fetching an image would send whatever the model put in its address.
  img: ({ alt }) => <span className="muted">[image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
};

/** A model's text. HTML in it stays text, and no image is loaded. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[[remarkGfm, { singleTilde: false }]]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
