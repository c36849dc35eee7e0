import { Refusal } from '../../core/common/errors';
import type { ObjectEditor } from '../../core/estate/edit-objects';
import { type EstateObject, findObject, inSubtree, type ObjectClass } from '../../core/estate/objects';
import { findParent } from '../../core/estate/tree';
import { json } from '../../core/store/sql';
import { type InventoryEntry, refuseAt } from './inventory';
import { reserveIds } from './write';

const MAX_NEW_CONTAINERS = 5000;

interface Wanted {
  line: number;
  parent: EstateObject;
  name: string;
  /** The container's path, as the file spells it. */
  path: string;
}

const keyOf = (parentId: number, name: string): string => `${parentId} ${name.toLowerCase()}`;

/** Finds the container that each entry names below the parent, and makes those that are missing. Lock the tree first. */
export class Containers {
  /** The paths of the containers that were created. */
  readonly created: string[] = [];
  /** The containers that were found deeper in the tree than the file puts them. */
  readonly foundDeeper: { line: number; name: string; parent: string }[] = [];
  private readonly known = new Map<string, EstateObject>();
  private readonly createdIds = new Set<number>();
  private readonly checked = new Set<string>();

  constructor(
    private readonly editor: ObjectEditor,
    private readonly parent: EstateObject,
  ) {}

  async of(entry: InventoryEntry): Promise<EstateObject> {
    await this.prepare([entry]);
    return this.at(entry.containers ?? []);
  }

  /** Uses a few SQL statements for each level, however many containers are new. */
  async prepare(entries: InventoryEntry[]): Promise<void> {
    const levels = entries.reduce((most, { containers = [] }) => Math.max(most, containers.length), 0);
    for (let level = 0; level < levels; level++) {
      const wanted = new Map<string, Wanted>();
      for (const { line, containers = [] } of entries) {
        const name = containers[level]?.trim();
        if (name === undefined) continue;
        const parent = this.at(containers.slice(0, level));
        const key = keyOf(parent.id, name);
        if (this.known.has(key) || wanted.has(key)) continue;
        wanted.set(key, { line, parent, name, path: containers.slice(0, level + 1).join('/') });
      }
      if (wanted.size === 0) continue;
      await this.find(wanted);
      if (level === 0) await this.findMoved(this.unknown(wanted));
      await this.create(this.unknown(wanted));
    }
  }

  /**
   * Refuses a parent that the actor may not add to, or that is too deep. New containers are checked once for each
   * depth.
   */
  async checkParent(parent: EstateObject, childClass: ObjectClass, line: number): Promise<void> {
    const key = this.createdIds.has(parent.id) ? `depth ${parent.path.length}` : `id ${parent.id}`;
    if (this.checked.has(key)) return;
    await atLine(line, () => findParent(this.editor.db, this.editor.actor, parent.id, childClass));
    this.checked.add(key);
  }

  private at(names: string[]): EstateObject {
    return names.reduce(
      (above, name) => this.known.get(keyOf(above.id, name.trim())) as EstateObject,
      this.parent,
    );
  }

  private async find(wanted: Map<string, Wanted>): Promise<void> {
    const { db, actor } = this.editor;
    const parentIds = new Set([...wanted.values()].map(({ parent }) => parent.id));
    const children = await db.all<{ id: number; parentId: number; name: string }>`
      select id, parent_id, name from objects where parent_id = any(${[...parentIds]}) and class = 'container'`;
    for (const { id, parentId, name } of children) {
      const key = keyOf(parentId, name);
      if (wanted.has(key)) this.known.set(key, await findObject(db, actor, id));
    }
  }

  private unknown(wanted: Map<string, Wanted>): Wanted[] {
    return [...wanted].flatMap(([key, one]) => (this.known.has(key) ? [] : one));
  }

  /** A site may have been moved, such as into a region. It is recognised if no other container has its name. */
  private async findMoved(missing: Wanted[]): Promise<void> {
    const { db, actor } = this.editor;
    const moved = await db.all<{ position: number; id: number; parent: string }>`
      select position - 1 as position, min(objects.id) as id, min(above.name) as parent
      from unnest(${missing.map(({ name }) => name)}::text[]) with ordinality as site(name, position)
      join objects on lower(objects.name) = lower(site.name) join objects above on above.id = objects.parent_id
      where objects.class = 'container' and ${inSubtree(this.parent.id)} and objects.id <> ${this.parent.id}
      group by position having count(*) = 1`;
    for (const { position, id, parent } of moved) {
      const { line, name } = missing[position] as Wanted;
      this.known.set(keyOf(this.parent.id, name), await findObject(db, actor, id));
      this.foundDeeper.push({ line, name, parent });
    }
  }

  private async create(missing: Wanted[]): Promise<void> {
    const { db } = this.editor;
    for (const { line, parent, path } of missing) {
      if (this.created.push(path) > MAX_NEW_CONTAINERS)
        refuseAt(line, `one file may add ${MAX_NEW_CONTAINERS} containers at most`, 'too-large');
      await this.checkParent(parent, 'container', line);
    }
    const ids = await reserveIds(db, missing.length);
    const made = missing.map(({ parent, name }, index) => {
      const id = ids[index] as number;
      return { ...parent, id, name, parentId: parent.id, path: [...parent.path, id], aliases: [], tags: [] };
    });
    const inserted = await db.column<number>`
      insert into objects (id, class, name, parent_id, path, managed) overriding system value
      select id, 'container', name, "parentId", path, managed
      from jsonb_to_recordset(${json(made)})
        as given(id integer, name text, "parentId" integer, path integer[], managed boolean)
      on conflict do nothing returning id`;
    for (const id of inserted) this.createdIds.add(id);
    // Postgres folds the case of a few letters, such as İ, in its own way.
    const twin = missing.find((_, index) => !this.createdIds.has(ids[index] as number));
    if (twin) refuseAt(twin.line, `the container ${twin.name} is spelt in two ways`, 'conflict');
    for (const container of made) this.known.set(keyOf(container.parentId, container.name), container);
  }
}

/** Adds the line number to a refusal from the code that edits objects. */
export function atLine<Result>(line: number, work: () => Promise<Result>): Promise<Result> {
  return work().catch((error: unknown) => {
    if (error instanceof Refusal) refuseAt(line, error.message, error.kind);
    throw error;
  });
}
