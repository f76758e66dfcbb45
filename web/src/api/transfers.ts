import { send } from './client';

const partBytes = 8 << 20;

/** Sends a file of any size in parts, and gives the id by which the server knows it. `done` goes from 0 to 1. */
export async function upload(file: File, onProgress?: (done: number) => void, signal?: AbortSignal): Promise<string> {
  let id = '';
  let offset = 0;
  do {
    const query = new URLSearchParams({ id, name: file.name, offset: String(offset) });
    const body = file.slice(offset, offset + partBytes);
    ({ id } = await send<{ id: string }>(`/designer/uploads?${query}`, { method: 'POST', body, signal }));
    offset += body.size;
    onProgress?.(file.size === 0 ? 1 : offset / file.size);
  } while (offset < file.size);
  return id;
}

/** Has the browser save a file that the server has made ready. It never passes through the page's memory. */
export function download(id: string): void {
  const link = document.createElement('a');
  link.href = `/designer/downloads/${id}`;
  link.download = '';
  link.click();
}
