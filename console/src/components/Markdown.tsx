import { lazy, memo, type ReactNode, Suspense } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
// biome-ignore lint/plugin: it imports nothing, so no server code comes with it
import { isMarkdownWithinLimits } from '../../../core/common/markdown';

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

const ChartBlock = lazy(() => import('../features/metrics/ChartBlock'));

/** A fenced `chart` block is drawn from the API, with the reader's own rights. */
const Fence: Components['pre'] = ({ node, children }) => {
  const asText = <pre>{children}</pre>;
  const [code] = node?.children ?? [];
  if (code?.type !== 'element' || String(code.properties.className) !== 'language-chart') return asText;
  const [source] = code.children;
  return (
    <Suspense fallback={asText}>
      <ChartBlock source={source?.type === 'text' ? source.value : ''} fallback={asText} />
    </Suspense>
  );
};

const components: Components = {
  a: Anchor,
  pre: Fence,
  // Fetching an image would send whatever the model put in its address.
  img: ({ alt }) => <span className="muted">[image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
};

/** A model's text. HTML in it stays text, and no image is loaded. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  if (!isMarkdownWithinLimits(text)) return <div className="markdown plain">{text}</div>;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[[remarkGfm, { singleTilde: false }]]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
