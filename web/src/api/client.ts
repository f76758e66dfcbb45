import { useDrafts } from './drafts';
import { token } from './token';
import type { Diagnostic } from './types';

export class ApiError extends Error {
  /** `status` is 0 if the server did not answer. */
  constructor(
    readonly status: number,
    readonly diagnostic: Diagnostic,
  ) {
    super(diagnostic.message);
  }
}

export function diagnosticOf(failure: unknown): Diagnostic {
  if (failure instanceof ApiError) return failure.diagnostic;
  return { severity: 'error', code: 'page', message: failure instanceof Error ? failure.message : String(failure) };
}

interface Refusal {
  error?: { code: string; message: string; diagnostic?: Diagnostic };
}

/** Aborting `signal` also stops the server's work. */
export async function send<Reply>(path: string, request: RequestInit): Promise<Reply> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(path, { ...request, headers: { Authorization: `Bearer ${token()}` } });
    text = await response.text();
  } catch (failure) {
    if (request.signal?.aborted) throw failure;
    throw new ApiError(0, { severity: 'error', code: 'unreachable', message: 'The server does not answer.' });
  }
  const reply: unknown = text === '' ? {} : JSON.parse(text);
  if (response.ok) return reply as Reply;
  const { code = 'http', message = response.statusText, diagnostic } = (reply as Refusal).error ?? {};
  throw new ApiError(response.status, diagnostic ?? { severity: 'error', code, message });
}

/** A call of the REST API, such as `rest('GET', '/pipelineruns/ID')`. */
export function rest<Reply>(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Reply> {
  const absolute = path.startsWith('/') ? path : `/${path}`;
  return send(absolute, { method, body: body === undefined ? undefined : JSON.stringify(body), signal });
}

/** Asks `/designer/PATH` about the factory as it is on disk. */
export function callOnSaved<Reply>(path: string, body: object = {}, signal?: AbortSignal): Promise<Reply> {
  return rest('POST', `/designer/${path}`, body, signal);
}

/** Asks `/designer/PATH` about the factory as the page has it, saved or not. */
export function call<Reply>(path: string, body: object = {}, signal?: AbortSignal): Promise<Reply> {
  return callOnSaved(path, { drafts: useDrafts.getState().drafts, ...body }, signal);
}
