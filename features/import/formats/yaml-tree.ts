import { type Alias, isAlias, isMap, isScalar, isSeq, type Node, visit } from 'yaml';
import { parseYaml } from '../../../core/common/yaml';
import { refuseAt } from '../inventory';

const MAX_MERGE_DEPTH = 32;
/** YAML aliases can expand a small file into a huge one. */
const MAX_MEMBERS_READ = 5_000_000;
const NULL = /^(|~|null|Null|NULL)$/;

export interface Member {
  name: string;
  line: number;
  value?: unknown;
}

/** A YAML document as named members that know their lines. */
export class YamlTree {
  readonly root: Member;
  private readonly lineAt: (offset: number) => number;
  private readonly targets = new Map<Alias, Node | undefined>();
  private membersRead = 0;

  constructor(source: string) {
    const { document, lineAt, fault } = parseYaml(source);
    if (fault) refuseAt(fault.line, `not valid YAML (${fault.problem})`);
    this.lineAt = lineAt;
    // The library's own lookup of aliases takes quadratic time.
    const anchors = new Map<string, Node>();
    visit(document, {
      Node: (_key, node) => {
        if (isAlias(node)) this.targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
    this.root = { name: '', line: 1, value: document.contents };
  }

  /**
   * Returns a mapping's members, merged ones (`<<`) first. List items and a single name become members without values.
   */
  members(holder: Member, depth = 0): Member[] {
    const node = this.resolve(holder.value);
    if (isMap(node) || isSeq(node)) this.membersRead += node.items.length;
    if (this.membersRead > MAX_MEMBERS_READ || depth > MAX_MERGE_DEPTH) {
      refuseAt(holder.line, 'aliases make the file too large', 'too-large');
    }
    if (isSeq(node)) return node.items.flatMap((value) => this.members({ ...holder, value }, depth + 1));
    if (!isMap(node)) return this.text(holder) === undefined ? [] : [this.member(node)];

    const all = node.items.map(({ key, value }) => this.member(key, value));
    const merged = all
      .filter(({ name }) => name === '<<')
      .flatMap((merge) => (isSeq(merge.value) ? merge.value.items.toReversed() : [merge.value]))
      .flatMap((value) => this.members({ ...holder, value }, depth + 1));
    return [...merged, ...all.filter(({ name }) => name !== '<<')];
  }

  /** Undefined for null. */
  text({ value }: Pick<Member, 'value'>): string | undefined {
    const node = this.resolve(value);
    // How JSON carries a vaulted or an unsafe string.
    if (isMap(node)) return (node.get('__ansible_vault') ?? node.get('__ansible_unsafe'))?.toString();
    if (!isScalar(node)) return undefined;
    const text = String(node.value ?? '');
    return node.type === 'PLAIN' && NULL.test(text) ? undefined : text;
  }

  /** NetBox's plugin wraps single values in lists. */
  textOfOnlyItem({ value }: Member): string | undefined {
    const node = this.resolve(value);
    return isSeq(node) && node.items.length === 1 ? this.text({ value: node.items[0] }) : undefined;
  }

  /** "Unsafe" is Ansible's word for text that is not a template, whatever braces it holds. */
  isUnsafe({ value }: Member): boolean {
    const node = this.resolve(value);
    return isMap(node) ? node.has('__ansible_unsafe') : isScalar(node) && node.tag === '!unsafe';
  }

  private member(key: unknown, value?: unknown): Member {
    const line = this.lineOf(key);
    return { name: this.text({ value: key }) ?? refuseAt(line, 'expected a name'), line, value };
  }

  private resolve(node: unknown): unknown {
    if (!isAlias(node)) return node;
    return (
      this.targets.get(node) ??
      refuseAt(this.lineOf(node), 'an alias has no anchor. Quote a value that starts with *.')
    );
  }

  private lineOf(node: unknown): number {
    return this.lineAt((node as Node | null)?.range?.[0] ?? 0);
  }
}
