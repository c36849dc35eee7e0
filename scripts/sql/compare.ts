import { type Checker, SymbolFlags, type Type, TypeFlags } from 'typescript/sync';
import { membersOf } from './code';
import { arrivesAs } from './driver-types';
import type { Column } from './schema';
import type { Statement } from './statements';

const ANYTHING = TypeFlags.Any | TypeFlags.Unknown;

/** How the columns that a statement returns differ from the type that the code expects. */
export function compare(checker: Checker, statement: Statement, columns: Column[]): string[] {
  const { text, rowType, columnType } = statement;

  function compareColumn(field: string, type: Type, { type: sqlType, nullableSource }: Column): string[] {
    const typed = `${field} is typed as ${checker.typeToString(type)}`;
    const kind = arrivesAs(sqlType);
    if (!fits(checker, kind, type)) {
      return [`${typed}, but ${sqlType} arrives as ${kind}${kind === 'JSON' ? ', which has no Date' : ''}.`];
    }
    const allowsNull = membersOf(type).some(({ flags }) => flags & (ANYTHING | TypeFlags.Null));
    if (!nullableSource || allowsNull || excludesNull(text, nullableSource.column)) return [];
    return [`${typed}, but ${nullableSource.table}.${nullableSource.column} may be null.`];
  }

  if (columnType) {
    return columns[0] ? compareColumn('The value', columnType, columns[0]) : ['It returns no column.'];
  }
  // Where a row is only tested for being there, TypeScript infers `unknown` or `boolean`.
  if (!rowType || rowType.flags & TypeFlags.Boolean) return [];
  return checker.getPropertiesOfType(rowType).flatMap((field) => {
    const column = columns.findLast(({ name }) => camelCase(name) === field.name);
    if (column) return compareColumn(field.name, checker.getTypeOfSymbol(field), column);
    return field.flags & SymbolFlags.Optional ? [] : [`${field.name} is not among the columns.`];
  });
}

function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

function fits(checker: Checker, kind: string, type: Type): boolean {
  if (type.flags & ANYTHING) return true;
  if (kind === 'JSON') return !holdsDate(checker, type);
  return membersOf(type).some((member) => {
    if (kind === 'string') return checker.isTypeAssignableTo(member, checker.getStringType());
    if (kind === 'number') return checker.isTypeAssignableTo(member, checker.getNumberType());
    if (kind === 'boolean') return checker.isTypeAssignableTo(member, checker.getBooleanType());
    if (!kind.endsWith('[]')) return member.getSymbol()?.name === kind;
    const item = checker.isArrayLikeType(member) && member.getNumberIndexType();
    return item && fits(checker, kind.slice(0, -2), item);
  });
}

/** The shape of JSON is not known to Postgres, but a time in it always arrives as a string. */
function holdsDate(checker: Checker, type: Type, seen = new Set<Type>()): boolean {
  return membersOf(type).some((member) => {
    if (seen.has(member) || !(member.isObjectType() || member.isIntersectionType())) return false;
    seen.add(member);
    if (member.getSymbol()?.name === 'Date') return true;
    const fields = checker.isArrayLikeType(member) ? [] : member.getProperties();
    const inner = [
      ...checker.getTypeOfSymbol(fields),
      ...member.getIndexInfos().map(({ valueType }) => valueType),
    ];
    return inner.some((part) => holdsDate(checker, part, seen));
  });
}

/** Goes by the text alone: the statement compares the column, or says "is not null" of it, if only in a comment. */
function excludesNull(text: string, column: string): boolean {
  return new RegExp(`\\b${column} (is not null|[=<>])|[=<>] (\\w+\\.)?${column}\\b`).test(text);
}
