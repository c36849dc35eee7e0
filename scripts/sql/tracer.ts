import * as ts from 'typescript/ast';
import type { Type } from 'typescript/sync';
import type { Choose } from './choices';
import { type Code, type FunctionNode, isFunction, returnsOf, TooDynamic } from './code';

/** An expression, with the call through which each function around it was entered. */
export interface Value {
  node: ts.Node;
  calls: ReadonlyMap<ts.Node, Call>;
}

interface Call {
  site: Value;
  /** It is a function, so that only the arguments that lead to SQL are traced. */
  argument(position: number): Value | undefined;
}

function callAt(node: ts.CallExpression, calls: Value['calls']): Call {
  const argument: Call['argument'] = (position) => {
    const given = node.arguments[position];
    return given && { node: given, calls };
  };
  return { site: { node, calls }, argument };
}

/** Traces an expression back to where its value is written, without running any code. */
export class Tracer {
  constructor(
    private readonly code: Code,
    private readonly choose: Choose,
  ) {}

  /** Follows names, fields, branches and calls, as far as they lead and `matters` holds. */
  trace(value: Value, matters: (node: ts.Node) => boolean = () => true): Value {
    const next = matters(value.node) && this.step(value);
    return next ? this.trace(next, matters) : value;
  }

  /** The items of an array. The result of `map` counts as one item. */
  items(list: Value): Value[] {
    const { node, calls } = this.trace(list);
    if (ts.isArrayLiteralExpression(node)) return this.spread(node.elements, calls);
    if (ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression) && node.arguments[0]) {
      const source = { node: node.expression.expression, calls };
      if (node.expression.name.text === 'filter') return this.items(source);
      if (node.expression.name.text === 'map') {
        const call = { site: { node, calls }, argument: () => this.anyItem(source) };
        return [this.enter({ node: node.arguments[0], calls }, call)];
      }
    }
    throw new TooDynamic(node);
  }

  spread(nodes: readonly ts.Node[], calls: Value['calls']): Value[] {
    return nodes.flatMap((node) =>
      ts.isSpreadElement(node) ? this.items({ node: node.expression, calls }) : [{ node, calls }],
    );
  }

  /** A type argument of a call or a query. A type parameter is looked up at the caller. */
  typeArgument({ node, calls }: Value, position = 0): Type | undefined {
    const { checker } = this.code;
    const type = checker.getTypeArgumentsForResolvedSignature(checker.getResolvedSignature(node))[position];
    const parameter = type?.isTypeParameter() ? type.getSymbol()?.declarations[0]?.resolve() : undefined;
    if (!parameter) return type;
    const owner = parameter.parent;
    if (!isFunction(owner)) throw new TooDynamic(parameter);
    const index = owner.typeParameters?.findIndex(({ pos }) => pos === parameter.pos);
    return this.typeArgument(this.callOf(owner, calls).site, index);
  }

  private step({ node, calls }: Value): Value | undefined {
    const at = (next: ts.Node | undefined): Value | undefined => next && { node: next, calls };
    if (ts.isParenthesizedExpression(node) || ts.isAwaitExpression(node)) return at(node.expression);
    if (ts.isAsExpression(node) || ts.isSatisfiesExpression(node)) return at(node.expression);
    if (ts.isIdentifier(node) || ts.isShorthandPropertyAssignment(node)) {
      const declaration = this.code.declarationOf(node);
      return declaration && this.valueOf(declaration, calls);
    }
    if (ts.isPropertyAssignment(node)) return at(node.initializer);
    if (ts.isConditionalExpression(node)) {
      const key = `${node.getSourceFile().fileName} ${node.condition.getText()}`;
      return at(this.choose(key, [node.whenTrue, node.whenFalse]));
    }
    if (ts.isBinaryExpression(node)) {
      const operator = node.operatorToken.getText();
      if (operator === '&&') return at(node.right);
      if (operator === '??' || operator === '||') return at(this.choose(node, [node.left, node.right]));
    }
    if (ts.isPropertyAccessExpression(node))
      return this.field({ node: node.expression, calls }, node.name.text);
    if (ts.isElementAccessExpression(node)) {
      const key = this.literal({ node: node.argumentExpression, calls });
      return this.field({ node: node.expression, calls }, key);
    }
    if (ts.isCallExpression(node) && !this.isOpaque(node)) {
      return this.enter({ node: node.expression, calls }, callAt(node, calls));
    }
    return undefined;
  }

  /** Library code is not entered, and neither are the helpers that build a fragment in a loop. */
  private isOpaque({ expression }: ts.CallExpression): boolean {
    const file = this.code.declarationOf(expression)?.getSourceFile().fileName;
    const helper = this.code.nameIn('/store/sql.ts', expression) ?? '';
    return !!file?.endsWith('.d.ts') || ['joined', 'allOf', 'assignments'].includes(helper);
  }

  private valueOf(declaration: ts.Node, calls: Value['calls']): Value {
    const { parent } = declaration;
    if (this.code.pushedTo.has(declaration)) throw new TooDynamic(declaration);
    if (isFunction(declaration)) return { node: declaration, calls };
    if (ts.isVariableDeclaration(declaration) && parent.flags & ts.NodeFlags.Const) {
      if (declaration.initializer) return { node: declaration.initializer, calls };
      if (ts.isForOfStatement(parent.parent)) return this.anyItem({ node: parent.parent.expression, calls });
    }
    if (ts.isParameterDeclaration(declaration) && isFunction(parent) && !declaration.dotDotDotToken) {
      const given = this.callOf(parent, calls).argument(parent.parameters.indexOf(declaration));
      return given ?? { node: declaration.initializer ?? declaration, calls };
    }
    if (ts.isBindingElement(declaration)) return this.destructured(declaration, calls);
    throw new TooDynamic(declaration);
  }

  private destructured(element: ts.BindingElement, calls: Value['calls']): Value {
    const { parent } = element;
    if (ts.isArrayBindingPattern(parent)) {
      const item = this.items(this.valueOf(parent.parent, calls))[parent.elements.indexOf(element)];
      if (!item) throw new TooDynamic(element);
      return item;
    }
    const name = (element.propertyName ?? element.name)?.getText() ?? '';
    try {
      return this.field(this.valueOf(parent.parent, calls), name);
    } catch (error) {
      // The object comes from a list that is built at run time, such as the jobs that the features declare.
      const node = error instanceof TooDynamic && this.choose(element, this.code.fragmentsInField(name));
      if (!node) throw error;
      return { node, calls: new Map() };
    }
  }

  /** A query that is written in a helper function is checked once for each call of that function. */
  private callOf(owner: FunctionNode, calls: Value['calls']): Call {
    const known = calls.get(owner);
    if (known) return known;
    const site = this.choose(owner, this.code.callsOf(ts.isArrowFunction(owner) ? owner.parent : owner));
    if (!site) throw new TooDynamic(owner.parameters[0] ?? owner);
    return callAt(site, new Map());
  }

  private enter(callee: Value, call: Call): Value {
    const { node, calls } = this.trace(callee);
    const returned = isFunction(node) && this.choose(node.body, returnsOf(node));
    if (!returned) throw new TooDynamic(callee.node);
    return { node: returned, calls: new Map(calls).set(node, call) };
  }

  /** Without a name, it may be any of the fields. */
  private field(object: Value, name: string | undefined): Value {
    const { node, calls } = this.trace(object);
    if (!ts.isObjectLiteralExpression(node)) throw new TooDynamic(object.node);
    const property =
      name === undefined
        ? this.choose(node, node.properties)
        : node.properties.find(
            (one) => !ts.isSpreadAssignment(one) && one.name.getText().replaceAll("'", '') === name,
          );
    if (!property) throw new TooDynamic(object.node);
    return { node: property, calls };
  }

  private anyItem(list: Value): Value {
    const item = this.choose(list.node, this.items(list));
    if (!item) throw new TooDynamic(list.node);
    return item;
  }

  private literal(value: Value): string | undefined {
    try {
      const { node } = this.trace(value);
      return ts.isStringLiteral(node) ? node.text : undefined;
    } catch (error) {
      if (error instanceof TooDynamic) return undefined;
      throw error;
    }
  }
}
