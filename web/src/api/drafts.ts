import { create } from 'zustand';
import type { ResourceRef } from './types';

export interface Draft extends ResourceRef {
  /** Its `properties`, as JSON. */
  text: string;
}

/** What the server's answers depend on besides the question. `revision` grows with each edit and each change on disk. */
export const useDrafts = create<{ drafts: Draft[]; revision: number }>(() => ({ drafts: [], revision: 0 }));

export function publishDrafts(drafts = useDrafts.getState().drafts): void {
  useDrafts.setState(({ revision }) => ({ drafts, revision: revision + 1 }));
}
