import { Refusal } from '../../core/common/errors';
import { createObject, type Editor } from '../../core/estate/edit-objects';
import { type EstateObject, findObject } from '../../core/estate/objects';
import { type Entry, refuseAt } from './inventory';

const MAX_NEW_CONTAINERS = 5000;

/** Finds the container that each entry names below the parent, and makes those that are missing. */
export class Containers {
  /** The paths of those that were made. */
  readonly created: string[] = [];
  private readonly known = new Map<string, EstateObject>();

  constructor(
    private readonly editor: Editor,
    private readonly parent: EstateObject,
  ) {}

  async of({ line, containers = [] }: Entry): Promise<EstateObject> {
    let container = this.parent;
    for (const [index, name] of containers.entries()) {
      const key = `${container.id} ${name.toLowerCase()}`;
      container = this.known.get(key) ?? (await this.child(container, containers.slice(0, index + 1), line));
      this.known.set(key, container);
    }
    return container;
  }

  private async child(parent: EstateObject, path: string[], line: number): Promise<EstateObject> {
    const { db, actor } = this.editor;
    const name = path.at(-1) ?? '';
    const existing = await db.first<{ id: number }>`
      select id from objects where parent_id = ${parent.id} and class = 'container' and lower(name) = lower(${name})`;
    if (!existing && this.created.push(path.join('/')) > MAX_NEW_CONTAINERS) {
      refuseAt(line, `one file may add ${MAX_NEW_CONTAINERS} containers at most`, 'too-large');
    }
    const { id } =
      existing ??
      (await atLine(line, () =>
        createObject(this.editor, { class: 'container', name, parentId: parent.id }),
      ));
    return findObject(db, actor, id);
  }
}

/** Adds the line to a refusal from the code that edits objects. */
export function atLine<Result>(line: number, work: () => Promise<Result>): Promise<Result> {
  return work().catch((error: unknown) => {
    if (error instanceof Refusal) refuseAt(line, error.message, error.kind);
    throw error;
  });
}
