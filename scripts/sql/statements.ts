import * as ts from 'typescript/ast';
import type { Type } from 'typescript/sync';
import { allOf, assignments, compileSql, joined, Sql } from '../../core/store/sql';
import { withEveryChoice } from './choices';
import { type Code, membersOf, TooDynamic } from './code';
import { Tracer, type Value } from './tracer';

/** One form that a query can take, with the type that the code expects back. */
export interface Statement {
  text: string;
  rowType?: Type;
  /** For `db.column`, the type of the first column. */
  columnType?: Type;
}

const DB_FILE = '/store/db.ts';

/** The templates that are sent to Postgres, such as db.all`…`. */
export function findQueries(code: Code): ts.TaggedTemplateExpression[] {
  return code.templates.filter(({ tag }) => code.nameIn(DB_FILE, tag));
}

/** The forms of a query: enough of them to hold each branch, and the fragments of each caller. */
export function statementsOf(code: Code, query: ts.TaggedTemplateExpression): Statement[] {
  const expected = code.nameIn(DB_FILE, query.tag) === 'column' ? 'columnType' : 'rowType';
  const start: Value = { node: query, calls: new Map() };
  return withEveryChoice((choose) => {
    const tracer = new Tracer(code, choose);
    const { text } = compileSql(buildTemplate(code, tracer, query, start.calls));
    return { text, [expected]: tracer.typeArgument(start) };
  });
}

function buildTemplate(
  code: Code,
  tracer: Tracer,
  { template }: ts.TaggedTemplateExpression,
  calls: Value['calls'],
): Sql {
  if (!ts.isTemplateExpression(template)) return new Sql([template.text], []);
  const { head, templateSpans } = template;
  return new Sql(
    [head.text, ...templateSpans.map(({ literal }) => literal.text)],
    templateSpans.map(({ expression }) => build(code, tracer, { node: expression, calls })),
  );
}

/** The fragment that an expression gives, or undefined for a value that is bound as a parameter. */
function build(code: Code, tracer: Tracer, value: Value): Sql | undefined {
  const { node, calls } = tracer.trace(value, (step) => code.mayBeFragment(step));
  // A trace ends at a parameter if the caller left it out.
  if (!code.mayBeFragment(node) || ts.isParameterDeclaration(node)) return undefined;
  if (ts.isTaggedTemplateExpression(node)) return buildTemplate(code, tracer, node, calls);
  if (!ts.isCallExpression(node)) throw new TooDynamic(node);

  const buildAll = (items: Value[]): Sql[] => items.flatMap((item) => build(code, tracer, item) ?? []);
  const helper = code.nameIn('/store/sql.ts', node.expression);
  const [first, second] = node.arguments;
  if (helper === 'allOf') return allOf(...buildAll(tracer.spread(node.arguments, calls)));
  if (helper === 'joined' && first && second && ts.isStringLiteral(second)) {
    return joined(
      buildAll(tracer.items({ node: first, calls })),
      second.text as Parameters<typeof joined>[1],
    );
  }
  if (helper === 'assignments' && first) {
    const fields = membersOf(code.checker.getTypeAtLocation(first)).flatMap((type) => type.getProperties());
    if (fields.length > 0) return assignments(Object.fromEntries(fields.map(({ name }) => [name, null])));
  }
  throw new TooDynamic(node);
}
