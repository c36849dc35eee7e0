import type { Assignment, Command, For, ParsedScript, Redirection, SyntaxNode, TestExpression } from 'unbash';
import { parse } from 'unbash';
import { checkNesting, MAX_COMMANDS, OverLimit } from '../limits';
import type { CommandRule } from '../rule-schema';
import { dangerous, quote, type Verdict, write } from '../verdict';
import { type Arg, type Input, isLiteral, TOKEN, UNKNOWN } from './call';
import { judgeCommand, type Scope } from './command';
import { checkVariable } from './environment';
import { checkArithmetic, type Expander, expandParts, expandToOne, expandWord } from './expand';
import { printedText, printsTokens } from './output';
import { checkOpening, checkWriting, HOME } from './paths';

/** Walks a bash script and reports a verdict on each thing that it does. */
class Walk implements Expander, Scope {
  variables = new Map<string, Arg>();
  readonly directories = [HOME];
  readonly verdicts: Verdict[] = [];
  input: Input | undefined;
  private depth = 0;
  private commands = 0;

  constructor(readonly rules: CommandRule[]) {}

  report(verdict: Verdict | undefined): void {
    if (verdict) this.verdicts.push(verdict);
  }

  nested<T>(action: () => T): T {
    checkNesting(++this.depth);
    if (++this.commands > MAX_COMMANDS) throw new OverLimit(`runs more than ${MAX_COMMANDS} commands`);
    const { input } = this;
    const result = action();
    this.input = input;
    this.depth--;
    return result;
  }

  /** Judges text as a new shell would run it, which does not see this one's variables. */
  source(text: string): void {
    const outer = this.variables;
    this.variables = new Map();
    const script = parse(text);
    for (const { command, background } of script.commands) {
      // Only an assignment that is sure to run tells what a variable holds afterwards.
      if (command.type === 'Command' && !background) this.command(command, true);
      else this.node(command);
    }
    this.checkSyntax(script);
    this.variables = outer;
  }

  substitute(script: ParsedScript | undefined, fed: boolean): Arg {
    return this.nested(() => {
      if (fed) this.input = {};
      const pipelines = (script?.commands ?? []).map((statement) => this.node(statement.command));
      this.checkSyntax(script);
      return pipelines.length === 1 && pipelines.every(printsTokens) ? TOKEN : UNKNOWN;
    });
  }

  private checkSyntax(script: ParsedScript | undefined): void {
    const error = script ? script.errors?.[0]?.message : 'it is nested too deeply';
    if (error)
      this.report(write(`The command cannot be parsed as bash (${quote(error)}), so its effect is unknown.`));
  }

  /** Returns the words of each stage, if the node is a simple command or a pipeline. */
  private node(node: SyntaxNode): Arg[][] {
    if (node.type === 'Command') return [this.command(node, false)];
    if (node.type === 'Pipeline') return this.pipeline(node.commands);
    if (node.type === 'Statement') this.node(node.command);
    else if (node.type === 'AndOr' || node.type === 'CompoundList') this.all(node.commands);
    else this.nested(() => this.compound(node));
    return [];
  }

  private all(nodes: readonly (SyntaxNode | undefined)[]): void {
    for (const node of nodes) if (node) this.node(node);
  }

  private pipeline(stages: readonly SyntaxNode[]): Arg[][] {
    const { input } = this;
    const commands = stages.map((stage) => {
      const command = this.node(stage)[0] ?? [];
      this.input = { text: printedText(command) };
      return command;
    });
    this.input = input;
    return commands;
  }

  private compound(node: SyntaxNode): void {
    switch (node.type) {
      case 'Subshell':
      case 'BraceGroup':
        this.node(node.body);
        break;
      case 'If':
        this.all([
          node.clause,
          node.then,
          ...node.elif.flatMap((elif) => [elif.clause, elif.then]),
          node.else,
        ]);
        break;
      case 'While':
        this.repeated(() => this.all([node.clause, node.body]));
        break;
      case 'For':
        this.repeated(() => this.loop(node));
        break;
      case 'Case':
        for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)]) expandWord(word, this);
        this.all(node.items.map((item) => item.body));
        break;
      case 'Redirected':
        for (const redirect of node.redirects) this.redirect(redirect);
        this.node(node.command);
        break;
      case 'TestCommand':
        this.test(node.expression);
        break;
      case 'ArithmeticCommand':
        checkArithmetic(node.body, this);
        break;
      default:
        this.unfollowed(node);
    }
  }

  private unfollowed(node: SyntaxNode): void {
    if (node.type === 'Function') {
      const { name, body } = node;
      const stages = body.type === 'BraceGroup' ? body.body.commands.map(({ command }) => command) : [];
      const forks = stages.some(
        (stage) =>
          stage.type === 'Pipeline' &&
          stage.commands.every((command) => command.type === 'Command' && command.name?.value === name.value),
      );
      if (forks) this.report(dangerous('It is a fork bomb, which starts processes until the host stops.'));
    }
    this.report(
      write('It uses a function, coprocess, menu or counting loop, whose effect cannot be followed.'),
    );
    if ('body' in node && typeof node.body !== 'string') this.node(node.body);
  }

  /** A `cd` in a loop also moves the commands before it, on the next turn. */
  private repeated(walk: () => void): void {
    const before = this.directories.length;
    walk();
    if (this.directories.length > before) walk();
  }

  private loop({ name, wordlist, body }: For): void {
    const values = wordlist?.flatMap((word) => expandWord(word, this)) ?? [];
    this.assign(name.value, UNKNOWN);
    for (const value of values.length > 0 ? values : [UNKNOWN]) {
      this.variables.set(name.value, value);
      this.node(body);
    }
    this.variables.delete(name.value);
  }

  private test(expression: TestExpression): void {
    if (expression.type === 'TestLogical') for (const operand of expression.operands) this.test(operand);
    else if (expression.type === 'TestNot') this.test(expression.operand);
    else if (expression.type === 'TestGroup') this.test(expression.expression);
    else {
      const sides =
        expression.type === 'TestUnary' ? [expression.operand] : [expression.left, expression.right];
      const values = sides.map((side) => expandToOne(side, this));
      if (!/^-(eq|ne|lt|le|gt|ge|v|R)$/.test(expression.operator)) return;
      for (const { kind, text } of values) checkArithmetic(kind === 'unknown' ? '$value' : text, this);
    }
  }

  assign(name: string, value: Arg): void {
    this.report(checkVariable(name, value));
    if (this.variables.has(name))
      this.report(write(`${quote(name)} is set twice, so its value cannot be followed.`));
  }

  private assignment({ name, value, index, append }: Assignment): Arg {
    if (value.type === 'Word' && !index && !append) return expandToOne(value, this);
    for (const word of value.type === 'Word' ? [value] : value.elements) expandWord(word, this);
    this.report(write(`${quote(name)} is set as an array or added to, so its value cannot be followed.`));
    return UNKNOWN;
  }

  private command(node: Command, certain: boolean): Arg[] {
    return this.nested(() => {
      const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
        if (word.type === 'Word') return expandWord(word, this);
        const value = this.assignment(word);
        return [{ ...value, text: `${word.name}=${value.text}` }];
      });
      for (const part of node.prefix) {
        if (part.type !== 'Assignment') continue;
        const value = this.assignment(part);
        // `IFS= read` only lasts for that command.
        if (part.name !== 'IFS' || node.name?.text !== 'read') this.assign(part.name, value);
        if (certain && !node.name && node.redirects.length === 0) this.variables.set(part.name, value);
      }
      for (const redirect of node.redirects) this.redirect(redirect);
      if (words.length > 0) judgeCommand(words, this);
      // With its errors mixed in, a command may print anything.
      return node.redirects.some((redirect) => redirect.operator === '>&') ? [UNKNOWN] : words;
    });
  }

  private redirect(redirect: Redirection): void {
    if (redirect.descriptor?.type === 'FileDescriptorVariable')
      this.assign(redirect.descriptor.name, UNKNOWN);
    if (redirect.type === 'HereDoc') {
      const { parts, text } = redirect.body;
      const spelledOut = expandParts(parts ?? [], true, this).every(isLiteral);
      this.input = { text: spelledOut ? text : undefined };
      return;
    }
    const target = redirect.target ? expandToOne(redirect.target, this) : UNKNOWN;
    if (redirect.type === 'HereString') this.input = { text: isLiteral(target) ? target.text : undefined };
    else if (/^\/dev\/(tcp|udp)\//.test(target.text)) {
      this.report(
        write(`${quote(target.text)} opens a connection that could carry local data to another host.`),
      );
    } else if (redirect.operator === '<' || redirect.operator === '<&') {
      this.report(checkOpening(target, this.directories));
      if (!redirect.descriptor?.type || target.text !== '/dev/null')
        this.input = { text: target.text === '/dev/null' ? '' : undefined };
    } else if (redirect.operator !== '>&' || !/^(\d+|-)$/.test(target.text)) {
      this.report(checkWriting(target, this.directories, redirect.operator.endsWith('>>')));
    }
  }
}

export function judgeScript(text: string, rules: CommandRule[]): Verdict[] {
  const walk = new Walk(rules);
  walk.source(text);
  return walk.verdicts;
}
