import type { Assignment, Command, For, ParsedScript, Pipeline, SyntaxNode } from 'unbash';
import { parse } from 'unbash';
import { checkNesting, MAX_COMMANDS, MAX_WORDS, OverLimit } from '../limits';
import type { CommandRule } from '../rule-schema';
import { SecretFlow } from '../secrets/flow';
import { dangerous, quote, type Verdict, write } from '../verdict';
import { type Arg, type Input, TOKEN, UNKNOWN } from './call';
import { classifyShellCommand, type Scope } from './command';
import { checkVariable } from './environment';
import { checkArithmetic, classifyTest, type Expander, expandToOne, expandWord } from './expand';
import { knownOutputOf, printsTokens } from './output';
import { HOME } from './paths';
import { classifyRedirect, outputFileOf } from './redirect';

/** Walks a bash script and reports a verdict on each thing that it does. */
class Walk implements Expander, Scope {
  variables = new Map<string, Arg>();
  readonly directories = [HOME];
  readonly verdicts: Verdict[] = [];
  input: Input | undefined;
  readonly secrets = new SecretFlow();
  commands = 0;
  private depth = 0;
  private words = 0;

  constructor(readonly rules: CommandRule[]) {}

  report(verdict: Verdict | undefined): void {
    if (verdict) this.verdicts.push(verdict);
  }

  count(words: Arg[]): void {
    for (const { text } of words) this.words += 1 + Math.floor(text.length / 32);
    if (this.words > MAX_WORDS) throw new OverLimit(`expands to more than ${MAX_WORDS} words`);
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

  /** Classifies text as a new shell would run it, which does not see this one's variables. */
  source(text: string): void {
    const outer = this.variables;
    this.variables = new Map();
    const script = parse(text);
    for (const { command, background } of script.commands) {
      // Only an assignment that is sure to run tells what a variable holds afterwards.
      const [first, ...rest] = command.type === 'AndOr' ? command.commands : [command];
      if (first?.type === 'Command' && !background) this.command(first, true);
      else this.all([first]);
      this.all(rest);
    }
    this.checkSyntax(script);
    this.variables = outer;
  }

  substitute(script: ParsedScript | undefined, fed: boolean): Arg {
    return this.nested(() => {
      if (fed) this.input = {};
      const [pipelines, content] = this.secrets.capture(() =>
        (script?.commands ?? []).map((statement) => this.node(statement.command)),
      );
      this.checkSyntax(script);
      return { ...(pipelines.length === 1 && pipelines.every(printsTokens) ? TOKEN : UNKNOWN), content };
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
    if (node.type === 'Pipeline') return this.pipeline(node);
    if (node.type === 'Statement') this.node(node.command);
    else if (node.type === 'AndOr' || node.type === 'CompoundList') this.all(node.commands);
    else this.nested(() => this.compound(node));
    return [];
  }

  private all(nodes: readonly (SyntaxNode | undefined)[]): void {
    for (const node of nodes) if (node) this.node(node);
  }

  private pipeline({ commands: stages, operators }: Pipeline): Arg[][] {
    const { input } = this;
    const commands = stages.map((stage, index) => {
      const [[words = []], content] = this.secrets.capture(() => this.node(stage));
      const command = operators[index] === '|&' ? [UNKNOWN] : words;
      this.input = { ...knownOutputOf(command, this.input, this.directories), content };
      return command;
    });
    this.secrets.print(this.input?.content);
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
        for (const redirect of node.redirects) classifyRedirect(redirect, this);
        this.node(node.command);
        break;
      case 'TestCommand':
        classifyTest(node.expression, this);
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
      this.secrets.assign(name.value, value.content);
      this.node(body);
    }
    this.variables.delete(name.value);
  }

  assign(name: string, value: Arg): void {
    this.report(checkVariable(name, value));
    this.secrets.assign(name, value.content);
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
      for (const redirect of node.redirects) classifyRedirect(redirect, this);
      // With no command, `$(< file)` gives what the file holds.
      const [, content] = this.secrets.capture(() =>
        words.length > 0 ? classifyShellCommand(words, this) : this.secrets.print(this.input?.content),
      );
      const file = node.redirects.map(outputFileOf).find(Boolean);
      this.secrets.print(content, file);
      // With its errors mixed in or another input, a command may print anything.
      const plain = node.redirects.every(
        (redirect) => redirect.operator === '>' && redirect.target?.text === '/dev/null',
      );
      return plain ? words : [UNKNOWN];
    });
  }
}

export function classifyScript(text: string, rules: CommandRule[]): Verdict[] {
  const walk = new Walk(rules);
  walk.source(text);
  return walk.secrets.output === 'bare'
    ? walk.verdicts.map((verdict) => ({ ...verdict, printsSecret: true }))
    : walk.verdicts;
}
