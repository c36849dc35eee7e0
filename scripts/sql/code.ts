import { relative } from 'node:path';
import * as ts from 'typescript/ast';
import { type Checker, type Project, SymbolFlags, type Type } from 'typescript/sync';

/** The SQL of a query cannot be worked out from the source. */
export class TooDynamic extends Error {
  constructor(node: ts.Node) {
    super(`The check cannot follow "${node.getText().replace(/\s+/g, ' ')}" at ${locationOf(node)}.`);
  }
}

export function locationOf(node: ts.Node): string {
  const file = node.getSourceFile();
  return `${relative('.', file.fileName)}:${file.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
}

/** The members of a union, or the type itself. */
export function membersOf(type: Type): readonly Type[] {
  return type.isUnionType() ? type.getTypes() : [type];
}

export type FunctionNode =
  ts.FunctionDeclaration | ts.FunctionExpression | ts.ArrowFunction | ts.MethodDeclaration;

export function isFunction(node: ts.Node): node is FunctionNode {
  return (
    ts.isFunctionDeclaration(node) ||
    ts.isFunctionExpression(node) ||
    ts.isArrowFunction(node) ||
    ts.isMethodDeclaration(node)
  );
}

/** What a function may return, without the returns of the functions inside it. */
export function returnsOf({ body }: FunctionNode): ts.Node[] {
  if (!body || !ts.isBlock(body)) return body ? [body] : [];
  const returned: ts.Node[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isReturnStatement(node) && node.expression) returned.push(node.expression);
    else if (!isFunction(node)) node.forEachChild(visit);
  };
  visit(body);
  return returned;
}

function lastNameOf(node: ts.Node): ts.Node {
  return ts.isPropertyAccessExpression(node) ? node.name : node;
}

/** Answers questions about the source files of a TypeScript project. */
export class Code {
  readonly checker: Checker;
  readonly templates: ts.TaggedTemplateExpression[] = [];
  /** Arrays that get more items than they are declared with. */
  readonly pushedTo = new Set<ts.Node | undefined>();
  private readonly fields: ts.PropertyAssignment[] = [];
  private readonly callsByDeclaration = new Map<ts.Node | undefined, ts.CallExpression[]>();

  constructor(project: Project, files: string[]) {
    this.checker = project.checker;
    const visit = (node: ts.Node): void => {
      if (ts.isTaggedTemplateExpression(node)) this.templates.push(node);
      if (ts.isPropertyAssignment(node)) this.fields.push(node);
      if (ts.isCallExpression(node) && node.arguments.length > 0) {
        const declaration = this.declarationOf(node.expression);
        this.callsByDeclaration.set(declaration, [...this.callsOf(declaration), node]);
      }
      if (ts.isPropertyAccessExpression(node) && ['push', 'unshift'].includes(node.name.text)) {
        this.pushedTo.add(this.declarationOf(node.expression));
      }
      node.forEachChild(visit);
    };
    for (const file of files) project.program.getSourceFile(file)?.forEachChild(visit);
  }

  /** Where a name is declared, through any imports. */
  declarationOf(node: ts.Node): ts.Node | undefined {
    const symbol = ts.isShorthandPropertyAssignment(node)
      ? this.checker.getShorthandAssignmentValueSymbol(node)
      : this.checker.getSymbolAtLocation(lastNameOf(node));
    const target =
      symbol && symbol.flags & SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
    return target?.valueDeclaration?.resolve();
  }

  callsOf(declaration: ts.Node | undefined): ts.CallExpression[] {
    return (declaration && this.callsByDeclaration.get(declaration)) ?? [];
  }

  /** The name of a function or method, if it is declared in that file. */
  nameIn(file: string, node: ts.Node): string | undefined {
    const declaration = this.declarationOf(node);
    if (!declaration || !isFunction(declaration) || ts.isArrowFunction(declaration)) return undefined;
    return declaration.getSourceFile().fileName.endsWith(file) ? declaration.name?.getText() : undefined;
  }

  /** Every fragment that an object literal gives to a field of this name. */
  fragmentsInField(name: string): ts.Node[] {
    return this.fields
      .filter((field) => field.name.getText() === name)
      .map(({ initializer }) => initializer)
      .filter((value) => this.mayBeFragment(value));
  }

  mayBeFragment(node: ts.Node): boolean {
    return membersOf(this.checker.getTypeAtLocation(node)).some((type) => type.getSymbol()?.name === 'Sql');
  }
}
