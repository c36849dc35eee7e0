import type { AssistantFunction, FunctionRegistry, RunKind, Skill } from './operation';

/** Every function that a model can be offered: those that it starts with, and those that come with a skill. */
export class Registry implements FunctionRegistry {
  skills: Skill[] = [];
  functions: AssistantFunction[] = [];
  private byName = new Map<string, AssistantFunction>();

  constructor(
    private readonly basics: AssistantFunction[],
    private readonly fixedSkills: Skill[],
  ) {
    this.setStoredSkills([]);
  }

  /**
   * Replaces the skills that are defined in the database. A skill or function whose name is taken is dropped.
   */
  setStoredSkills(stored: Skill[]): void {
    const fixed = [...this.basics, ...this.fixedSkills.flatMap((skill) => [skill, ...skill.functions])];
    const taken = new Set(fixed.map(({ name }) => name));
    const take = ({ name }: { name: string }): boolean => !taken.has(name) && Boolean(taken.add(name));
    const added = stored.filter(take).map((skill) => ({ ...skill, functions: skill.functions.filter(take) }));

    this.skills = [...this.fixedSkills, ...added];
    this.functions = [...new Set([...this.basics, ...this.skills.flatMap((skill) => skill.functions)])];
    this.byName = new Map(this.functions.map((definition) => [definition.name, definition]));
  }

  find(name: string): AssistantFunction | undefined {
    return this.byName.get(name);
  }

  /** In a stable order, so that a provider's prompt cache keeps hitting. */
  offered(kind: RunKind, loadedSkills: string[], withheld: string[]): AssistantFunction[] {
    const loaded = this.skills.filter((skill) => loadedSkills.includes(skill.name));
    const all = new Set([...this.basics, ...loaded.flatMap((skill) => skill.functions)]);
    return [...all].filter(
      (definition) =>
        (definition.offeredTo?.includes(kind) ?? true) && !this.isWithheld(definition, withheld),
    );
  }

  /** Whether a model is told about a function that it may call. Each one costs tokens in every request. */
  isListed(
    { listedWith, replacedBy }: AssistantFunction,
    loadedSkills: string[],
    withheld: string[],
  ): boolean {
    const replacement = replacedBy && this.find(replacedBy);
    if (replacement) return this.isWithheld(replacement, withheld);
    return !listedWith || loadedSkills.includes(listedWith) || withheld.includes(listedWith);
  }

  /** Whether `names` lists the function or its skill. Bookkeeping functions are never withheld. */
  isWithheld(definition: AssistantFunction, names: string[]): boolean {
    if (definition.bookkeeping) return false;
    return (
      names.includes(definition.name) ||
      this.skills.some(({ name, functions }) => names.includes(name) && functions.includes(definition))
    );
  }
}
