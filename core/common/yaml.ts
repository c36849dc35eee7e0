import { Composer, type CST, type Document, Lexer, LineCounter, Parser } from 'yaml';

/** The library recurses for each level. Near the end of the stack, V8 can abort the process instead of throwing. */
const MAX_NESTING = 100;
/** Far above any real front matter. It is read by the API's own thread. */
const FRONT_MATTER_READ = 4000;

export interface Yaml {
  document: Document;
  lineAt(offset: number): number;
  /** The first fault. It never quotes the text, which may hold a password. */
  fault?: { line: number; problem: string };
}

/** Reads one document in linear time. Every scalar stays text, so 0123 is not 83, and keys may repeat. */
export function parseYaml(source: string): Yaml {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const lineAt = (offset: number): number => lines.linePos(offset).line;
  const parser = new Parser(lines.addNewLine);

  let parserFault: Yaml['fault'];
  function* tokens(): Generator<CST.Token> {
    for (const lexeme of new Lexer().lex(source)) {
      for (const token of parser.next(lexeme)) {
        if (token.type === 'error')
          parserFault ??= { line: lineAt(token.offset), problem: 'unexpected token' };
        yield token;
      }
      // The document is the first entry of the stack.
      if (parser.stack.length > MAX_NESTING + 1)
        parserFault ??= { line: lineAt(parser.offset), problem: `nested more than ${MAX_NESTING} deep` };
      if (parserFault) break;
    }
    yield* parser.end();
  }

  // The library's check for unique keys takes quadratic time.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false });
  reportFirstErrorOnly(composer);
  const [first, second] = composer.compose(tokens(), true, source.length);
  const document = first as Document;
  const [error] = document.errors;
  const faults = [
    parserFault,
    error && { line: lineAt(error.pos[0]), problem: error.code.toLowerCase().replaceAll('_', ' ') },
    second && { line: lineAt(second.range[0]), problem: 'more than one document' },
  ];
  const [fault] = faults.filter((one) => one !== undefined).sort((a, b) => a.line - b.line);
  return { document, lineAt, fault };
}

/** A broken file can have millions of errors, and each gets a stack trace. The library has no public way to stop that. */
function reportFirstErrorOnly(composer: Composer): void {
  type OnError = (source: unknown, code: string, message: string, isWarning?: boolean) => void;
  const hook = composer as unknown as { onError: OnError };
  const report = hook.onError;
  let hasFailed = false;
  hook.onError = (source, code, message, isWarning) => {
    if (isWarning || hasFailed) return;
    hasFailed = true;
    report(source, code, message);
  };
}

/** Splits the YAML between two `---` lines from the start of a Markdown text. Only the start of a long one is read. */
export function splitFrontMatter(markdown: string): Yaml & { length: number; body: string } {
  const [whole = '', above = '', fields = ''] =
    /^(\s*)---[ \t]*(\n.*?)\n---[ \t]*(?:\n|$)/s.exec(markdown) ?? [];
  // The blank lines above are kept, so that a fault has the right line number.
  const source = above.replace(/[^\n]/g, '') + fields.replaceAll('\u00a0', ' ');
  return {
    ...parseYaml(source.slice(0, FRONT_MATTER_READ)),
    length: fields.length,
    body: markdown.slice(whole.length).trimStart(),
  };
}
