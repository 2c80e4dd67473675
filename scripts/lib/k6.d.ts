// The little of k6 that the benchmarks and `anteroom load` use. Its full types would clash with Node's globals.

declare const __ENV: Record<string, string>;
declare function open(file: string): string;

declare module "k6/http" {
  type Response = { status: number; body: string; error: string; headers: Record<string, string> };
  type Params = {
    headers?: Record<string, string>;
    jar?: CookieJar;
    timeout?: string | number;
    redirects?: number;
    tags?: Record<string, string>;
    responseCallback?: null;
  };
  export class CookieJar {}
  export function get(url: string, params: Params): Response;
  export function asyncRequest(
    method: string,
    url: string,
    body: string | null,
    params: Params,
  ): Promise<Response>;
}

declare module "k6/execution" {
  export const scenario: { startTime: number; iterationInTest: number };
  export const test: { abort(reason: string): void };
  export const vu: { idInTest: number };
}

declare module "k6/data" {
  export const SharedArray: new <T>(name: string, make: () => T[]) => T[];
}

declare module "k6/metrics" {
  export class Counter {
    constructor(name: string);
    add(count: number, tags?: Record<string, string>): void;
  }
}
