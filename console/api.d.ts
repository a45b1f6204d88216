// The API's types, drawn from its OpenAPI document.

type Paths = import("./generated/openapi.js").paths;
type Schemas = import("./generated/openapi.js").components["schemas"];
type Verb = "get" | "post" | "patch" | "delete";

/** A reply has every field written out. */
type Written<T> = T extends object ? { [Key in keyof T]-?: Written<T[Key]> } : T;
type Schema<Name extends keyof Schemas> = Written<Schemas[Name]>;
type Memory = Schema<"Memory">;

/** Such as `GET /v1/memories/{id}`. */
type Route = {
  [Path in keyof Paths]: {
    [V in Verb]: Paths[Path][V] extends object ? `${Uppercase<V>} ${Path}` : never;
  }[Verb];
}[keyof Paths];

type Operation<R> = R extends `${infer V} ${infer Path extends keyof Paths}`
  ? Paths[Path][Lowercase<V> & Verb]
  : never;
type Json<Part> = Part extends { content: { "application/json": infer Body } } ? Body : unknown;
type Fields<Part> = [NonNullable<Part>] extends [never] ? unknown : NonNullable<Part>;

type Input<R> =
  Operation<R> extends { parameters: { path?: infer Path; query?: infer Query } }
    ? Fields<Path> &
        Fields<Query> &
        (Operation<R> extends { requestBody: infer Body } ? Json<Body> : unknown)
    : never;
type Output<R> = Operation<R> extends { responses: { 200: infer Ok } } ? Written<Json<Ok>> : never;

type Paging = { page_size: number; page_token: string };

type Child = Node | string | false | null | undefined | Child[];

/** What a page is given. */
interface Visit {
  /** What follows the page's name in the address. */
  id: string;
  query: URLSearchParams;
  me: Schema<"Caller">;
  /** Fires when the page is left. */
  signal: AbortSignal;
  reload(): void;
}
