import { callOnSaved } from '../../api/client';

/** Has the server forget a flow's samples, and stop reading them. If it cannot be reached, the next call says so. */
export async function dropSamples(flow: string): Promise<void> {
  await callOnSaved('flows/drop-samples', { flow }).catch(() => undefined);
}
