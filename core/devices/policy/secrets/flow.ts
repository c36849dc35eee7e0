import { type Content, mostSecret } from './content';

/** Follows secrets through a script: into its output, its variables and the files that it writes. */
export class SecretFlow {
  /** What has been printed to the present standard output. */
  output: Content;
  readonly variables = new Map<string, Content>();
  readonly files = new Map<string, Content>();

  /** `file` is where the output is redirected to, if anywhere. */
  print(content: Content, file?: string): void {
    if (file === undefined) this.output = mostSecret([this.output, content]);
    else if (file !== '/dev/null') this.files.set(file, mostSecret([this.files.get(file), content]));
  }

  /** An assignment may be skipped, so the earlier value stays possible. */
  assign(name: string, content: Content): void {
    this.variables.set(name, mostSecret([this.variables.get(name), content]));
  }

  /** Walks something whose output goes elsewhere, and also returns what that output holds. */
  capture<T>(walk: () => T): [T, Content] {
    const outer = this.output;
    this.output = undefined;
    const captured: [T, Content] = [walk(), this.output];
    this.output = outer;
    return captured;
  }
}
