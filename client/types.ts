import type { Definitions, Operations, Streams } from './definitions';
import type { ROUTES } from './routes';

/** A value after its trip through JSON. */
export type Json<Value> = Value extends Date
  ? string
  : Value extends object
    ? { [Key in keyof Value]: Json<Value[Key]> }
    : Value;

export type RouteName = keyof Definitions;
export type OperationName = keyof Operations;
export type StreamName = keyof Streams;

/** The operations that only read. */
export type ReadName = {
  [Name in OperationName]: (typeof ROUTES)[Name]['method'] extends 'GET' ? Name : never;
}[OperationName];

/** The operations that reply with one page of a list. */
export type ListName = {
  [Name in ReadName]: Operations[Name]['reply'] extends { items: unknown[]; next: infer Next }
    ? [Next] extends [null]
      ? never
      : Name
    : never;
}[ReadName];

type ParametersIn<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParametersIn<Tail>
    : Rest
  : never;

export type PathParameter<Name extends RouteName> = ParametersIn<(typeof ROUTES)[Name]['path']>;

/** Everything in a URL is text, so a number may be given there as text too. */
type InUrl<Fields> = {
  [Key in keyof Fields]: Fields[Key] | (number extends Fields[Key] ? string : never);
};

type OtherFields<Input, Parameter> = {
  [Key in keyof Input as Exclude<Key, Parameter>]: Json<Input[Key]>;
};

/** The path's parameters and the other fields, in one object. */
export type InputOf<Name extends RouteName> = Name extends unknown
  ? Record<PathParameter<Name>, string | number> &
      ((typeof ROUTES)[Name]['method'] extends 'GET' | 'DELETE'
        ? InUrl<OtherFields<FieldsOf<Definitions[Name]['input']>, PathParameter<Name>>>
        : OtherFields<FieldsOf<Definitions[Name]['input']>, PathParameter<Name>>)
  : never;

/** Zod types an object without fields as `Record<string, never>`. */
type FieldsOf<Input> = Input extends Record<string, never> ? { _?: never } : Input;

export type ReplyOf<Name extends RouteName> = Definitions[Name] extends { reply: infer Reply }
  ? Json<Reply>
  : never;

export type ItemOf<Name extends RouteName> = ReplyOf<Name> extends { items: (infer Item)[] } ? Item : never;

type AsReceived<Event> = Event extends unknown ? Json<Omit<Event, 'id'>> & { id?: string } : never;

export type EventOf<Name extends StreamName> = AsReceived<Streams[Name]['event']>;

/** The arguments after a name. The input may be left out when none of its fields is required. */
export type Args<Name extends RouteName, Options = never> =
  Record<never, never> extends InputOf<Name>
    ? [input?: InputOf<Name>, options?: Options]
    : [input: InputOf<Name>, options?: Options];
