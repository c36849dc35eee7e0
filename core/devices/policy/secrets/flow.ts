import { type ContentSecrecy, mostSecret } from './content';

/** Follows secrets through a script: into its output, its variables and the files that it writes. */
export class SecretFlow {
  /** What has been printed to the present standard output. */
  output: ContentSecrecy;
  readonly variables = new Map<string, ContentSecrecy>();
  readonly files = new Map<string, ContentSecrecy>();

  /** `file` is where the output is redirected to, if anywhere. */
  print(content: ContentSecrecy, file?: string): void {
    if (file === undefined) this.output = mostSecret([this.output, content]);
    else if (file !== '/dev/null') this.files.set(file, mostSecret([this.files.get(file), content]));
  }

  /** An assignment may be skipped, so the earlier value stays possible. */
  assign(name: string, content: ContentSecrecy): void {
    this.variables.set(name, mostSecret([this.variables.get(name), content]));
  }

  /** Walks something whose output goes elsewhere, and also returns what that output holds. */
  capture<T>(walk: () => T): [T, ContentSecrecy] {
    const outer = this.output;
    this.output = undefined;
    const captured: [T, ContentSecrecy] = [walk(), this.output];
    this.output = outer;
    return captured;
  }
}
